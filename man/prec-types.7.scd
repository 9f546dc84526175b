prec-types(7)

# NAME

prec-types - what prep's figures for struct members mean, and their limits

# WHAT A TIMER PERCENTAGE MEANS

On a machine with no PEBS or IBS, *mem-loads* and *mem-stores* come from a
timer. A member's percentage is then *a share of time*: of the time that the CPU
spent waiting for loads, or for stores, to finish.

An interrupt lets the oldest unfinished instruction retire, and reports the next
one. So a tick lands one instruction after the access that stalled, and *prec*
steps back to it. A load goes to *mem-loads*, a store to *mem-stores*, and an
instruction that does both goes to both. All other busy time goes to *other*:
arithmetic, branches, code that can't be read, and ticks that can't be pinned on
one instruction. Idle time is left out.

# WHAT IT DOES NOT MEAN

*It is not a count of cache misses, nor of accesses.*

- A member that is read all the time, and always from cache, can rank above one
  that misses now and then. Both cost time.
- A miss that overlaps an earlier one is free, and gets nothing.
- The first member that is touched in a cache line pays for the whole line. Its
  neighbours look cheap, and one of them would pay if it were moved.
- TLB misses, contended locks and waits for a hypervisor count too.
- The two columns each sum to 100%. Their sample counts show which is larger.

Stores blur. A store waits only when the queue of earlier stores is full, so
cached stores beside one that misses take some of its share. A store to the
stack frame that closely follows a store elsewhere is counted as *other*, since
the wait is not its own.

With *pebs* or *ibs*, a percentage is a share of sampled accesses instead.

# STEPPING BACK

Each sampled function is decoded from its start. Where several instructions can
come before the sampled one, the sampled flags and registers rule out the paths
that were not taken. A compare that feeds a branch is blamed in its place, since
CPUs fuse the two. If candidates still disagree, the tick is *ambiguous*.
A function and its cold part, _f.cold_, are decoded apart. So the time of a jump
from one into the middle of the other goes to what comes before its target.

Two instructions are their own culprit: one that is about to be retried after a
page fault, and a *rep* string instruction that was stopped part-way.

The data address is computed from the registers, if the instruction left them as
they were. Unoptimised code often doesn't.

The same step serves any *cpu-clock* or *task-clock* recording, data breakpoints,
and events with precision 1. Page faults and events with precision 2 or more are
exact. An event with unknown skid, such as plain *cycles*, gets no types.

# FINDING THE TYPE

*prep* follows values through each sampled function: through registers, stack
slots, arithmetic, loads and calls. It starts from what the DWARF says of
variables, parameters, results, globals and thread-locals. A statement about a
value counts at an access only if every path through the access passes it,
before or after. Where paths disagree, the answer is what they have in common,
or nothing.

Of several true answers, it gives the one that says most: the outer struct, the
derived class, the struct and not the bytes that hold it. An access to a bare
scalar names the member that pointed to it, where that is known, as in
*char, via struct buffer.data*.

In a union, the size of the access and whether it is floating-point choose among
the alternatives. Those that can't be told apart all count it. So do bitfields
that share a byte, unless the instruction's mask tells; all the members that a
wide access covers; and both of two members that the code chooses between
without a branch.

A sampled data address finds the global that it is in, and overrules a type that
it contradicts.

Types are told apart by their members and by where they are declared, as well as
by name. Each binary's types are separate.

# BTF

Where a binary has no DWARF, *prep* uses BTF: its *.BTF* section, from
*pahole -J* or *gcc -gbtf*, or for the kernel _/sys/kernel/btf_. The types are as
complete, and every view and *--pack* work the same, without source lines. The
binary must keep its symbol table, since BTF has names and no addresses.

BTF has no local variables, so fewer accesses get a type. The analysis starts
from:

- the prototypes of the function and of those that it calls, directly or through
  a pointer, by the System V calling convention;
- globals, thread-locals and per-CPU variables, where the BTF has them. gcc
  writes globals and thread-locals. pahole 1.24 writes only per-CPU variables.

These stay *unresolved*, unless the pointer is also passed to a typed parameter
or stored in a typed member:

- a _void \*_ that is cast, and so the result of *malloc*;
- the result of *container_of*, and a cast to a larger struct;
- an argument that comes on the stack;
- an array of structs that is stepped through by several elements at a time, or
  from its second element.

A struct in the stack frame counts as *stack*.

A prototype is used only where it is sure to be the function's own. It is not
used for a clone, such as _f.isra.0_, _f.constprop.0_ or _f.part.0_; for
functions that share a name; for C++ or Rust; or for any static function of a
binary that clang helped to build, since clang drops parameters without a trace.
The cold part _f.cold_ is analysed with _f_. Where two files define one name and
the first is always inlined, pahole describes the wrong function. *prep* notices
most such cases from the order of the functions.

BTF has no alignments either. *--advise* declares the least that explain the
gaps in a struct. pahole 1.24 doesn't know *\_Atomic*: such a member is named, and
its type is shown as *?*.

# THE KERNEL

With DWARF or BTF, the analysis follows per-CPU variables and pointers, through
*%gs*, *this_cpu_off* and *\_\_per_cpu_offset*, and so knows *current*. An error
number in a pointer's place has no say in its type. A pointer is taken to lead
into an array only if it steps by just one element, since any other step may be
through the structs that hold it.

From BTF, the per-CPU variables of Linux 6.15 and later are found only if
_/proc/kallsyms_ lists variables (*CONFIG_KALLSYMS_ALL*).

# LIMITS

- Only x86-64 code is decoded.
- The binary needs DWARF, version 4 or 5, or BTF, in itself or in a debug file.
  Split DWARF needs its *.dwo* files where the compiler wrote them; *.dwp*
  packages are not read. A C++ library without debug info is typed only by what
  its callers declare that they pass.
- The analysis stays inside one function. *memcpy* and its kin are *unresolved*,
  and so is a *void \** that never gets a typed name.
- A cast leaves no trace in DWARF unless its result is given to a variable, a
  parameter or a member. An access past the end of the known type is then
  *unresolved*. One within it is charged to the known type.
- A constant index, as in *p[1].x* or *p[-1].x*, looks the same as a step to a
  header or a payload. It is followed only if _p_ is known to point into an
  array: from a loop, an index, or a standard container.
- A virtual base class appears as a type of its own, since its offset varies.
- Wrappers that only hold one value, such as Rust's *MaybeUninit* and the storage
  in libstdc++'s nodes, are shown as that value.
- Types nested more than 100 deep, or with more than 262,144 members in all, are
  not expanded.

*tests/BENCHMARKS.md* in the source has the measured share of accesses that get a
type, and how often the type is wrong.

# SEE ALSO

*prec*(1), *prep*(1)
