"""A file in callgrind's format that has most of its forms, and needs no binary."""

EVENTS = ["Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw", "Bc", "Bcm"]
HEADER = f"""\
# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 70
cmd:  ./app --fast
part: 1

desc: D1 cache: 32768 B, 64 B, 8-way associative
desc: Trigger: Program termination

positions: instr line
event: Ir : Instructions
events: {" ".join(EVENTS)}
"""
BODY = """\
summary: 1003 60 20

ob=(1) /gone/app
fl=(1) app.c
fn=(1) main
0x1000 10 100 10
+4 * 0x64 0 20 0 0 5 0 0 4
cob=(2) /gone/lib.so
cfi=(2) lib.c
cfn=(2) parse(char const*)
calls=1 0x2000 5
* * 800 50
fi=(3) app.h
+5 -3 50 0 0 0 0 0 0 0 0 50 7
jfi=(1)
jcnd=3/50 -9 +3
* *
fe=(1)
jump=1 +2 *
* *

ob=(2)
fl=(2)
fn=(2)
0x2000 5 300 30 0 1 9 0 1 8
# A comment.
cfn=(3) parse(char const*)'2
calls=4 * *
* * 450 20

fn=(3)
0x2000 5 450 20

totals: 1000 60 20 1 9 5 1 8 4 50 7
"""
TEXT = HEADER + BODY
COUNTS = {"main": [250, 10, 20, 0, 0, 5, 0, 0, 4, 50, 7],
          "parse": [750, 50, 0, 1, 9, 0, 1, 8, 0, 0, 0]}


def simple(**counts):
    """Each function has one instruction, with those counts in the order of EVENTS."""
    lines = [f"fn={name}\n{number + 1:#x} 0 {' '.join(map(str, own))}\n"
             for number, (name, own) in enumerate(counts.items())]
    totals = [sum(own[event] for own in counts.values() if event < len(own))
              for event in range(len(EVENTS))]
    return f"{HEADER}{''.join(lines)}totals: {' '.join(map(str, totals))}\n"
