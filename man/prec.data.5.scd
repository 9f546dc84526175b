prec.data(5)

# NAME

prec.data - the format of prec's recordings, version 2

# DESCRIPTION

A recording is a file header followed by chunks. Nothing is ever rewritten, so a
file and a pipe hold the same bytes. Each chunk can be checked and decoded
without any other.

Fixed-size numbers are little-endian. A _varint_ is an unsigned LEB128 number of
up to 64 bits. _Zigzag_ stores 0, -1, 1, -2... as 0, 1, 2, 3... Arithmetic wraps
at 64 bits. The _hash_ is XXH3, 64 bits, with seed 0.

A later release reads every earlier version. Tables, columns and chunk types may
be added within a version, so a reader passes over those that it doesn't know. A new
value for a column whose values are listed here needs a new version, but a new flag
does not. Version 1 differs only in having no *Lists*.

# FILE HEADER

[[ *Offset*
:[ *Size*
:[ *Contents*
|  0
:  8
:  "PRECDATA"
|  8
:  4
:  version: 2
|  12
:  4
:  the low 32 bits of the hash of bytes 0 to 11

# CHUNKS

[[ *Offset*
:[ *Size*
:[ *Contents*
|  0
:  8
:  marker: f5 70 72 65 63 0d 0a c4
|  8
:  2
:  version, as in the file header
|  10
:  2
:  type
|  12
:  4
:  sequence number, from 0
|  16
:  8
:  the hash of the payload
|  24
:  4
:  the size of the payload
|  28
:  4
:  the low 32 bits of the hash of bytes 0 to 27

The payload follows, with no padding. Type 1 is a batch. Type 2 is the last
batch: it marks a clean end, and its totals are final. The first batch has no
samples. Type 3 is a pack; see *PACKS*. Type 4 is an excerpt of kernel or JIT
code; see *EXCERPTS*.

After a header or a payload that fails its check, a reader searches for the next
marker, from just behind the last one. A gap in the sequence is a missing chunk,
and the totals tell how many samples went with it. A file whose own header is
damaged can be read from its first sound chunk. A chunk of another version, or whose
sequence number goes back, is damage. Nothing after type 2 is read.

# BATCHES

A batch is the tables below, in order, with nothing between them. A table is:

- varint: the number of rows
- varint: the number of columns
- for each column: a varint, its size in bytes, and then that many bytes

A column of size 0, or one that is missing at the end, is all zeros or empty
strings. Any other column begins with a varint whose low two bits give its
encoding. The next four are the number of _planes_, from 0 to 8. The one after
those is set if the column has a list.

A _block_ of a known size is a varint _n_, followed by _n_ bytes. If _n_ is that
size, those are the contents. Otherwise they are one zstd frame that holds the
contents.

## Numbers

After the first varint comes a varint _base_; for encoding 1, a zigzag varint
_step_; and then the planes. A plane is a block with one byte of each row's stored
number, _s_: the first plane has the lowest bytes, and so on.

*0*, offset
	The value is _base_ + _s_.

*1*, delta
	The value is the previous row's + _step_ + _s_, with _s_ in zigzag.
	Before the first row stands _base_.

*2*, keyed
	The value is that of the last row with the same key, or else _base_, + _s_,
	with _s_ in zigzag. A row's key is the number in the table's first column,
	before a *?* takes one off it. That column can't be keyed itself.

## Lists

A column of encoding 1 may list its distinct stored numbers. Before its planes, of
which it has at most two, come a varint _length_, at most the number of rows; a varint,
from 0 to 8; and that many planes of _length_ bytes. Those give the first number of
the list, and then how far each is from the one before. The column's own planes give
each row's place in the list, from 0.

*prec* does this for times. Many clocks move in steps of several nanoseconds, so most
differences never occur.

## Strings

Encoding *3* has a varint size, and then one block of that size: each row's
string, ended by a zero byte. Strings are bytes, and need not be UTF-8.

# TABLES

Columns are listed in order. A reference is the number of a row, from 0, in the
same batch. One marked *?* is stored plus one, and 0 means none.

## totals

Exactly one row, which counts from the start of the recording.

. _samples_before_: those in all earlier batches
. _lost_: records that the kernel dropped, of those that would have been kept
. _throttles_: times that it paused sampling
. _dropped_: samples that a filter left out
. _command_time_: the CPU time of the command, in nanoseconds; 0 but in the last
  batch of a command that a timer sampled throughout
. _sampled_time_: how much of that time the samples stand for

## properties

. _name_ (string)
. _value_ (string)

Any may be missing. *prec* gives every batch *host* and *arch*. The first and the last
also get *kernel*, *processor*, *cpus*, *l2-size* (of one core, in bytes), *started* (as in 2026-01-31T23:59:59Z), *command*
and *recorder*; and *threads*, if several wrote batches, which then overlap in time.
They may have *kernel-code*, the path that the kernel's code was read from, or else
*no-kernel-code*, which says in words why it was not.

*sampler* is *ptrace* if that stood in for *perf_event_open*(2).
*skid* says which instruction a timer reports during a stall: *next*, *stalled*, *inconclusive* or
*unmeasured*. Each site's _blame_ has followed it already. If a probe ran, *skid-evidence* says in
words what that saw.
With *prec --runs*, *series* is the same in all its files, and *run* is the round, from 1. If a
command ended while it was recorded, the last batch has its *wall-time*, *user-time* and
*system-time* in nanoseconds, its *peak-memory* in bytes, and its *exit-status*.
Its *scope* is *time span* if CPUs or running tasks were watched, and *part of the command* if
some of a command's samples were left out on purpose. A copy of a *perf.data* lists in *unread* what was passed over.
*jitdump-fault* tells of the first jitdump that could not all be read.

## events

. _name_ (string): as typed
. _source_: 0 unknown, 1 timer, 2 pebs, 3 ibs, 4 other hardware, 5 software,
  6 tracepoint, 7 breakpoint
. _role_: 0 plain, 1 loads, 2 stores, 3 not about data, as the timer's *other*
. _flags_: 1 user space is left out, 2 the kernel is left out, 4 it has stacks,
  8 a sample is a wait, of _period_ nanoseconds up to its _time_,
  16 callgrind counted it: _source_ is 0, and a sample's _period_ is an exact count
. _frequency_: in hertz, or 0
. _period_: or 0

## binaries

. _path_ (string): as the process saw it, or a name in brackets. For a file in a chroot
  or a container, the next row may repeat this one with the path that the recorder saw.
. _build_id_ (string): in hexadecimal, or empty. For a file that has none:
  "xxh128-" and the canonical XXH3 128-bit hash of the whole file. For anonymous
  memory, whose path is *[jit:*_pid_*]*: its task's _generation_, a dot, and _execs_.
. _kind_: 0 no mapping, 1 file, 2 vDSO, 3 anonymous memory, 4 kernel,
  5 kernel module
. _unread_: 1 if the file could not be opened
. _is_shared_memory_: 1 if the row is no code, but memory that was mapped with MAP_SHARED.
  Its _kind_ is 0, an address in it is an offset, and its _build_id_ is the same in all
  processes that map it. A _path_ in brackets is for memory that has no name.

An address _in a binary_ is as the file was linked. If _unread_, it is an offset
in the file. In the kernel and its modules it counts from the first function.
BPF programs are the module *[bpf]*, and each counts from its own start or from
that of the first.
For kinds 0 and 3, and wherever a site has no mapping, it is the address in
memory.

## functions

. _binary_: reference
. _start_: an address in the binary
. _name_ (string): mangled
. _late_size_: if not 0, the row is a JIT compiler's name for that many bytes,
  which earlier batches had in no known function. An address with two such names has neither
. _is_withdrawn_: 1 if such a row instead takes back the name, from all rows that have it at that _start_

A function with no name is known only by its extent. With _start_ 0 as well, it
stands for all that lies in no known function. *[reused]*, with _start_ 0, is JIT code that was one of several functions.

## locations

. _function_: reference
. _offset_: from the function's start

## frames

. _parent_: reference*?* to an earlier frame: the caller's
. _location_: reference; one byte before the return address, unless the frame was
  interrupted

## tasks

In the order of their first samples. A thread has a new row when it, or its
process, is renamed.

. _pid_: 32 bits; all ones if the kernel no longer knew it
. _tid_
. _generation_: tells apart processes that had the same pid
. _execs_: how many times the process has called exec
. _process_name_ (string)
. _comm_ (string): the thread's name

## mappings

. _binary_: reference
. _start_: in memory
. _size_
. _base_: the address in the binary that _start_ is

## sites

What many samples have in common.

. _stack_: reference*?* to the frame of the nearest caller
. _location_: reference to the sampled address
. _task_: reference
. _mapping_: reference*?* to the code's
. _data_mapping_: reference*?* to the whole image, with its .bss, of the binary
  that the data address is in; or to the mapping of the shared memory that it is in
. _blame_offset_ (zigzag): from the sampled address to the blamed instruction
. _event_: reference
. _mode_: 0 unknown, 1 user, 2 kernel, 3 guest or hypervisor
. _blame_: see below
. _flags_: 1 the stack is cut short of the thread's first function; for the rest, see below
. _caller_: reference*?* to the location of the last byte of the call that the function was to
  return to. Only samples of an access to memory have one, and none whose stack was unwound

A mispredicted branch's penalty lands on what runs next. So where a tick is blamed on
an access to memory, flag 2 says that it may be the first instruction to run after a
conditional branch, an indirect jump or a call, not counting jumps and no-ops. Otherwise
flag 4 says that it may be among the first six, with no load before it, or that it heads a
loop. Flag 8 marks the slot of a push, a pop or a call, and flag 32 an instruction that writes what it reads. prec 0.1 sets none of these, nor
does a recording without data addresses.

Among callgrind's counts, flag 8 also marks the write of *push 8(%rax)*. Flag 16 is for code
that callgrind skipped, such as a PLT stub, and charged to the call of it.

_blame_ 1 to 5 names an instruction; the others name none.

[[ *blame*
:[ *Meaning*
|  0
:  the event has skid of unknown length
|  1
:  the sampled instruction: the event is exact, or is a timer whose *skid* is *stalled*
|  2
:  the sampled instruction, about to be retried after a fault
|  3
:  the sampled instruction, a string operation stopped part-way
|  4
:  the instruction that ran before it
|  5
:  the compare before the branch that ran before it
|  6
:  the return of a function that was just called
|  7
:  none in particular, but no access to memory
|  8
:  ambiguous: one of several, of which some may wait for memory
|  9
:  the code could not be decoded

## samples

Grouped by CPU, and within that in order of time.

. _site_: reference
. _cpu_: 65536 if unknown
. _time_: in nanoseconds; from *prec*, on the monotonic clock
. _period_: how many events it stands for; nanoseconds for a timer or a wait
. _address_: of the data, in memory; 0 if unknown
. _weight_: the access's latency in cycles, or 0
. _data_source_: as *perf_event_open*(2) defines it, or 0
. _stand_in_: or 0

A load that overwrites its own base or index may leave no _address_. Its _stand_in_ is
then a number that varies as the address does. It tells how much memory the load ranges
over, and never what was accessed. If its top two bits are 01, the low 36 are the load's
index times its scale plus its displacement, and the others are fixed for the instruction;
it varies too little if the lost base varied too. Any other is the address of the next
link in a chain, which the same load is about to follow.

# PACKS

*prep --pack* adds, before the last batch, what the views need to know about each
binary. A pack is a list of tables like a batch, and stands alone; a large binary
has several. Tables that begin with an address are sorted by it. _Text_ is a
reference to the table *texts*.

*binaries*
	_name_ (string): the base name, or the path if there is no build-id;
	_build_id_ (string); _flags_: 1 the file was found, 2 it had debug info,
	4 this pack has its *ties*, 8 it starts threads or processes, or updates a
	struct atomically; _packer_ (string): the version of *prep*, or empty for 0.1.
	The first row is the pack's subject. The others only described types.

*texts*
	_text_ (string).

*types*
	_name_, _alias_, _declared_in_ (strings); _kind_: 0 opaque, 1 integer,
	2 floating-point, 3 pointer, 4 array, 5 struct, 6 union, 7 function;
	_is_byte_; _origin_: reference to a binary; _element_: reference*?* to an
	earlier type; _member_count_; _declared_alignment_; _size_; _count_: of
	elements, 0 if flexible; _identity_: equal for the same type; _bases_
	(string): the list of base classes, as in C++; _hides_casts_: 1 if it is from BTF;
	_source_: 0 its declaration has only members, 1 it has more, 2 it is not C.

*members*
	Those of each type in turn. _name_, _type_name_ (strings); _type_:
	reference to an earlier type than their own; _offset_; _size_; _bit_size_;
	_bit_offset_; _is_base_; _declared_alignment_; _declaration_ (string): in C, if
	the name doesn't simply follow the type's, and else empty.

*functions*
	Names that the recorder lacked. _recorded_: the address as the batches
	have it; _unread_; _address_: the same as linked; _start_; _name_ (string);
	_is_shared_: 1 if functions were folded there, and this name replaces the recorder's.

*instructions*
	_address_; _length_; _flags_: 1 the first of its function, 2 a jump's
	target, 4 a call, 8 it accesses memory, 16 it could not be decoded;
	_target_ (zigzag): from its
	address, or -2^31 for none; _text_ (string), with a byte 1 for the target;
	_intel_text_ (string): the same in Intel syntax, or empty.

*accesses*
	_address_; _operand_: 1 the load, which stands for the others unless they
	have rows, 2 the store, 3 either; _outcome_: 0 unresolved, 1 typed,
	2 ambiguous, 3 stack, 4 generated, 5 not memory, 6 no code;
	_value_class_: 0 any, 1 integer, 2 floating-point; _size_; _bits_: a mask
	of those that matter, or 0; _type_: reference*?*; _offset_ in it; _stride_:
	of an index into an array inside it; _alternative_: how much further on
	the access may be instead; _via_: text*?*; _stores_: 1 if it writes;
	_visit_: a number that a function's accesses to one object share, or 0;
	_motion_: how a loop gets to the next object: 0 unknown, 1 by a constant
	step, 2 by what it read from the last.

*calls*
	Inlined calls. _parent_: reference*?* to an earlier call; _name_: text;
	_file_: text*?*, and _line_, of the call.

*lines*
	_address_; _file_: text*?*; _line_; _source_: text*?*; _call_: reference*?*
	to the innermost call that was inlined there.

*globals*
	_start_; _type_: reference; _name_ (string).

*ties*
	Bytes of a struct whose members must keep their order. _identity_: of the
	struct, which need not be in *types*; _start_; _end_; _bond_: 1 padding may
	be put between them, 2 it may not. A pack made by version 0.1 ends before this table.

*candidates*
	Accesses that an ambiguous tick may have waited for. _sampled_: the tick's
	address; _distance_ (zigzag): from there to the access. Older packs end before
	this table.

*called_accesses*
	Answers that hold only for samples with one caller. The columns of *accesses*, where
	_operand_ stands for no other; then _calling_binary_: reference*?*; _call_: the address of
	the call's last byte; _routine_: text*?*, the symbol that was called. *accesses* has these
	three too, unused. Both end in _wraps_at_: the size of a struct, if the access runs from its end
	into the next one; else 0. Older packs end before this table.

# EXCERPTS

An excerpt holds functions of the running kernel, of one module, or of one process's JIT
compiler, as they were in memory. It is a list of tables like a batch, and comes before the
first batch that names them. Addresses are those in memory, since the code has been
relocated. Excerpts with the same subject add up, and may repeat each other.

*subjects*
	One row. _path_, _build_id_ (strings): as in a batch's *binaries*;
	_origin_: the address in memory that is 0 in that binary; _born_: when its jitdump was
	made, in nanoseconds since 1970, or 0.

*pieces*
	Functions. _start_; _size_.

*bytes*
	_value_. Those of each piece in turn, with none left over.

*symbols*
	The pieces, what their code refers to, and all that share a name with one of
	those up to its first dot. _start_; _size_: up to the next symbol; _name_
	(string); _binding_: as in ELF; _is_variable_. A per-CPU variable's _start_
	is what the code uses with %gs.

*marks*
	What the kernel's tables say about the pieces. _address_; _distance_
	(zigzag): to its target; _kind_: 0 a no-op or a jump to the target, as a
	static key is set; 1 a trap after which the code goes on; 2 an instruction
	that goes on at the target if it faults.

*lines*
	For JIT code, rows that cover each piece. _start_; _size_; _line_: 0 if unknown; _file_
	(string). Older excerpts end before this table.

# LIMITS

A reader refuses a chunk that passes these, and goes on to the next.

[[ Payload
:] 64 MiB
|  Samples in a batch
:  131,072
|  Rows in any other table
:  524,288
|  Bytes in an excerpt
:  16 MiB
|  Events
:  256
|  One column of strings
:  16 MiB
|  Frames in a stack
:  1,500

Flags fit in 8 bits; ids of tasks, counts of execs and zigzag columns in 32. A key is
at most 524,288. In a pack, _bit_size_ is at most 128, _bit_offset_ at most 7, and an
access's _size_ under 65,536.

A payload may unpack to 4 MiB, plus 1,000 times its own size. Strings count in
full, and each row but a sample counts as 32 bytes. A writer that would pass this
appends tables with no rows and no columns.

*prec* cuts names at 8,191 bytes, and stacks at 1,500 frames.

# SEE ALSO

*prec*(1), *prep*(1)
