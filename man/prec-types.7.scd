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
one instruction. Idle time is left out. On a kind of CPU that it doesn't know, *prec* first
measures where ticks land; see *The timer's skid* in *prec*(1).

Each event's column sums to 100%. Two more are shares of the whole run, with a
tick that is in two events counted once:

*Time*
	All that was blamed on the row.

*Miss*
	The part of that which was a wait beyond the core's own L1 and L2: for L3 or RAM,
	for a line that another core had, or after a page fault. It is an estimate; see
	*MISSES*. It is the most that curing those misses could gain. Waits for L2 itself,
	and the kernel's work on page faults, are not in it.

*Unknown*
	The part of which nothing tells, as the accesses left no address. Text has it if
	it is 10% of the run, and a row that has that much ranks as if it were all misses.

# WHAT IT DOES NOT MEAN

*No figure is a count of cache misses, nor of accesses.* For counts, see *EXACT COUNTS* in *prep*(1).

- A miss that overlaps an earlier one, or that a prefetch hides, is free, and gets
  nothing.
- The first member that is touched in a cache line pays for the whole line. Its
  neighbours look cheap, and one of them would pay if it were moved.
- A mispredicted branch's penalty lands on the first instruction after it. That is
  often a load, which then has much time, and no miss time.
- The kernel's work on a page fault counts for the kernel's functions.

Stores blur. A store waits only when the queue of earlier stores is full, so
cached stores beside one that misses take some of its share. A store to the
stack frame that closely follows a store elsewhere is counted as *other*, since
the wait is not its own.

For *pebs* and *ibs*, see *Time and misses from pebs and ibs* in *prec*(1).

# MISSES

*prep* tells a miss from a hit by how often the same line is sampled. It needs only the
recording, and takes each run of some 300,000 samples by itself; the live view takes each
interval. Of a long run it models 30,000 to 60,000, in short slices of time, and the others
miss as those of their instruction and thread do. L2's size is the recorded machine's, or 1 MiB in a file that doesn't say.

## The model

Say that L2 holds _C_ lines. Between two misses of one line, about _C_ others must miss.
So of a thread's _M_ samples that are misses, one line expects at most _M_/_C_. A line's
_heat_ is its expected number of samples over that. In a table that is read evenly, it is
L2's size over the table's. The share of a line's time that counts as a miss is

	1 / (1 + (_heat_ / 1.2)^3)

which follows the measured time of such tables on either side of L2's size.

For each sample, _k_ is the number of its thread's other samples on the same line. Given the
heat, _k_ is negative binomial, with mean _heat_ \* _M_/_C_ and shape 4. Each instruction's
samples are a mixture of ten classes of heat, from 1/32 to 2,048, so a few hot lines don't hide
many cold ones. The weights are fitted by expectation-maximisation. Their Dirichlet prior is
worth two samples, and is the mean of the instructions of the same kind: load or store, and
after a branch or not. _M_ starts as all samples, and the fit is repeated once with the _M_ that
it gave. One routine may serve a small table and a large one, so the MiBs of memory where an
instruction's samples crowd are fitted apart from its others. Where the lines in use share few offsets in their pages, _C_ is only the part of the
cache that those map to.

The posterior gives each sample's probability of being a miss. Other evidence then lowers it:

*Pages*
	A page with many samples has hot lines, even if none was sampled twice.

*Phases*
	If one in _L_ pairs of an instruction's samples shares a line, and it has the share _S_ of
	the misses around it, its lines have the heat _S_ \* _C_/_L_. That is tried over the whole
	run, and in slices of 8, 64 and 512 ticks. _L_ is at most 64 times the same figure for pages.

*Pace*
	A period's worth of misses fetches a line at least every 150 ns. Two ticks of an
	instruction that are close in time, and closer than that in memory, are mostly hits.

*Branches*
	A store that is the first instruction after a branch has that branch's penalty,
	unless a quarter or more of the ticks around it are stores too.

Or raises it:

*Other cores*
	A line that is written misses, however hot it is, if over 1% of its samples follow one
	from a thread that is running on another CPU; and in full from 3%. A line with few samples
	is judged with its instruction's other lines, from 5% to 15%.

*Page faults*
	An instruction that is about to be retried has missed.

*No address*
	Such a sample is judged by its stand-in, or else like its instruction's other samples.
	Failing those it is *unknown*, and no miss, unless its instruction has over 15 times
	the ticks of all the code within 48 bytes; from 30 times it is a miss in full.

Each sample then gets one level, as *--sort mem* shows, such that each instruction's sum is kept.

## Enough samples

Lines that just fit in L2 give _M_^2 / 2_C_ pairs of samples on one line. To tell them from misses
takes about eight, so some 500 samples of misses in one thread, for an L2 of 1 MiB. If there are
fewer, and they are 5% of the run, or if the run has under 200 samples, *prep* says how much
longer to record. A row with few samples of its own is mostly judged by its kind.

## Reach

A type's or a member's _reach_ is the size of all the cache lines that its accesses range over,
in the whole recording and in all processes; of several recordings, in a typical one. With _D_ lines seen, _f1_ of them once and _f2_ twice,
it is Chao's estimate: _D_ + _f1_ (_f1_ - 1) / (2 (_f2_ + 1)) lines. That is right if the lines are
used evenly, and else too low. It is left out if under three lines were seen twice, unless nearly
all were seen more often.

## Where the estimate is wrong

- Data that is used heavily, but for less than one period, looks cold. So the hits of a blocked loop
  with small tiles are taken for misses, and so are those on an object that has just missed.
- A miss after a mispredicted branch includes that branch's penalty.
- A hot line that another core writes is seen only if the writer is sampled on it.
- TLB misses count only where the lines miss too, or crowd into few cache sets.
- Recordings of prec 0.1 have no stand-ins, and don't say where branches are. So more
  of their time is unknown, and more stores after branches pass for misses.
- A fault is only on a page's first line, so the reach of first touches is too low.

# STEPPING BACK

Each sampled function is decoded from its start, together with its other parts, such as
_f.cold_. Where several instructions can come before the sampled one, the sampled flags
and registers rule out the paths that were not taken. A compare that feeds a branch is
blamed in its place, since CPUs fuse the two. If several candidates remain:

- A jump or a no-op that only follows a load is passed over. While that load waits,
  ticks land on the jump, and not after it. The jump's own time may thus go to the other
  candidate: up to 6% of the tightest loop, on AMD Zen 5.
- If none of the rest can wait for memory, the tick goes to *other*.
- Otherwise it is *ambiguous*. It goes to *mem-loads* if all of them load, to *mem-stores*
  if all store or jump after a store, and else to *other*. The member views count it in
  any case, and *--annotate* marks the candidates. In those two events, it gets the member or
  the type that all the candidates have, if there is one, and no source line.

A tick on a function's first instruction is ambiguous, since the call may have gone
through a pointer in memory.

An instruction that is newer than the decoder is passed by its length, if its encoding
gives that, as VEX and EVEX do. It is taken to change each register that it may name. After
other unknown bytes, decoding resumes where a jump leads, or where all possible readings
agree again. Ticks that may have waited in such bytes are *no-code*.

Two instructions are their own culprit: one that is about to be retried after a
page fault, and a *rep* string instruction that was stopped part-way.

The data address is computed from the registers. If a load overwrote its own base or
index, the straight run of code before it may prove what that was: a copy survives, or
the operands that it was made from. Otherwise the sample has no address, but it may
have a _stand-in_, which serves only to estimate misses: the next link, in a loop such as
*p = p->next*; or else the index alone. See *prec.data*(5).

On a CPU that reports the stalled instruction itself, there is no step. The load has yet to run,
so it has overwritten nothing.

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
the alternatives. A load may also be the low part of a wider integer, at any depth, and a word that is
only moved may be part of a struct's copy. Those that
can't be told apart all count it, and are all listed. So do bitfields
that share a byte, unless the instruction's mask tells; all the members that a
wide access covers, in a known array those of the next element too; and both of two members that the code chooses between
without a branch.

A sampled data address finds the global that it is in, and overrules a type that
it contradicts.

Types are told apart by their members and by where they are declared, as well as
by name. Each binary's types are separate.

# CALLERS

*memcmp* can't know whose bytes it reads. So with each access, *prec* notes the call that
its function will return to, if the return address is in the top 128 bytes of the stack. That
needs no *-g*. Where a function has no type for an access, or only a bare scalar, *prep* asks
what that call passed. The answer may be *char, via struct entry.key, in memcmp*, or a
struct, whose uses then give the line of the call. Two things must be proven first:

- That the call leads to the instruction: directly, through the PLT or the GOT, or by the one
  tail call that can. The variants of an IFUNC are read from its resolver, so libc needs no
  debug info, even where one routine ends in another, as *strcoll* does in *strcmp*. A call through
  a function pointer proves nothing.
- Which argument the address is made from. Each register is followed from the entry as a sum of
  multiples of the arguments, and just one pointer must remain, on every path.

A member is named if the access is at a constant distance from the argument. A routine of
_string.h_ may be anywhere in what it was given, so it is charged to the struct as a whole,
unless it was given an array of scalars in it. A function with _alloc_ or _free_ in its name
gets no type from its caller, and gives none to its callees.

Three answers name only bytes, where nothing better is known. A routine that takes nothing but
strings, such as *strlen*, reads *char*. So does one that is called by a method of *std::string*
or of a stream's buffer, even with no debug info for the C++ library. And the copy by which a
*realloc* moves a block is *char, via realloc, in memcpy*, whatever is in the block.

Only one caller is known, so the trail ends if that was itself given a bare pointer. One of
over 16 KiB is asked only about other binaries, and about code without debug info. With *pebs*
and *ibs* the stack is copied a moment after the sample, and by then a later call of the same
routine may have taken the place of the true one. *--annotate* and *--advise* go by each
instruction's own function.

# WHOSE MEMORY

A _via_ names the innermost member of the program's own structs. So the characters of a
*std::string* or a Rust *String* are *via struct entry.name*, and not via the library's private
pointer. If a function is given the container itself, its caller may know the member. Failing
that, it names the outermost library type.

*--data-type=*_T_ also lists the members whose pointers led to a struct, as in *reached via
struct dict.ht_table of struct redisDb.dict*. A step from a bucket to its entry, or from one _T_ to
the next, counts for the member by which the container was entered. After *of* comes the member
that holds that container, if the function or its caller shows it. The shares leave out accesses
whose pointer came from further off, or by different members on different paths.

# EXPLANATIONS

*prep --annotate=*_F_ *--explain* prints under each access how it got its type,
or what was missing:

```
address = v1+8: struct node+8
v1 = load(v2, in struct list) at 1000: struct node [loaded-pointer]
v2: struct list [parameter at 1000, earlier-use]
```

The first line has the facts about the address, and the rest lead back to where
they came from. _v1_ and _v2_ are values, numbered afresh for each access. A line
with *=* gives a value's definition; *phi* is a value that depends on the path
taken. A line without gives what the debug info or a use states of it. The fact
_T_*+8* means 8 bytes into a _T_; _T_*[]* is one of an array, *+4\*i* adds some
multiple of 4, and *+(0|8)* adds one or the other. A long explanation is cut
short. A pack has no explanations. They are about the code alone: in other
views, a sampled data address can overrule it.

The rules that were applied are in brackets:

*variable*, *parameter*, *argument*, *returned*, *stored*, *reloaded*
	The value is in a variable, is a parameter, is passed or returned, is stored
	in a typed pointer, or is read from a variable's stack slot.

*phi-operand*, *array-base*
	It becomes a typed value where paths meet, or when an index is added.

*home-register*
	The function has no location lists, as when it is too large for gcc to track
	its variables. A variable's one register then types a value only if nothing
	else does, and each access through it fits one member exactly.

*payload*, *past-header*
	What follows a header is not more of the same: a _void \*_ points just past
	it, an index starts just past a struct that was cast, or two unlike indexes
	lead past a flexible array.

*table-head*
	In C, a struct may begin another of the unit that ends in a flexible array. A step by the
	size of that array's elements then shows no array of the first, and a longer step than
	the first is in the second.

*earlier-use*, *later-use*, *other-path*
	Every path to the access, or from it, passes that statement; or neither
	holds, and it is ignored.

*stack-variable*, *temporary*, *global*, *imported*, *absolute-base*
	The address is that of a variable: in the frame, static, in another binary,
	or given as a displacement. Or it is in the frame, and a variable points there;
	that overrules a variable in the same slot which has no such part.

*anchor*
	Compilers for arm64 reach several globals, or a frame's arrays, from one address.
	The displacement that follows the index says which is meant.

*jump-table*, *constant-table*
	The load is from an array that the compiler made: a _switch_'s table of jumps, or read-only
	data that has no name and is indexed by just the size of the load. The answer is a scalar of
	that size, as in *int32_t, via jump table of parse*. A constant's sign is not known.

*early-access*
	A value has one stated struct, on another path, and is in no _void \*_. That holds everywhere
	if an access before any branch is past the struct's first member and its first 16 bytes,
	and each access fits one member exactly.

*loaded-pointer*, *void-pointer*, *call-result*, *virtual-base*, *per-cpu*
	The value is loaded from a typed pointer, or from a _void \*_ that another
	fact types. Or it is a call's result, a virtual base, or a CPU's copy.

*union-pointer*, *header*
	Just one of a union's pointers has a type, or has the size by which it is indexed.
	Or the access is just before
	an object, and one inline function of the unit turns such a pointer into
	a header: a struct that ends in a flexible array, or has "header" or "hdr" in
	its name. But for an index, either counts only if the access fits one member exactly.

*derived-node*, *next-chunk*
	An access past the base node of a standard list, map or B-tree is to the
	one node type nearby that fits. An offset from glibc's _malloc_chunk_ leads
	to another.

*bare-node*
	The node of Abseil's B-tree is a class with no members, so an access names just the class.

*extension*
	In C, an index past a struct is into the one struct of the unit that begins with it,
	and has such an array there. A bounded array doesn't count where another such struct ends.

*variant*
	In C, an access past a struct is to the unit's one union of kinds that begin as that struct
	does, as _XEvent_ is for _XAnyEvent_. It counts for each kind that fits.

*callee-result*
	A _void \*_ result that nothing else types has the type that all of its function's
	returns give. That must be small, in the same binary, and no allocator.

*index*, *pointer-difference*, *two-pointers*, *narrow*, *unsettled*
	A pointer plus a number keeps its type, and the difference of two is a
	multiple of their size. A sum of two pointers, a 32-bit result, and a value
	whose facts keep changing have none.

*array-step*, *scalar-array*, *neighbour-member*, *inner-array*
	A step of whole objects shows an array, and so do two scalars, or a
	member that is known to be in the next or an earlier object. A step within
	a struct is through the one array that fits.

*long-step*
	An index that steps over more than four structs of up to 16 bytes shows no array of them,
	unless it is a loop's counter.

*lone-member*, *step-back*
	In the kernel or with BTF, the step may lead to an outer struct.

*null-ignored*, *either-member*, *common-base*, *paths-differ*
	Where paths meet, a pointer that is null or has just tested so is ignored, two members both count, and two
	types keep their common part. Other facts are dropped.

*no-member*, *cut-member*, *stray-index*, *wrong-scalar*, *wide-bytes*, *hidden-cast*
	A fact doesn't fit: the access is outside its members, takes part of one
	and more besides, has an index into no array, has the wrong size or class,
	reads bytes as words, or is misaligned. Bytes may be read as words if a member led to
	them, if the word is misaligned, or through a cursor: a pointer that moves by single bytes,
	and does so twice, or on some path, or has a variable just there.

*outer-type*, *not-storage*, *exact-fit*, *best-scalar*, *shared-part*, *stated-here*
	Of facts that fit, the outer struct wins, or the one that isn't just bytes,
	or the one that has a whole member there.
	Of unrelated structs, a part that all share wins, or else the one that the
	access's own basic block states. An array of bytes is no answer where a struct is known to
	be in it, nor for a word of a free list's item.

Some rules act earlier, and are not shown. A call that doesn't return ends its
path (*no-return*, *agreed-stack*). A call keeps the registers that a small leaf
function leaves alone (*leaf-callee*), and may change a stack slot only if its
address was taken before (*escaped-slot*). In the source before its declaration, a
variable doesn't own its slot (*undeclared*). An unrolled loop may be entered after a part
of a turn (*peeled-turn*). A word from a vector register is one of
the two just loaded (*vector-word*). In the kernel, code that no jump leads to is
ignored where it rejoins (*dormant-code*), and a list head that points to itself
is not one of the items (*empty-list*).

# GO

Go 1.17 and later pass arguments and results in registers, and *prep* follows them, with the
running goroutine. Slices and strings lead into arrays. Four rules are Go's own:

*runtime-type*
	*new*, *make*, *append*, a map's lookup and a *range* over a map give pointers to
	the type whose descriptor the code passes to the runtime.

*type-assertion*
	After an assertion, or in a case of a type switch, an interface holds that type.

*nil-check*
	A nil check reads an object's first byte, and so waits in place of the next access
	to that cache line. It gets that access's member, or else the struct alone.

*unassigned*
	Go places a variable wherever its value is, even before the assignment. So a pointer that
	is older than the variable, as in a cast of an *unsafe.Pointer*, gets its type only if it
	is followed right after the declaration. *--explain* doesn't show this rule.

One copy of the runtime serves all types, so its own accesses name its own: a map's entries
are *struct runtime.bmap.(entries)*, or from Go 1.24 bytes *via* the table's groups. The
collector's scan of an object is *uintptr*, and the hashing of a key is *uint8*. A closure's
context, and the result of a call through an interface or a function value, are typed only
by the variables that get them. A binary that is linked with *-w* or *-s* has no types.

# READING DWARF

*Split DWARF*
	A package of DWARF 4 or 5 is looked for as _FILE_*.dwp*, beside the binary or its debug
	file. Other units need their *.dwo* files where the compiler wrote them. Type units
	(*-fdebug-types-section*) are read from *.dwo* files, but not from a package.

*dwz*
	The common file is found by *.gnu_debugaltlink* or *.debug_sup*, and must match.

*Chroots and containers*
	*prec* also records the path by which it sees each binary itself: under the chroot,
	the source of a bind mount, or a layer of an overlay. *prep* looks there, and under
	the same root for the debug file. A container must still run when *prec* first reads
	the binary. Otherwise use *--symfs*.

*Folded code*
	A linker's *--icf*, gcc's *-fipa-icf* and rustc keep one copy of functions whose code is
	the same. If their variables differ in type, its accesses are *ambiguous*, but for those
	that a global or a callee types. Its name and lines are those of one of the functions.
	Folding shows in the symbol table, or with mold in the line tables. Where the compiler
	drops the other function's symbol too, the answer is that of the function that it kept.

*Dropped code*
	What *--gc-sections* leaves of a function in the DWARF is ignored.

*Templates*
	The arguments that *-gsimple-template-names* omits are put back. Numbers have no suffix.

If debug info is there but some or all of it can't be used, each view that reads it says
why: a file is missing, damaged, too large, or from another build.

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
  See *READING DWARF*. A C++ library without debug info is typed only by what
  its callers declare that they pass. The routines of *std::map* need no declaration.
- A pointer that is unpacked from an integer, as in NaN-boxing, is *unresolved* unless a
  variable or a parameter gets it. So are constants that have no name, but for arrays of scalars.
- A *void \** is *unresolved* if it never gets a typed name, in its function or in that
  one's recorded caller.
- A cast leaves no trace in DWARF unless its result is given to a variable, a
  parameter or a member. An access outside the known type is then
  *unresolved*, but for headers, nodes and variants as above. One within it is charged to the known type.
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
