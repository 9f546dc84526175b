prep(1)

# NAME

prep - report where recorded samples went

# SYNOPSIS

*prep* [_options_] [_file_...]

*prep* *--diff* _base_ [*--diff* _base_...] [_options_] _file_...

*prep* *--top* [_options_] [*--* _prec-options_]

# DESCRIPTION

*prep* reads what *prec*(1) or *perf record* recorded, or callgrind counted, and shows it by CPU, process and
function, by struct member, or by instruction. Every event has a column, and shares weigh
samples by their period. Ties are broken by the other events and then by name,
so the output is the same on every run.

A recording of *mem-loads* or *mem-stores* has two more columns, both shares of the whole
run: *Time*, and *Miss*, the part of that which was a wait beyond L2. Types and members
go by *Miss*, and also show their _reach_: how much memory they range over. See
*prec-types*(7).

Tables of functions need only the recording. Types, source lines and
disassembly need the binary and its debug info; a file whose build-id is not
the recorded one is never used.

If standard error is a terminal, work that lasts over a second shows its progress there,
until the report begins to reach a terminal or a pipe.

Names in a recording are not trusted. In every view, each byte of a control
character or of broken UTF-8 is shown as *\\x*_NN_.

# INPUT AND OUTPUT

*-i*, *--input* _file_
	The same as naming _file_. The default is the newer of *prec.data* and
	*perf.data*; *-* is standard input. Several files are merged: events by
	name, and binaries by build-id. An event that came from another source than
	the first of its name gets a column of its own, such as *mem-loads#pebs*. A folder
	stands for the recordings in it, but for those that end in *.old*.

*--symfs* _dir_
	Look for binaries and debug files under _dir_ first. Debug files are
	found by build-id in */usr/lib/debug/.build-id*, and by debuglink beside
	the binary, in its *.debug* folder, and under */usr/lib/debug*.

*-k*, *--vmlinux* _file_
	The recorded kernel, with its symbols; see *THE KERNEL*. It is an error if
	the recording has kernel samples and _file_ has another build-id, except
	with *--diff*.

*--debuginfod*
	Ask the servers in *DEBUGINFOD_URLS* for binaries and debug files that are
	missing. Without this option nothing touches the network. A server gets
	10 seconds to send data and 300 for a file (*DEBUGINFOD_TIMEOUT*,
	*DEBUGINFOD_MAXTIME*), and after one failure none is asked again.
	Downloads are kept only if *DEBUGINFOD_CACHE_PATH* names a place. The
	tarball's *prep* is static, and refuses this option.

*--pack* _file_
	Write a copy of the recording from which every view prints the same on a
	machine that has none of the binaries. It holds the sampled functions'
	disassembly *and source lines*, and the types that they access, but no
	ELF or DWARF. Like the recording, it holds *prec*'s *command line*. A copy
	of a recording that lacks batches or its end also exits 3. It takes no
	filters.

*--convert* _file_
	Write a *perf.data* or callgrind's counts in *prec*'s format, which is smaller and faster to
	read, and keeps the names of functions.

	For both, _file_ is the output, and gets mode 0600. An existing one becomes
	_file_*.old*, unless it has the same bytes; or _file_*.old.*_n_, if that would
	displace anything but an earlier copy. If _file_ is an original recording, the
	input must be named, and one in perf's or callgrind's format is replaced only by its own copy.

*--tui*, *--stdio*
	Browse the report, or print it. Browsing is the default if standard input
	and output are terminals, *CI* is unset, and no option asks for text. *--summary*,
	*--contention*, *--advise* and *--diff* are browsed only with *--tui*, and gates never.

*--format* *text*|*json*|*csv*|*markdown*|*folded*|*script*|*pprof*|*html*
	See *JSON*, *THE PAGE*, *EXPORTS* and *STACKS*.

*-o*, *--output* _file_
	Write the report there. A recording is never overwritten, and an earlier
	report stays until the new one is whole. A symbolic link is followed, unless
	another user made it.

	A report that shows addresses gets mode 0600 if the recording has kernel
	samples, since those undo KASLR. Under *sudo* it then belongs to the caller.
	That holds for *--annotate*, *--contention*, *--advise*, the key *cacheline*,
	and the formats *script*, *pprof* and *html*. With *>*, the shell sets the
	mode.

*--header*, *--header-only*
	First say where, when and how the recording was made, with *prec*'s command
	line; or say only that. Even without these, a table begins with the command's wall
	time, CPU time and peak memory.

*-h*, *--help*, *--version*
	Print the options, or the version.

# THE SUMMARY

*--summary*
	Say which programs were recorded, when, and through which filters. Then list the few findings
	that matter, by the most that a fix could gain, as a share of the run. It is shown as text,
	*markdown*, *csv* or *json*, and opens the page.

```
  30.9%  struct _object.ob_refcnt misses the cache for an estimated 30.9% of the run,
         most in _PyEval_EvalFrameDefault at object.h:502 (15.5%).
```

The findings are:

- with *--diff*, functions that grew by 1% of the new run, beyond the spread between runs, or with
  one run a side beyond sampling error; and wall time that grew by waits that were not recorded;
- contended cache lines, from 1%. Lines with the same members are one finding;
- types and members that miss, from 2%, with what *--advise* has for them. For other events than
  memory events, these go by their share of the event;
- functions, from 5%, without the time that they wait for a known type. A JIT compiler's versions
  of one function are added up;
- with *prec --off-cpu*, where threads waited longest. These come last and claim no gain. Nor
  does a member's share of a plain timer, which can't tell misses from hits, or of callgrind's counts.

Gains may overlap, and don't add up: a function that grew may have done so by missing.

# TABLES

Without *--sort*, the table is flat, by *comm,dso,sym*.

*-s*, *--sort* _keys_
	Nest the table, with a level for each key. A *+* in front adds to the default keys.

*-F*, *--fields* _fields_
	A flat table, as in perf. A field is a key, which is added to those of *--sort*, or
	one of *overhead*, *overhead_children*, *sample* and *period*. The figures always come
	first, and include the overhead. With *--format script*, the only field is *+addr*.

*--flat*
	One row for each combination of the keys.

*-H*, *--hierarchy*
	Nest the default keys too.

*--percent-of* *parent*|*total*
	What a nested row is a share of. The default is *parent*.

*--time-quantum* _length_
	The slice for the key *time*, such as *10ms* or *2s*. The default is
	*100ms*.

The keys are:

*cpu*
	The CPU.

*pid* (or *tgid*), *tid*
	The process or the thread, with its last name. A number that was reused
	gives separate rows.

*comm*
	The thread's name at the time of the sample.

*dso*
	The executable or library.

*sym* (or *symbol*)
	The function that the sampled address is in. C++ and Rust names are
	demangled, without parameters or constraints. Functions of the same name in different
	binaries are different rows. A function that has lost its name is shown
	as _binary_*+*_address_. Exported functions keep their names, even in a file
	with no section headers. A stripped program of Go 1.16 or later keeps all its Go
	names, lines and stacks, from *.gopclntab*, and from 1.18 its inlined frames, but has no types.

	Functions that the linker folded into one (*--icf*) are one row, marked *(shared)*: its
	cost may be that of any of them. Its name, lines and inlined frames are all those of the same
	one. The mark needs symbols, and in C also debug info. Folded stacks don't have it.

*srcline*, *srcfile*
	The source line or file. A timer sample counts for the instruction that
	stalled.

*type*, *member* (or *typeoff*)
	What was accessed: *struct node*, or *struct node.run.next*. One access
	to several members gives *.{a+b}*, and one that may be to any of a
	union's gives *.{a|b}*. With no type, the reason stands in parentheses.

*cacheline* (or *dcacheline*)
	The 64 bytes that were accessed: an address, _binary_*+*_address_, or in
	shared memory, _object_*+*_offset_.

*mem*
	Where a PEBS or IBS sample found its data, such as *L2 hit*. For the timer's
	memory events, an estimate: *L2 miss*, *L1 or L2 hit*, *branch penalty or hit*,
	*page fault*, or *unknown*. Else *N/A*.

*host*
	The machine that the sample was recorded on.

*time*
	The start of the slice, in seconds. These rows come in order of time.
	A wait is shared among the slices that it spans, and is a sample in each.

# STACKS

These need a recording made with *prec -g*. Inlined functions are frames of their
own, marked *(inlined)*; their own cost stays with the function that they are in.
A stack that is not whole has *[cut]* at its root.

*--children*, *--no-children*
	With the first, a row counts every sample that has it anywhere in its stack, once however
	deep the recursion, and rows go by that. Its own cost is in the columns
	marked *Self*. *--dsos* and *--symbols* then match any frame, in folded stacks and the page too.

*-g*, *--call-graph*[*=callers*|*callees*|*both*|*none*][*,*_percent_]
	Under each row of the last level, show who called it (*<-*) and what it
	called (*->*), or only one of those. Calls that follow without a choice
	stay in line. Branches below _percent_ of the total (default 0.5) are left
	out. The value may also be joined to *-g*, or be the next word if no file has that name.
	For perf's forms, see *PERF'S OPTIONS*.

*--inline*, *--no-inline*
	The second leaves inlined functions out, which needs no debug info.

*--format folded*
	A line for each stack, as flame graph tools read them: the command and
	the frames with *;* between, and the period of the sort event. With *--order*, the
	time of all three of the timer's events, or the miss time.

# DATA TYPES

*--data-type*[*=*_type_]
	Print each type that was accessed as a declaration, with each member's
	share of the type's cost, and its holes, padding and cache lines. The bytes of a
	class's virtual bases are shown in place of padding; in JSON, as *virtual_bases*. A
	footer gives each type's share of the events, and accounts for the
	samples that have none, with the ticks in *other* that may be waits for
	memory. If under 2% of the run is misses, the first line says so, and
	types go by *Time*. See *prec-types*(7).

	With _type_, print only that one, with the functions and source lines
	behind each member; see *NAMES*.

A large member that has no samples is printed without its own members, unless
its type was asked for. The reasons for having no type are:

*not-memory*
	The instruction accesses no memory.

*stack*
	A push, pop, call or return, the canary, or a slot with no name that is
	addressed from the stack or frame pointer.

*generated*
	The GOT, or a jump table of the kernel or of a binary without debug info.

*no-code*
	The code can't be read: the binary is gone or changed, it is a JIT
	compiler's with no jitdump, or it is the kernel's and wasn't to be had.

*no-debug-info*
	The binary has no DWARF. The footer names it.

*imprecise*
	The event doesn't tell which instruction, as with plain *cycles*, or a timer under an emulator.

*ambiguous*
	More than one instruction, or more than one type, is possible.

*unresolved*
	The debug info doesn't lead to a type.

*filtered*
	Left out by a filter, by *--percent-limit*, or by naming another type.

# ANNOTATION

*--annotate*[*=*_symbol_]
	Disassemble each sampled function, or those called _symbol_, with source
	lines and the member that each instruction accesses; see *NAMES*.

	A timer sample is charged to the instruction that stalled, and a
	callee's return to the call. Samples that could belong to several
	instructions, or to one in another part of the function, stand on a line of
	their own. *?* marks each access that they may belong to, and says how many.
	*=>* marks the hottest instruction. Bytes that can't be decoded are listed as
	*(undecoded:* ...*)*.

	Left of the addresses, *>* marks the target of a jump, and a line leads there from a
	jump nearby. *^* or *v* marks a jump that has no line.

	Source text is left out, with a note, unless its file has the MD5 that
	DWARF 5 gives, as clang's does. Without an MD5, the file must be no newer
	than the binary or the recording, and have a token at each line and column that has code.
	That misses an edit that moves no token if the binary was then copied and recorded, and
	refuses most sources that reach the compiler through *#line*.

*--no-fold*
	Show every instruction in text, as JSON and *--explain* do. By default a stretch of cold
	ones becomes one line, with their number and their cost. An instruction stays, with four on
	each side, if it has 0.5% of an event in its function or a tenth of what the hottest
	has. In a busy function it also needs three samples.

*-M*, *--disassembler-style* *att*|*intel*
	The syntax of x86-64 code. Packs hold both. arm64 has only one, and *intel* then gives
	a note.

*--no-source*
	Leave the text of source lines out of annotation, the page and a new pack. Files and line
	numbers stay.

*--source-map* _old_*=*_new_
	Sources that were compiled in the folder _old_ are now in _new_. As _old_, a dot
	stands for all relative paths. Repeat the option for several folders; the first file found is used, and the
	recorded path is tried last. After *-fdebug-prefix-map=$PWD=/build*, write
	*--source-map /build=$PWD*.

	This holds for every format, and for the text that *--pack* keeps. A file found this way
	may be newer than the binary. It also supplies text that a pack lacks, which can't be checked
	against the build. A pack doesn't keep the folder that the compiler ran in, so there
	_old_ is relative to that, if the compiler was given a relative path.

*--prefix* _dir_, *--prefix-strip* _n_
	The same as in *perf*: take _n_ folders off the start of each source's path,
	and put _dir_ there.

*--explain*
	With *--annotate*: under each memory access, say why it has its type, or why
	it has none. See *EXPLANATIONS* in *prec-types*(7). A pack holds only the
	answers.

*--percent-type* *local-period*|*global-period*|*local-hits*|*global-hits*
	Whether an instruction's share is of its function or of the whole
	recording, and by period or by number of samples. The hottest
	instruction is the one with the highest such share of the sort event;
	the other events break ties.

# CONTENTION AND ADVICE

Record for these with *-e '{mem-loads,mem-stores}'*.

*--contention*
	List the cache lines that threads take from each other, by cost, with
	each member's readers, writers and source lines. Sharing is *true* if the
	threads use the same written bytes, and else *false*. The first line says
	what share of the samples had an address. Each line also has its time and its
	miss time, as in tables.

	A line is listed if its samples alternate between threads on different
	CPUs within 10 ms (or three timer periods), near a write, or report a HITM;
	and if that happens at least five times, and once in 50 samples. So a line
	that is only read, or is handed over now and then, is left out. Filters don't hide
	a thread's rivals: they choose which lines are listed, and whose samples make up the shares.

	The recording is read up to three times, so that memory doesn't grow with its
	length; only what comes through a pipe is kept. It is searched in windows of some
	260,000 samples, and an alternation that straddles two is not counted.

	The threads may be of several processes, if the line is the kernel's or was
	mapped with MAP_SHARED: a file, a memfd, POSIX or System V shared memory, or
	anonymous memory that a child inherited. Such a line is known by its object and
	its offset, wherever each process has it. Among several processes, a thread is
	_pid_*/*_tid_, or just the pid if it is the first. Each recording is searched by
	itself, and one made by *prec* 0.1 doesn't say what was shared. Mappings of devices
	count as private. The kernel doesn't report *mremap*(2), so memory that it has moved
	or grown is taken for whatever was last mapped there, or else for private.

*--advise*[*=*_type_]
	For each type that misses the cache, propose a layout that saves some of
	that time, with the expected gain as a share of the run, the reason, and what
	to check. If there is none, a note says how the type misses.

	An *order* puts the members that are used together in one line, closes
	holes, and gives falsely shared members lines of their own. For C, it
	compiles as printed, in place of the old declaration. It includes the
	standard headers that it needs, and relies on your own types being declared
	before it. It has no macros or *#ifdef*. A C++ class, and a struct whose source
	has more than members (such as the definition of another type), get only a
	comment that lists the order, since a replacement would lose the rest.

	A *split* moves members to other structs, so that more of each fetched line
	is used. If the objects lie in arrays, the parts go in parallel arrays. If
	not, the object gets a pointer to its cold part. The code has to change too,
	so a split is printed as a comment, with those changes. A type may get both:
	the split includes the order's gain, and replaces it. Rust gets only splits,
	as its compiler orders the members.

	The patterns are a dependent *chase*, a *stream*, short *runs* from random places,
	*random* accesses, and lines *shared* between threads. The note gives the memory
	that they range over: the *reach*, or if that is unknown, the span of the
	addresses. Where over 262,000 samples missed, patterns and strides come from about that
	many, in stretches of 4 ms.

	An order must end false sharing, or gain 2% of the run and save a tenth of
	the type's miss time. A split must gain that much again, and a quarter of the
	miss time that the order leaves. So a program that has taken the advice
	gets no more. Naming the _type_ waives the 2%. There is no advice for a type with
	under 100 samples that missed, for packed structs, or for the system's
	headers and binaries.

## How the gain is predicted

A *visit* is what a function does with one object: the accesses that go through
one pointer, and that the first of them always precedes. Each visit has its
measured miss time, and a pattern, from its addresses in time order and from its
code.

The first access to a line waits for all the others, so a member with no samples
may be hot. A visit is taken to use each member that it accesses in a line that
it waits for, as often as the two share that line. It also answers for what other code, such as a callee, uses in those
lines at about the same time without waiting.

*A stream*
	Its miss time goes with the bytes fetched for each object, in pairs of lines,
	as prefetchers fetch them.

*A chase, or random accesses*
	The wait for the costliest line remains. Each further line that a layout
	saves is worth the mean wait that was measured for those lines, times its ratio
	to the costliest, and in a chase times that again: a short wait overlapped the
	first, and would mostly move there. A further line costs half a miss, or a whole
	one behind a pointer. Lines are averaged over the alignments that the objects
	were seen to have.

	The result is scaled by how the mean latency falls with the memory in use. That
	assumes 1 MiB of L2, 4 to 32 MiB of L3, and DRAM that is eight times as slow
	as L3. Other data takes room in proportion to its misses. This part needs data
	addresses.

*Short runs*
	The mean of those two.

*False sharing*
	The miss time on the shared lines ends. That is too high if the threads seldom
	ran at once.

Unused lines between used ones are partly prefetched, and fill the TLB. So the memory in
use, and a stream over neighbours, count the geometric mean of an object's used lines and
its size.

Of the timer's miss time that is saved, 85% counts as gain, since the rest hid other
work. A loss counts in full. The gain is an estimate of CPU time, meant to
be within a factor of two: measure it.

Only the timer tells what a miss cost the run. PEBS and IBS give each miss its
whole latency, even if it overlaps others. Callgrind's *DLmr* and *DLmw*, and events
with _miss_ or _faults_ in their names, have no time at all. For these the same model
predicts a share of the latency, or of the count, and says that the gain in time is
not known. Other recordings get no advice.

## An example

Chipmunk2D 7.0.3, a physics library, has 22 members in its *struct cpBody*. This
_pile.c_ lets 40,000 discs settle:

```
#include <chipmunk/chipmunk.h>

int main(void)
{
    cpSpace *space = cpSpaceNew();

    cpSpaceSetGravity(space, cpv(0, -100));
    cpSpaceAddShape(space, cpSegmentShapeNew(cpSpaceGetStaticBody(space),
                                             cpv(-1e4, -5), cpv(1e4, -5), 0));
    for (int i = 0; i < 40000; i++) {
        cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 12.5));
        int row = i / 400;

        cpBodySetPosition(body, cpv(i % 400 * 9.95 + row % 2 * 4.97, row * 8.6));
        cpSpaceAddShape(space, cpCircleShapeNew(body, 5, cpvzero));
    }
    for (int step = 0; step < 30; step++)
        cpSpaceStep(space, 1 / 60.0);
}
```

```
apt-get source chipmunk && cd chipmunk-7.0.3
build() { gcc -O2 -g -w -DNDEBUG -Iinclude ../pile.c src/*.c -lm -pthread "$@"; }
build -o before
build -o apart -fno-tree-slp-vectorize -fno-store-merging
prec -e '{mem-loads,mem-stores}' ./apart
prep --advise
```

The two flags keep gcc from merging the assignments that set a body up, which would
look like a *memset* and withhold the advice. It begins:

```
// struct cpBody in /srv/apart: its misses are 18.9% of the run
// This layout is expected to gain about 5% of the run.
// cpArbiterApplyImpulse uses m_inv, i_inv, v, w, v_bias, w_bias (64 bytes)
//   in a stream. Cache lines for each object: 3.75 -> 1.75.
```

Paste its declaration over the one in _include/chipmunk/chipmunk\_structs.h_, and
run *build -o after*. On an AMD Zen 5, that takes about 9% less time than _before_,
and gets no more advice.

## What advice leaves alone

These rules hold for a split too. If one leaves nothing to gain, a note says which,
and what was at stake.

*The two ends*
	Base classes and the members in the first eight bytes stay first. A last
	member that is an array, or ends in one, stays last, whatever its bound.
	A split may move it only if the distance between objects shows that it ends
	there.

*Members whose order the code depends on*
	They stay together, with the member behind them, and at the start or end of
	the struct if they were there. *prep* reads every function of the sampled
	binaries; of the kernel, or above 16 MiB of code, only the sampled ones. It
	looks for:

	- *memset*, *memcpy*, *memcmp* and the like on part of a struct, called or
	  inlined, and any access over several members. Assignments that the compiler
	  merged look the same. To rule those out, record a build with gcc's
	  *-fno-tree-slp-vectorize -fno-store-merging*.
	- A cast to another struct, an index that steps over members, and structs
	  that begin with all the members of another.
	- The initialiser of a global or local variable, which may have no names, and
	  one expression that uses neighbours. These may still be aligned apart.
	- A struct that is passed to *read*, *write* or the like.

	This is evidence, not proof. It misses code in other binaries, pointers whose
	type is lost, and compound literals. A pack holds the evidence. One made by
	version 0.1 doesn't, and gives no advice.

*What threads keep apart*
	If one thread or process writes a member and another uses a second, the two
	never come to share a cache line: at any alignment, in one object or in
	neighbours in an array. Addresses play no part, so this holds even if each
	thread has objects of its own. A thread counts as making every access of each
	function that it was sampled in, and a member that none was seen to use as
	written by any.

	With *-C* or *--percentage relative*, some threads' samples are not there, so a type that
	several could reach gets no advice.

	A member that is aligned to a line stays apart from those before it. So do
	the two sides of an array with a name such as _pad_, if the program can start
	threads or processes.

# COMPARISONS AND GATES

*--diff* _base_
	Compare the table, or the data types, with those of another recording. It may be
	repeated, or name a folder. Each file is one run of its side, and costs are compared
	for each run. The total change comes first; see *The total cost*.

	Rows pair by name, so new builds, pids and member orders still match. All JIT code is one binary, *[jit]*.
	A function's clones are one row. So are all functions with no name, unless
	both sides have the same build. If each side's busiest program is missing from
	the other, as with _app-old_ and _app-new_, those two pair, with a note.
	Each shows both shares of the total, the change in percentage points, and
	the change in absolute cost. *~* marks a change that is within sampling
	error, at 95%. Events pair by name and source; their modifiers may differ,
	except in *u* and *k*. If only one side was allowed to sample the kernel, a
	note says so.

	With the timer's memory events, text and Markdown compare the time and the miss
	time, unless *--group-sort-idx* asks for the events. CSV and JSON have both.

A gate that trips gives status 1, and lists its rows on standard error and in the
JSON. See *prec-ci*(7) for a workflow.

*--fail-on-slowdown* _percent_
	With *--diff*: trip if the total cost grew by more than that, beyond the spread between
	runs. It names the rows and the members that account for the change, and says what
	slowdown these runs would have caught 19 times in 20.

	prec --runs 20 base/app --versus new/app++
prep --diff prec.runs/base prec.runs/new --fail-on-slowdown 3

*--fail-on-growth* _points_
	With *--diff*: trip if a row's share grew by more than that, and its own
	cost did too, in points of the base's total. So a speed-up elsewhere trips
	nothing, and each recording should do the same work. Growth must also pass a
	margin that sampling error exceeds in 1% of comparisons, however many rows
	they have. With *--data-type*, the rows *(untyped)* and *(other)* are watched
	too.

*--fail-if* *'*_key_*=*_names_*>*_percent_*'*
	Trip if what matches has more than that share, together:
	*'sym=parse\_\*,lex>20'*, or *'member=struct node.key>30'*; see *NAMES*. *==*
	means *=*, and the option may be repeated. A function also counts wherever
	its debug info says that it was inlined. A member counts each access that may touch it, also where its type
	is embedded in another. With *--children*, each sample with a match in its
	stack counts. A name that a sampled binary has, and that got no samples, passes and
	says so.

The last two gates watch the event that *--group-sort-idx* picks. Without that they watch the
whole run, and trip on any of these:

[[ *Events*
:[ *Shares are of*
|  the timer's memory events
:  their sum, *other* included; for *--fail-if* on a type or member, also loads or stores alone, if they are 5% of that
|  PEBS or IBS memory events
:  their sum, and each alone
|  *off-cpu*
:  its sum with a timer's time; *preempted* is not watched
|  callgrind's counts
:  *Ir*; and for accesses and each level of misses, reads and writes together, and either alone if it is 5% of that
|  any other
:  that event

A gate that can't be judged fails with status 3. For *--fail-on-slowdown*, see also below.

- A recording is damaged, has lost over a tenth of its samples, or has under 50 of its
  first event, or the filters leave none.
- One of its names, or of those after *--symbols* or *--data-type*, is in neither the samples nor the binaries that have samples. A pack
  knows only the names that were sampled.
- Most samples have no function name, source line or type, whichever the gate needs, and
  could take it over its limit. Fewer are enough for a wildcard, unless they are
  in a system library where it matched nothing; and for an ifunc such as *memcpy*.
- With *--children*, stacks are missing or mostly cut.
- It compares callgrind's counts by type or line, and more than its limit of them are in
  binaries that have changed.

## The total cost

The first row that fits says what a run's cost is. *--fail-on-slowdown* trips on either of its totals.

[[ *Runs*
:[ *Totals*
|  with *--group-sort-idx*
:  the sum of that event's periods
|  by callgrind
:  *Ir*; and KCachegrind's estimated cycles, which add 10 for each miss in L1 or mispredicted branch, 20 for each atomic operation, and 100 for each miss in the last level
|  of a whole command, by *prec*, and no filter
:  CPU time and wall time, as the kernel accounts for them, with no sampling error. Peak memory is shown, but not gated.
|  any other
:  the sum of the first event's periods, of the samples that the filters keep; and that with the time off the CPU, if it was recorded

The last also holds for *prec -D* and *--filter*, and if the samples show much more CPU time than
the kernel's account, which lacks the children that nobody waited for. A type after *--data-type*
doesn't narrow the total. Each run must do the same work: a benchmark that runs for a set time
never gets slower.

The logarithms of the runs' costs are compared by Yuen's t-test, on 20% trimmed means, so that of six
runs or more, up to a fifth may be disturbed by any amount. The gate trips if the 95% interval of the change lies
above the limit, and the 99% interval above zero (99.8% for a total that includes waits). So with no change it trips at most once in 100, whatever
the limit. It passes a change that may be over the limit but is within the spread, and says so.

If the two sides took turns, as with *prec --runs* or a shell's loop, each pair of runs gives one
difference, and drift in the machine's speed cancels. If not, the interval is widened by how much each
run resembles the one before (as for an AR(1) process), but a step in speed between the sides can't
be told from a change in the program.

A row or a member is named if it grew by a twentieth of the total's growth, and its 95% interval lies
above zero. Its figure is its growth, in percent of the base's sampled total. Rows and members are two
views of the same cost, so they don't add up.

*--fail-on-slowdown* also can't be judged if:

- a side has one run, unless callgrind counted it; or the runs could not show a doubling;
- a command failed, or went on after its file ended, as with *prec --switch-output*;
- a file is named twice, or the filters leave nothing of some run;
- a recording is of CPUs or of running tasks, as with *-a* or *-p*;
- the runs differ in their events, rate, stacks, sampler or processor;
- the total is a sum of samples, and a run was throttled or lost over 1% of those.

# NAMES

A name stands for the same functions or types in filters, gates, *--annotate*,
*--data-type* and *--advise*. Each takes a list with commas, and names may hold *\** and *?*.
Only a gate adds the cost that tables show under another row: that of inlined copies
and of embedded objects.

A function
	May leave out namespaces, classes and template arguments, or be mangled. It
	stands for the compiler's clones too, such as *parse.isra.0*, *.constprop.0*,
	*.part.0*, *.cold* and *.lto_priv.0*. If no sampled function has the name, it
	is sought among aliases, the implementations of an ifunc, and inlined
	functions; but not by *--top* or *--format script*.

A type
	May leave out *struct*, namespaces and template arguments, be a typedef of a
	struct or union, or differ in case. A member is _type_*.*_path_.

A binary or a source file
	May be a base name, a whole path, or the end of one. *libz.so* stands for
	*libz.so.1.2.13* too.

A command
	May be longer than the 15 bytes that the kernel keeps.

# ALL VIEWS

*--group-sort-idx* _n_
	Order by event _n_, counted from 0.

*--order* *time*|*miss*
	Order by *Time* or by *Miss*. The latter is the default for *--data-type* and
	for a table with the key *type* or *member*, unless *--group-sort-idx* or
	*--weight* is given.

*--percent-limit* _n_
	Hide rows, types and functions that show less than _n_% in every column.

*-n*, *--show-nr-samples*
	Show the number of samples too, or callgrind's counts.

*--show-total-period*
	Show the sum of the periods too.

*--weight*
	Weigh each sample by its latency in cycles, not by its period; one that
	has none counts as 1, and a wait keeps its length. With or without this,
	members and instructions show their average latency if the recording has any
	(PEBS and IBS).

# FILTERS

Each takes a list with commas, and may be repeated; see *NAMES*. Standard error tells of
a name or pid that matches no samples. As in perf, these hide rows and leave the totals as they are:

*-c*, *--comms* _names_; *-d*, *--dsos* _names_; *-S*, *--symbols* _names_
	Only these commands, binaries or functions.

*-p*, *--pid* _pids_; *-t*, *--tid* _tids_
	Only these processes or threads.

*--percentage* *absolute*|*relative*
	With *relative*, they leave the totals too, so shares are of what is left. That
	can't go with *--children* or *--top*.

These choose which samples are read at all, so shares are of what is left:

*-C*, *--cpu* _cpus_
	Only these CPUs.

*--time* _ranges_
	_start_*,*_stop_ in seconds, as *--header* and the key *time* show them;
	either may be left out, and spaces separate several. Or shares of the
	run, with commas between: *10%-20%*, or *10%/2* for the second tenth.
	A wait of *prec --off-cpu* counts with the part that lies inside.

# THE BROWSER

The browser shows the same figures as the text views. The header names the event
that orders the rows. Rows with 5% of it are red, and those with 0.5% green, unless
*NO_COLOR* is set. *?* lists every key; these are the main ones.

While it loads a recording or debug info, it shows for how long. *Q* then quits at once, and
other keys take effect afterwards.

Everywhere:

*0* to *9*
	Order by that event.

*m*, *M*
	Order by *Miss*, or by *Time*.

*Esc*, *q*
	Go back, or out of a zoom. On the first screen, *q* quits.

*<*, *>*
	Scroll sideways.

*S*, *L*, *A*, *D*
	Show the summary, the contended lines, the advice, or the comparison that *--diff* asked
	for. Each is worked out then, by reading the files again. So a live view has none, and a
	recording from a pipe needs one as its first screen, as in *--tui --contention*. A zoom
	narrows all but what is compared.

In the table:

*Enter*, *Right*, *Left*; *E*, *C*
	Unfold or fold a row; unfold or fold all. A row of the last level unfolds
	to its call trees, if the recording has stacks.

*/*
	Show only rows with that in their name, or in a name below them.

*t*, *p*, *d*
	Zoom into the row's busiest thread, its process, or its binary.

*s*; *c*, *F*, *%*
	Change the sort keys; switch *--children*, *--flat* or *--percent-of*. The
	keys *time* and *cacheline* work only if they were given with *--sort*.

*a*, *T*
	Annotate the row's function; show the data types.

In an annotation:

*H*, *Tab*, *Shift-Tab*
	Go to the hottest instruction, the next hottest, or the previous.

*p*, *b*
	Switch the percent type between local and global, or period and hits.

*Enter*, *Left*
	Follow a jump or a call; return.

*Enter*, *-*; *E*, *C*
	Unfold or fold a stretch of cold instructions; unfold or fold all. The jump under the
	cursor has a line to its target, however far that is.

*/*, *n*, *N*
	Search, whatever the case and the spacing, and in folded instructions too; go to the next
	match, or the previous. *Esc* ends the search.

*i*
	Switch between AT&T and Intel syntax.

*T*
	Show the member that the instruction accesses.

In the data types:

*Enter*, *Tab*
	Fold or unfold a member; go to the next type.

*a*
	Show the hottest code that touches the member.

In the summary, contention, advice and comparisons:

*Tab*, *Enter*
	Go to the next line that names a function or a member; show its code or its type.

*/*, *n*, *N*
	Search, as in an annotation.

# LIVE VIEW

*--top*
	Show any view as it changes. It starts *prec* with the options that follow
	*--*, on all CPUs if they name no target. With *-i*, it reads a stream
	instead:

	ssh server prec --live -p 4121 | prep --top -i -

	With *--stdio* it prints a report for each interval, and with *--format
	json* an object on one line, until the stream ends.

	As in *perf top*, these are passed on to *prec* without the *--*: *-a*, *-e*, *-u*, *-G*, *-m*,
	*--filter*, *--no-inherit*, *--freq* and *--count*. So are *-p* and *-t*, unless *prec* has options
	after *--*. *-g* and *--children* record stacks, and *--call-graph* also takes *fp* or *dwarf*.
	Before a number, *-F*, *-c* and *-d* are *--freq*, *--count* and *--delay*.

*--delay* _seconds_
	The interval. The default is 2.

*-z*, *--zero*
	Each refresh first deletes all counts, and so shows only the last
	interval. Without it, old counts first fall to 7/8, rounded down for each
	thread, and rows that reach zero go.

In the browser, *z* switches that, and *[z]* in the header shows it. *f* freezes
the display, and drops the samples that come meanwhile. A digit changes the event
and starts afresh. The cursor stays on its row. Until it has been moved, it returns
to the first row if its own leaves the page.

# THE KERNEL

The kernel and its modules are binaries like any other, with addresses that count
from their first function. Their code and types come from the first of these:

[[ *Code*
:[ *Types*
:[ *Notes*
|  a vmlinux with DWARF
:  its DWARF
:  source lines too; no modules
|  the recording, if *prec* read */proc/kcore*
:  */sys/kernel/btf*
:  modules too
|  a vmlinux without DWARF
:  its BTF, or */sys/kernel/btf*
:  no modules

A vmlinux is sought at *--vmlinux*, where *prec* found it, in perf's cache, with
*--debuginfod*, and in these places, under *--symfs* first:

	/usr/lib/debug/.build-id/++
/usr/lib/debug/boot/vmlinux-_release_++
/usr/lib/debug/lib/modules/_release_/vmlinux++
/boot/vmlinux-_release_++
/lib/modules/_release_/build/vmlinux

The kernel rewrites parts of its code at boot. From a vmlinux, such a place is
listed as one instruction, marked *(patched at boot)*, and its accesses are
*ambiguous*.

*/sys/kernel/btf* is used only if this machine is running the recorded build of
the kernel or module. To take the types elsewhere, use *--pack* there. That also
keeps the recording's copy of the code.

Merged recordings give their code in turn, from at most 32 boots of one kernel.

If *prec* had no code, the timer's kernel samples are all in *other*, and a
vmlinux can't move them afterwards. The report then says why there was none.

# READING PERF.DATA

The format is told from the content. *prep* reads the file, pipe and *--threads*
forms, compressed or not, from any little-endian machine. It skips branch records
and vector registers, saves piped input in *TMPDIR* first, and adds *#*_n_ to a repeated event
name. From a file that was cut, or whose perf was killed, it reports every
whole sample and exits 3. A warning names any hardware trace, and any kind of record,
sample field or event flag that is newer than Linux 7.3, since those are not read.

A *perf.data* holds no function names, so they come from this machine's files, and
only from those that match. A binary must have the recorded build-id; it is sought
under *--symfs*, at its path, and in perf's *~/.debug*. Pipes, *-z* and killed recordings
have no build-ids unless made with *--buildid-mmap*. Without one, the file must be the
same inode on the same host, unchanged since; a pipe or a copy can't always tell that
of a file overwritten in place, within a second or before a reboot. Failing that, the file
under *--symfs* is taken unchecked, so *--symfs /* vouches for those in place. The kernel must
have the recorded build-id: the running one gives names, and a vmlinux gives code
and types as well. Modules and JIT maps are named only until the next boot, and BPF
programs from the file itself.

A jitdump is read if it is still at its path, with no *perf inject*. Record with *-k mono*, which is
its clock. Without that, or from a JIT map, an address that had several functions is *[reused]*.

A chain of frame pointers skips the caller of a function that has not set one up, such as a leaf.
Where the binary is at hand and shows that, the stack keeps its frames and is marked as cut. The
caller is put back if the sample has arm64's link register, or in Go if a direct call names it. Besides *fp* and *dwarf* stacks, these are read:

[[ *perf record*
:[ *A stack is cut if*
|  *--call-graph fp,defer*
:  its user frames were lost, came after an exec, or number 510
|  *--call-graph lbr*
:  it doesn't reach the thread's first function, which only the binary can show; or a *longjmp*(3) or an exception left calls behind
|  *--off-cpu*
:  it has no frames, or perf's limit of 32

The periods of *offcpu-time* are nanoseconds. perf adds up short waits and gives them no
time, so they are put at their thread's end.

A precise sample's stack is marked as cut unless its first caller can be checked; see
*STACKS* in *prec*(1).

*cpu-clock* samples get struct members as *prec*'s do, but with more of them
*ambiguous*, since perf records no flags register.

# EXACT COUNTS

Valgrind's callgrind runs a program on a simulated cache, some 50 times slower, and needs
no privileges. *prep* knows its files by their contents:

```
valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes \\
	--LL=1048576,16,64 --callgrind-out-file=app.cg ./app
prep app.cg --data-type -n
```

By default callgrind simulates the machine's largest cache, where little misses but
first touches. For misses as *prec* means them, give *--LL* the size, ways and line size
of L2, as above. Callgrind has no prefetcher, so a stream's misses cost less than they seem to.

Each count is an event, whose source is *callgrind*:

[[ *Events*
:[ *Count*
:[ *Typed by*
|  Dr, D1mr, DLmr
:  reads; those that miss L1; those that miss the last level
:  the instruction's load
|  Dw, D1mw, DLmw
:  the same for writes, and for a read-modify-write, which is no read
:  its store
|  DLdmr, DLdmw; Ge
:  misses that evict a dirty line; atomic operations
:  the same; either
|  Ir, and any other
:  instructions, their misses, branches and so on
:  nothing; but *Ir* by either, if the file has no accesses

Text, Markdown and the browser have columns for *Ir* and the first two rows, and for the
event that *--group-sort-idx* picks. Types and members have only the events that are typed.
They rank by *DLmr* + *DLmw*; if there are none, by L1's misses, and then by accesses.
*--order miss* ranks any table so, and JSON's *order* names the events. In JSON and CSV, *samples* and *period* are both the count.

Comparisons have no sampling error, and gates need no least number. *--fail-on-growth*
trips if a row's count grew by more than its limit, in points of the base's total,
whatever its share did.

Parts, dumps and threads add up, in one file or in several, and those of one process are one
run. One run a side is enough for *--fail-on-slowdown*. A _tid_ is valgrind's number for the thread. A file that is cut, or whose counts don't
add up to its totals, gives what is sound and status 3. What callgrind skips, as it does PLT stubs
and *--fn-skip*, is charged to the call, and is untyped as *generated*. There are no times,
CPUs, stacks or data addresses, so *time_percent*, *miss_percent* and *reach* are absent, and
*--contention* finds nothing. Cachegrind's files lack instructions, and are refused.

## Binaries that have changed

The file names binaries by path, and has no build-ids. One is used only if:

- each counted address starts an instruction, which reads or writes as was counted;
- functions have the same names, and by its own DWARF, instructions the same lines;
- it was not written or moved into place after the file was.

Otherwise a note says why. Its functions keep the names that callgrind gave them, but
it gives no members, lines or code. A change that leaves the code the same shape, as reading
another member may, shows only in the times. A pipe has none, and a copy of the counts has
new ones. So run *--pack* before you build again; *--convert* at least notes the build-ids.

The times of a file under *--symfs* are not checked, so *--symfs /* vouches for binaries
that were only copied or touched. With *--diff*, the base looks there first, and the new side last.

# THE PAGE

*--format html* writes the whole report as one file, for a browser from 2023 on. It needs no
network. It opens with the summary, and in a comparison with the change in the total: wall time's,
if only that grew. Figures are
those of the text, and filters and sort keys apply.

*The page holds source lines* and instructions of hot functions; see *--no-source*. It has the command line and
the host's name only with *--header*.

Timeline
	A lane for each of the 32 busiest threads, or for each CPU or group of them, with misses and any
	waits. Drag over it to narrow the table and the flame graph; it then shows the *--time* that
	gives the same figures. Several recordings lie end to end, up to 100.

Table
	Flat or nested, whatever it was at first. A bar is the row's share of the total. A search
	matches any part of a name in either case, takes *\** and *?*, and finds an inlined function in
	those that hold it.

Flame graph
	Callers first, or inverted. Weighed by time, a redder frame misses more. In a comparison, a
	frame is red if its cost grew and blue if it fell, and the widths are either side's. Click or
	*Enter* zooms in, *Esc* zooms out, and the arrow keys move.

Structs
	Each is drawn as cache lines, as if it began one, with the source lines that touch each member.

Comparison
	A row is red or green by its own cost, and not by its share. It has no colour if the change is
	within sampling error, or within the total's 95% interval. With one run a side, that is taken for 5%.

A name leads to a panel, which has an address of its own. A type's has its members and their
lines. A function's has its source, instructions, callers, callees and members, over the whole
recording. Source is shown only for lines that have instructions.

The page stays under 5 MB. Each part leaves out what is too small for its room, and says below what share.

# EXPORTS

*--format csv*, *--format markdown*
	A table, or the data types with a row for each member. CSV follows RFC
	4180 and is always flat; a name that a spreadsheet would take for a formula
	gets *'* before it. In Markdown, punctuation in names is escaped, and
	gates and warnings are quotations, before the table and after it; CSV has them on standard error.
	With *--diff*, CSV's first row has the state *total*, and the change in each column's sum.

	Markdown stays under 512 KiB, so that two reports fit GitHub's limit for a job summary.
	It says how many rows it left out for that, and cuts a name after 4,000 bytes.

*--format html*
	See *THE PAGE*.

*--format pprof*
	A gzipped profile for *pprof*, Pyroscope or Parca, with mappings,
	build-ids, lines and inlined calls. Each event is a sample type, and memory
	events add *time* and *miss*. With
	*--data-type*, samples have the labels *type* and *member*.

*--format script*
	A record for each sample, as *perf script* lays out one with a stack, for the
	Firefox Profiler, speedscope and the FlameGraph scripts. A sample with no stack has
	one frame. In stacks,
	addresses are as linked, a caller's is inside its call, and inlined calls
	are frames unless *--no-inline* is given. speedscope shows only the event of the
	first sample. *-F +addr* ends each record's first line with the data address, or 0
	if that is unknown; speedscope then can't tell the events apart. From a pipe, it lacks
	the JIT names that came after their samples, as Java's do.

# JSON

*--format json* prints one object. Fields may be added, but none is renamed or
removed while *schema* is 1. *samples*, *period* and *percent* are arrays in the
order of *events*. Addresses are hexadecimal strings.

```
{"schema": 1, "complete": true, "lost": 0, "throttled": 0,
 "dropped": 0, "coverage": 99.2,
 "events": [{"name": "mem-loads", "source": "timer",
             "samples": 3120, "period": 780000000}],
 ...}
```

*warnings*, if there are any, is a list of sentences for people: what the text or
standard error would say of damage, of filters that match nothing, and of why types
are unknown. Their wording may change.

*dropped* counts the samples that *prec --filter* left out. *coverage* is there only
for a whole command that a timer sampled: the percentage of its CPU time that the
samples stand for.

If a command ran to its end, *usage* has its *wall_time*, *cpu_time*, *user_time* and *system_time* in
nanoseconds, and its *peak_memory* in bytes; of several recordings, the means.

*source* is *timer*, *pebs*, *ibs*, *callgrind*, *hardware*, *software*, *tracepoint* or
*breakpoint*. *--header* adds *header*, with an object of strings for each file.
If the samples have latencies, data types, annotations and tables by *mem* add the
array *weight*, with their sums.

With memory events, whatever has the three arrays also has the numbers *time_percent* and
*miss_percent*, and for the timer *unknown_percent*. The envelope has the run's *miss_percent*, and *miss_estimated*, which is true
for the timer. Types, members and their rows have *reach*, in bytes, if the samples tell. A table
that is ordered by one of the two has *order*.

## Tables

```
"sort": ["pid", "sym"],
"rows": [{"keys": {"pid": 4121}, "names": {"pid": "server"},
          "samples": [], "period": [], "percent": [], "rows": []}]
```

A flat row has all its keys in *keys*. *cpu*, *pid*, *tid* and *time* are
numbers, and *dso* is the file's base name. Rows of the last level have no
*rows*. An inlined function has *"inlined": true*, and a folded one *"shared": true*.

The three arrays are always a row's own cost. *--children* adds *children*, an
object with the inclusive ones. *-g* adds *callers* and *callees*: lists of objects
with *sym*, *dso*, the three arrays, and again *callers* or *callees*. Either option
adds *cut_stacks* to the envelope.

## Data types

```
"types": [{"name": "struct node", "dso": "server", "size": 32,
           "samples": [], "period": [], "percent": [],
           "holes": [{"offset": 4, "size": 4}], "padding": 0,
           "members": [{"name": "key", "type": "int",
                        "offset": 0, "size": 4, "samples": [],
                        "period": [], "percent": [], "members": []}]}],
"untyped": [{"reason": "no-debug-info", "dsos": ["libz.so.1"],
             "samples": [], "period": [], "percent": []}]
```

*types* and *untyped* together account for every sample of *events*, which
leaves out the timer's *other*; but ticks there that are *ambiguous* or *no-code* count in that
reason's *time_percent*. A type's percent is of its event's total, and a
member's is of its outermost type, from whose start its offset counts. Members
need not sum to their parent: each one that an access may touch counts it. An
array has its element's members, at the offsets of the first element.

A base class has *"base": true*, and a bitfield has *bit_offset* and *bit_size*.
With a named type, members have *uses*: objects with *sym*, *file*, *line* and
the three arrays, and *in* if the access was made in a routine that the line called. A type
may have *reached_via*: objects with *member* and the three arrays; see *prec-types*(7).

## Annotation

```
"percent_type": "local-period",
"functions": [{"name": "walk", "dso": "server",
               "samples": [], "period": [], "percent": [],
               "instructions": [{"address": "0x1180",
                   "text": "movq    (%rdi), %rcx",
                   "file": "walk.c", "line": 16, "source": "...",
                   "type": "struct node", "member": "struct node.key",
                   "samples": [], "period": [], "percent": [],
                   "hottest": true}],
               "unattributed": {"samples": [], "period": [],
                                "percent": []}}]
```

*file*, *line*, *source*, *type* and *member* are there only when known. An
instruction that accesses memory and has no type has *untyped*, with the reason.
*--explain* adds *explanation*, a list of lines. An access that may have caused some of
*unattributed* has *candidate_for*, with the figures of that part; those of two candidates
overlap. Unknown bytes have *"undecoded": true*.

## The summary

```
"summary": {"programs": "server", "recorded": "...", "filters": ["..."],
  "findings": [{"kind": "member", "gain_percent": 30.9, "text": "...",
                "remedy": "...", "has_advice": true,
                "type": "struct node", "member": "struct node.key",
                "sym": "find", "file": "/src/list.c", "line": 52}]}
```

*kind* is *growth*, *contention*, *member*, *function* or *wait*. Only that and *text* are always
there, and sentences may change. With *--diff*, the summary also has *diff*, with the *totals* and
runs that are described below.

## Findings

```
"contention": {"samples": 7122, "with_address": 7120,
  "lines": [{"address": "0x4180", "memory": "private", "object": "counters",
             "pid": 4121, "processes": [{"pid": 4121, "name": "count",
                                         "tids": [4122, 4123]}],
             "sharing": "false", "threads": 2, "hitm": 0,
             "percent": 99.9, "samples": 7119,
             "time_percent": 88.1, "miss_percent": 88.1,
             "members": [{"offset": 0, "size": 8,
                 "member": "struct counters.hits",
                 "percent": 45.6, "samples": 3250,
                 "time_percent": 40.2, "miss_percent": 40.2,
                 "readers": [4122], "writers": [4122],
                 "sources": ["count_hits count.c:54"]}]}]},
"advice": [{"type": "struct order", "dso": "server", "percent": 97.5,
            "miss_percent": 61.0, "gain_percent": 24.3,
            "summary": "...", "reasons": ["..."], "checks": ["..."],
            "order": ["price", "tax", "notes"],
            "by_hand": false, "declaration": "...",
            "before": {"size": 512, "hot_lines": 4},
            "after": {"size": 512, "hot_lines": 1}}],
"splits": [{"parts": [{"name": "struct order", "size": 16,
                       "order": ["price", "tax"]}]}],
"patterns": [{"type": "struct node", "dso": "server", "percent": 2.5,
              "miss_percent": 2.1, "pattern": "chase",
              "function": "find", "reach": 8388608, "summary": "..."}],
"diff": {"totals": [{"name": "CPU time", "unit": "nanoseconds",
                     "base": 503000000, "new": 554000000,
                     "change_percent": 10.1, "low_percent": 9.1,
                     "high_percent": 11.3, "summary": "..."}],
  "base_runs": 20, "runs": 20, "paired": true,
  "base": "base.data", "base_complete": true, "base_lost": 0,
  "events": ["cpu-clock"],
  "rows": [{"name": "parse", "state": "both", "base_percent": [],
            "percent": [], "change": [], "base_period": [],
            "period": [], "within_error": [], "rows": []}]},
"gates": [{"gate": "sym=parse*>20", "failed": true, "message": "...",
           "rows": [{"name": "parse", "percent": 45.0}]}]
```

Each is there with its option. *memory* is *private*, *shared* or *kernel*; if shared,
*object* names it and *address* is an offset. *pid* is the lowest of *processes*. *state* is *both*, *new* or *gone*, and the arrays of
*diff* follow its own *events*: those that both recordings have. With the timer's
memory events, its rows also have the objects *time* and *miss*, with the same six fields as
single values. Periods are sums over all of a side's runs.

The first of *totals* is the total cost. Its *base* and *new* are of a typical run, and *low_percent* and
*high_percent* bound the 95% interval, if each side has several runs. *unit* is *nanoseconds*, *bytes* or
*count*. A *--fail-on-slowdown* that could be judged has *detectable_percent*, unless that is 0: the least slowdown in
the first total that the runs would have caught.

*advice* has the orders. A split has the same members, but *parts* for *order* and *after*.
Without the timer, there is no *miss_percent*, and *saved_percent* replaces *gain_percent*.

# PORTABILITY

What *prep* can show depends on the machine that was recorded, not on the one
that it runs on: either reads the recordings, packs and _perf.data_ of both x86-64 and arm64. Give it
the other machine's files with *--symfs*, or use a pack. An arm64 kernel's code is not read.

Other architectures' instructions are not decoded, so their recordings have no *--data-type*,
*--annotate*, *--advise* or members. Tables, source lines, call trees, comparisons and exports work.

*prep* has run on arm64 only under QEMU, and has been tested with arm64 types and stacks only from
there, not from Arm hardware.

# LIMITS

These lie well above real use. *prep* leaves out a chunk or the rest of a
*perf.data* that passes one, names the limit, and exits 3.

[[ *What*
:[ *Limit*
|  A chunk of *prec.data*
:  64 MiB, and 1,000 times its size when unpacked; see *prec.data*(5)
|  Events, in all files together
:  256
|  Frames in a stack
:  1,500; a deeper one in a *perf.data* is cut
|  Compressed *perf.data*
:  unpacks to 32 MiB plus 4,000 times its size, and 64 MiB a record
|  A file of callgrind's
:  16 MiB a line, and 64 bits for each event's total; one with 2^28 distinct counts is refused

Past these, only detail is lost, and the status is 0:

[[ *What*
:[ *Limit*
:[ *Past it*
|  Compressed DWARF
:  16 MiB plus 100 times the file's size
:  it is not read, and *prep* says so
|  MiniDebugInfo
:  the same for its section, and 256 MiB
:  its functions have no name
|  Type nesting
:  100 deep, and 262,144 members in all
:  the type is not expanded
|  A stack with its inlined functions
:  4,500 frames
:  deeper callers show none
|  A demangled name
:  64 KiB
:  it stays mangled

*prep* uses up to 16 threads, and under *ulimit -v* or *-d* one for each 256 MiB.
A *perf.data* is mapped whole, so it must fit under *ulimit -v*. If memory runs
out, *prep* says so and exits 2.

# EXIT STATUS

*0*
	Success. A recording with no samples gets an explanation. If the view has no
	place for it, standard error tells of 1% or more lost while recording.

*1*
	A gate tripped.

*2*
	Bad usage, a file that can't be read, or too little memory.

*3*
	The recording is damaged or unfinished. All that is sound was reported,
	and standard error says what is missing. Also if a gate can't be judged.

# PERF'S OPTIONS

A flag has an opposite, with *no-* put in front or taken away, and the last one given counts.
These options of *perf report*, *top*, *annotate* and *diff* are accepted besides:

[[ *Option*
:[ *Meaning*
|  -g callee
:  *-g callers*: perf's word names the end that a chain starts from
|  -g caller, -G, --inverted
:  *-g both*
|  -g count, -g period
:  *-n*, *--show-total-period*
|  --symbol-filter _text_
:  *--symbols* with a wildcard on each side
|  --stdio2; -I, --show-info
:  *--stdio*; *--header*
|  -g graph, function or percent; --group, --no-skip-empty, -f, --force, -m, --modules, --demangle, --demangle-kernel, --source, -l, --print-line, --skip-missing, --no-asm-raw, --stdio-color never or auto, --no-pager
:  what *prep* does anyway

Any other is refused, most with what to use instead. *prep* has no subcommands, and *prep
report* or *prep diff* says what to write.

# DIFFERENCES FROM PERF REPORT

*--children* is not the default. *--sort* nests, and a nested row is a share of its parent. *pid* is the process,
and *tid* the thread. Symbols lose their version, as in *@@GLIBC_2.34*. Of a
function's aliases, the one with the fewest leading underscores is shown, and then
the shortest: *free*, where perf has *cfree*, and *memset* for *\_\_pi_memset*. vDSO code
and functions that have lost their names are rows, where perf has one for each address.

# SEE ALSO

*prec*(1), *prec.data*(5), *prec-types*(7), *prec-ci*(7), *prec-internals*(7)
