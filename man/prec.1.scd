prec(1)

# NAME

prec - record samples of running programs

# SYNOPSIS

*prec* [_options_] [*--*] [_command_ [_argument_...]]

*prec* [_options_] *--runs* _n_ [*--*] _base-command_... *--versus* _new-command_...

# DESCRIPTION

*prec* samples a command, running processes or whole CPUs through
*perf_event_open*(2), and writes the samples to a compressed file that *prep*(1)
reports. Every sample has its CPU, time, process, thread and function. Function
names are in the file, so tables need no binaries later.

The file is flushed at least once a second, and each piece stands alone. If
*prec* is killed, all but the last two seconds can still be reported.

# TARGETS

With none of these options, _command_ is sampled, with all its threads and
children, until it exits. With one of them, _command_ only sets the duration.
With no command, the recording runs until Ctrl-C, or until the targets exit.

The kernel stops reporting on a process that runs a setuid or setgid program, and
on all that it starts. Use *-a* for those.

*-a*, *--all-cpus*
	Everything on every CPU.

*-C*, *--cpu* _cpus_
	Everything on these CPUs, such as *0,2-3*. With *-p* or *-t*: those
	targets, while they run there.

*-p*, *--pid* _pids_
	These processes: all their threads, and all that those go on to start.

*-t*, *--tid* _tids_
	These threads alone.

*-u*, *--uid* _user_
	*-a*, with the filter *uid ==* _user_. With *-C*, *-p* or *-t*, only the filter.

*-G*, *--cgroup* _path_
	The same for a cgroup, and those below it.

*-i*, *--no-inherit*
	Leave out the threads and children that _command_ or *-p* go on to start.

*--runs* _n_
	Run _command_ _n_ times, up to 999; see *RUNS*.

# SAMPLING

*-e*, *--event* _events_
	What to sample; see *EVENTS*. May be repeated. The default is *cycles:P*
	where the CPU has precise cycles that work, and *cpu-clock* elsewhere. With
	stacks it is always *cpu-clock*; see *STACKS*.

*-F*, *--freq* _hz_
	Samples a second, or *max*. The default is 3999 (599 by *ptrace*), which keeps out of step
	with periodic work. A rate above *kernel.perf_event_max_sample_rate*, or
	above 100,000 for a timer, is lowered with a note.

*-c*, *--count* _period_
	One sample every _period_ events. Tracepoints and breakpoints default
	to 1.

*--memory-source* *timer*|*pebs*|*ibs*|*auto*
	Where *mem-loads* and *mem-stores* come from; see *MEMORY EVENTS*. Without
	*-e*, it selects those two events. The default, *auto*, takes the best that
	works. Any other is an error if the machine lacks it or it won't open.

*--all-user*, *--all-kernel*
	As if every event had the modifier *u*, or *k*.

*-d*, *--data*
	Record data addresses. Memory events, page faults and breakpoints always
	do. With *ibs_op//*, it adds levels and latencies too.

*-g*, *--stacks*
	Record whole call stacks; see *STACKS*.

*--call-graph* *fp*|*dwarf*[*,*_bytes_]
	*dwarf* is *-g*, with a window of _bytes_ (at most 65528).
	*fp* has the kernel follow frame pointers: cheaper, but whole only
	where the code keeps them.

*--off-cpu*
	Also record the time that threads spend blocked or preempted; see
	*OFF-CPU TIME*.

*--filter* _expression_
	Keep only the samples that match; see *FILTERS*.

*--no-bpf*
	Load no BPF program: filter in *prec*, and give each thread its own
	timer; see *SHORT PROCESSES*.

*--sampler* *auto*|*perf*|*ptrace*
	The default, *auto*, uses *perf_event_open*(2), or *ptrace*(2) where that is
	refused; see *WITHOUT PRIVILEGES*.

*-D*, *--delay* _ms_
	Wait this long before sampling; with *-1*, until *--control* says so.

*--control* *fifo:*_orders_[*,*_acks_] | *fd:*_orders_[*,*_acks_]
	Take orders from a FIFO, or an open descriptor; see *PARTS OF A RUN*.

*-m*, *--mmap-pages* _size_
	Each CPU's buffer, in pages or with a unit (*512K*, *4MB*), rounded up to
	a power of two. By default it holds a quarter of a second of samples,
	within 512 KiB to 32 MiB and what the user may lock. If writing falls behind,
	up to 512 MiB more wait in *prec*. Samples that don't fit are counted as lost;
	see *LOST SAMPLES*. With *-g*, the thread that empties the buffers runs at
	nice -20 if it may, unless *prec* was started with another value than 0.

*--threads* _n_
	Resolve and compress on _n_ threads, up to 32, each for its share of the
	CPUs. By default there is one for every 200,000 samples a second, or
	40,000 with stacks, and at most one for four CPUs. *--off-cpu* has one.

*--vmlinux* _file_
	Read the kernel's code from _file_, and not from */proc/kcore*; see
	*THE KERNEL*. It is an error if _file_ has another build-id.

*--no-kernel-code*
	Neither read the kernel's code nor store it. Kernel functions keep their
	names.

# OUTPUT

*-o*, *--output* _file_
	The default is *prec.data*. *-* is standard output; the command's own
	output then goes to standard error. A FIFO or a device is written to.

	A file gets mode 0600, and under *sudo* belongs to the user who called
	*sudo*. An existing one becomes _file_*.old* once the events are open
	and the command has started, so a failed attempt costs no recording. A
	symbolic link is followed, unless another user made it.

	If another *prec* is recording to _file_, as under *mpirun* or *make -j*,
	this one records to _file_*.*_pid_, and says so. *prep* merges the files
	that it is given. A later run gives such a _file_ a number too, and not *.old*.

	A recording holds the host's name and *prec*'s *whole command line*, with
	any secrets in the command's arguments.

*--max-size* _size_
	End the recording when it is about that large, as in *100M*. It may pass that
	by the last tenth of a second. With *--switch-output*, all files count.

*--switch-output*[*=*_when_]
	Start a new file at SIGUSR2, and also at a size or after a time if one is
	given: *100M*, *30s*, *5m*, *1G,1h*. See *PARTS OF A RUN*.

*--switch-max-files* _n_
	Keep only the last _n_ of the files that this *prec* has finished.

*--live*
	For *prep --top*: write to standard output, flush five times a second, and
	watch all CPUs if there is no other target.

*-q*, *--quiet*
	Print errors only: no notes, status line or summary.

*-v*, *--verbose*
	Print how each event was opened.

*--list*
	List the events that this user can sample here.

*--check*
	Say what this machine and user allow, and how to get the rest; and measure
	the timer's skid. Exits 125 if nothing can be recorded.

*-h*, *--help*, *--version*
	Print the options, or the version.

# RUNS

When a command ends, *prec* gives its wall time, its CPU time and its peak memory, and
stores them. The last two take in the children that it waited for, and the memory is
that of the largest process.

One run can't show whether a change is more than noise. So

	prec --runs 20 ./old input --versus ./new input++
prep --diff prec.runs/base prec.runs/new --fail-on-slowdown 3

runs the two commands in turn, in the order base, new, new, base, and so on. Each run has a
file of its own, such as _prec.runs/base/001.data_. *-o* names another folder. Without
*--versus*, the files lie in the folder itself. Those of an earlier series get *.old*
added, once the first command has started.

Every run gets the same standard input: a file is rewound, and a pipe is replaced by
_/dev/null_. A run that fails ends the series, and *prec* exits with its status.

# PARTS OF A RUN

To leave out a benchmark's warm-up, have it write *enable* and *disable*, a line each:

	mkfifo orders acks++
prec -D -1 --control fifo:orders,acks ./benchmark

Once an order has taken effect, *prec* answers as *perf* does, with *ack*, a newline and a
zero byte. *ping* only gets the answer. *stop* ends the recording. Orders apply to all events.

After *stop* or *--max-size*, a command that was sampled runs to its end. One that only set the
duration gets SIGTERM.

With *--switch-output*, _file_ is the one being written. When it is finished, the last one too,
it becomes _file_*.*_time_, as in _prec.data.2026013123595900_. Each is a whole
recording, and no sample falls between two. *prep* merges those that it is given.

# EVENTS

Events are separated by commas. Case and spaces don't matter, except in the
modifiers *p*, *P* and *S*. An event's column is named as it was typed. There
may be up to 64.

_name_
	A software, hardware or cache event such as *cpu-clock*, *page-faults*,
	*cycles* or *LLC-load-misses*, or an alias that a PMU lists in sysfs. On
	a hybrid CPU it is opened on each kind of core, and has one column.

*mem-loads*, *mem-stores*
	Memory accesses, from the best source here; see *MEMORY EVENTS*.

_pmu_*/*_alias_*,*_term_*=*_value_*/*
	An event of one PMU, by its sysfs terms. A term replaces the alias's
	value for it. Any event takes the terms *name*, *period* and *freq*,
	which override *-c* and *-F*: *cpu-clock/freq=99,name=slow/*.

*r*_NNN_
	A raw code, in hexadecimal.

*mem:*_address_[*/*_length_][*:rwx*]
	A breakpoint. The default is *rw*, on 4 bytes. x86 has four, and none
	for *r* alone.

_system_*:*_tracepoint_
	A tracepoint, such as *sched:sched_switch*. Needs tracefs mounted.

*{*_a_*,*_b_*}* or *<*_a_*,*_b_*>*
	A group, which the kernel schedules all together or not at all. Each
	member takes its own samples.

Modifiers follow a colon, or a closing slash. Those of a group apply to each
member, and join its name only if another event has the same one, as in
*{cycles}:u,{cycles}:k*.

*u*, *k*
	Only user space; only the kernel.

*p*, *pp*, *ppp*, *P*
	That level of precision; the highest that opens. Ignored where it has no
	meaning.

*S*
	Only the group's first member samples. The others are read at each
	sample, and charged what they counted since the last. Before Linux 6.12
	this does not follow new threads or children.

Under some hypervisors, a PMU opens but never interrupts. So before it uses a core
PMU or IBS, *prec* takes a sample of itself, and gives up after 10 ms of CPU time.
The default event and the memory events then use the timer. Any other hardware
event is opened as asked, with a note that it will get no samples.

# MEMORY EVENTS

*mem-loads* and *mem-stores* use the first of these sources that works, unless
*--memory-source* names one. If a hardware source exists but is passed over, a note
says why. Reports name the source.

*pebs*
	Intel with PEBS, hybrid CPUs included. An event's percentage is a share of its
	sampled accesses. Loads count from 30 cycles of latency;
	*mem-loads/ldlat=*_N_*/* changes that.

*ibs*
	AMD with IBS. Every operation is as likely to be sampled, hit or miss, and *-c*
	counts operations. Those that access no memory are dropped. An event's percentage
	is a share of its sampled accesses. It needs Linux
	6.1, or an older kernel whose samples prove to tell loads from stores.
	*ibs_op//* works without that, but has no data addresses then.

*timer*
	Any x86-64 or arm64 machine, VMs included. A percentage is a share of the time
	spent waiting on accesses, and a third event, *other*, has the rest of
	the busy time. See *prec-types*(7).

*The pebs and ibs sources have not yet run on hardware.* They are tested against
sysfs trees and a stand-in for *perf_event_open* that enforces the kernel's
rules.

With *ibs* and *timer*, both events share one counter, so they must have the
same rate and the same *u* or *k*. An event that names its PMU, such as
*cpu_core/mem-loads,ldlat=30/P*, never falls back.

## The timer's skid

While a load stalls, a CPU may report that load to a tick, or the next instruction. AMD Zen 3
and Zen 5 are known to report the next. On any other kind of CPU, *prec* finds out before it
records memory events or data addresses with a timer. It takes up to about 100 ticks of a loop with one
stalling load, by the sampler that it is about to use, in about 30 ms of CPU time.
A busy machine only makes that take longer. The answer
goes into the recording, and nowhere else. *prec --check* runs this probe on every CPU.

[[ *75% or more of the ticks are*
:[ *Then*
|  just after the load
:  *prec* steps back from each tick
|  on the load
:  it blames the sampled instruction
|  on neither, as under an emulator
:  the probe is inconclusive

After an inconclusive probe, all ticks go to *other*, no member is named from a timer, and both
tools say why. Functions, stacks, page faults and precise events are unaffected. On a hybrid
CPU, each kind of core that has a PMU is probed, and they must agree.

A plain *cpu-clock* recording is not probed, and a *perf.data* can't be. If its CPU is not a known
one, the next instruction is assumed on x86-64, and *prep --data-type* says so. On other
architectures, its ticks name no member.

*The probe has run only on Zen 5 and under QEMU.* Blaming the sampled instruction, and hybrid
CPUs, are tested against stand-ins.

## Time and misses from pebs and ibs

These sources measure what the timer estimates: where each access found its data, and
how long that took. But they don't see the rest of the run, nor how far accesses
overlap. So in *prep*, *Time* and *Miss* are shares of *the sampled accesses' total
latency*, each sample counting for its period times its cycles. They rank members well, and
overstate what a fix would gain. For shares of the run, use *--memory-source timer*.

With *pebs* the total leaves out loads that are quicker than *ldlat*. It leaves out
stores too, unless they are the only event: the CPU counts all stores but an unknown
fraction of the loads, so the two can't be added. With *ibs* it has all loads and stores.
A _perf.data_ is read the same way, but *perf mem record* has IBS count cycles, which
favours the operations that follow a stall; *ibs_op/cnt_ctl=1/* does not.

[[ *A sample that reports*
:[ *Is*
|  a hit in L0, L1 or L2
:  no miss, whatever its latency
|  a miss in L2, the L2 miss buffer, or any level beyond
:  a miss
|  a line from another core (HITM, forwarded, peer, remote), or a miss in the last TLB
:  a miss, at any level
|  the fill buffer (LFB, MAB), or only a miss in L1
:  a miss, unless it has a latency of at most 32 cycles
|  no level
:  with *ibs*, a miss; with *pebs*, one if it took over 32 cycles

Where the CPU gives no latency, as for IBS's hits in L1 and for most stores, the level
stands for 4 cycles (L1), 14 (L2), 50 (L3) or 200 (RAM), and a page walk for 30 more.
Arm's SPE writes AUX data, which *prep* does not read.

# STACKS

With *-g*, the kernel copies the top of the user stack with each sample, and
*prec* unwinds it at once, by *.eh_frame* or *.debug_frame*. Only the chain of
return addresses is stored: *no stack contents reach the file*. Signal frames,
the vDSO and PLT stubs are followed, and kernel frames are joined to user frames.

Where a file has no table, as for assembly and musl, *prec* follows the code to its return, or from
its entry. It believes the result only if the return address lies behind a call. If that
fails, it tries the frame pointer, and counts the stack as cut. For a JIT compiler's
code, see *JIT COMPILERS*. A fiber's first function is a root.

The window is 65,528 bytes, the most that the kernel allows. It is smaller, down to 16,384,
where the buffers could not take that: above 16,000 samples a second, for events with no set
rate, on more than 16 CPUs, or for a user who may lock little memory. Beyond the window, and from a
handler on a *sigaltstack*, the stack goes on by frame pointers while its functions keep them,
up to 127 frames. That is also how Go is followed from the scheduler's stack and from C to
the goroutine. Under a call from C back into Go, the C functions need frame pointers too; without
them the stack has only its Go functions, and counts as cut.

With *--call-graph fp*, only the top 512 bytes are unwound, which finds the callers of leaves,
prologues and epilogues. Further out, the tables tell whether each function keeps a frame pointer.
If one doesn't, a caller may be missing: the frames are kept, and the stack counts as cut. One that
reaches *main* or a thread's *start_thread* is whole. Precise samples have no such copy.

32-bit x86 programs are unwound by their tables, but not through signal handlers.

The kernel's copy ends at a page that a large frame has never used. *prec* then reads that part of
the stack, which maps it, so only the samples of the next moments are cut.

A stack that is deeper than 1,500 frames, or can't be followed to its root, is marked as
*cut*. *prep* shows
*[cut]* at the root. The summary counts those, and if they are over 5%, gives the commonest cause
and its remedy.

With a precise event, such as *cycles:pp* or memory events from *pebs* or *ibs*, the
hardware notes the instruction, and the stack is read later, at an interrupt. The
sample keeps its instruction, and gets the callers of its function's innermost
call on that stack. If the function has returned by then, the stack is cut, with
*--call-graph fp* too. If it has been called again, they are the new call's.

With *pebs*, the stack is unwound from the registers of that instruction. Unless the
interrupt finds the same frame, the first return address must follow a direct call to
the function. After an indirect call, the callers are kept but the stack is marked as
cut. *prep* holds a _perf.data_'s precise samples to the same rule.

# LOST SAMPLES

A sample is lost if it would have been recorded, but the buffer was full or the
kernel dropped it. Recent kernels also count the ticks that a timer missed, whatever
ran. If only some ticks are kept, as for a command, with a filter, or with *u* or
*k*, those count only if a command's samples cover under 85% of its CPU time,
and only up to that shortfall. When *prec* itself filters, all that a full buffer dropped counts.

# OFF-CPU TIME

*--off-cpu* adds two events, whose periods are nanoseconds:

*off-cpu*
	From when a thread blocks until it runs again.

*preempted*
	From when a thread that could go on loses its CPU until it has one again.

A wait is charged to the place in user space where it began: the system call, or
the instruction that faulted. With *-g* it has that place's whole stack. Kernel
threads are left out. To see where the time goes:

	prec -g --off-cpu ./server++
prep --children --group-sort-idx 1

A wait is counted each second while it lasts, unless a filter tests *period*. One
that outlives the recording is in it. So is one that began earlier, from the
recording's start. Its place is then read from */proc*, which needs the right to
trace the thread, and its stack may be cut at a function that has a frame pointer.

A user who may not sample the kernel gets the same totals. But places then come
from */proc* alone, so waits of under about 50 ms are at *[unknown]*.

Each context switch takes a sample, and with *-g* a copy of the stack. That can
make a switch several times as slow; *--call-graph fp* costs less.
*--off-cpu* needs no BPF. It can't go with *-C*.

# FILTERS

	prec -a --filter 'comm == nginx && (user || cpu < 4)' sleep 5

An expression joins up to 64 terms with *&&*, *||*, *!* and parentheses. Terms
are compared by *==*, *!=*, *<*, *<=*, *>* and *>=*, and names by the first two.
A comma means *&&*, and *=* and *~* mean *==*.

*pid*, *tid*, *cpu*, *ip*, *addr*, *period*
	Numbers, decimal or with *0x*. *ip* and *addr* are the code and data
	addresses as the process has them; *addr* is 0 where there is none.

*uid*
	The real user, by number or name. The tarball's *prec* knows only the names
	in */etc/passwd*.

*comm*
	The thread's name, which may be in quotes, and may end in *\**.

*cgroup*
	A path in the version 2 hierarchy, such as */system.slice*. It takes in
	the cgroups below it.

*kernel*, *user*
	Where the sample was taken. These stand alone.

As in *perf*, a filter applies to the *-e* before it. If there is none, it applies
to all events; if there is only one, to *--off-cpu* too. All the filters of an
event must match. Where *mem-loads* and *mem-stores* share a counter, they must have
the same filters. The number of samples dropped is recorded.

For a tracepoint, the expression goes to the kernel's own filter, which knows its
fields: *-e sched:sched_switch --filter 'prev_comm ~ "kworker\*"'*. If that
refuses it, it is read as above. So is a *comm* that is long or ends in *\**, unless
the tracepoint has a field of that name.

Other filters run in the kernel as a BPF program, before the sample takes buffer
space. That needs root, or CAP_BPF and CAP_PERFMON, and the kernel's BTF. Without
them *prec* filters by itself, and says so. It also does for waits, for groups
with *S*, and for a timer's *addr*. It then reads *uid* from */proc*, up to 50 ms
late; a process that has gone by then is taken to have its parent's, or failing
that *prec*'s, and a note counts those.

# SHORT PROCESSES

A thread's timer starts afresh in each new thread, so one that lives for less than
a period gets no sample. Where BPF can be loaded, *prec* therefore runs a command's
timers on whole CPUs, and has the kernel drop every sample that is not of the
command or of something that it started. The timers then interrupt other programs
too, as with *-a*. Up to 65,536 threads may exist at once.

The kernel runs no such program while it is itself busy with a BPF map or tracing
program, and drops those samples. To profile that work, use *--no-bpf* or *-a*.

Without BPF, or if a timer is in a group with another kind of event, *prec* says
how much of the command's CPU time the samples cover. *prep* repeats that if it
is under 85%.

# SYMBOLS

Each binary is opened when it is mapped, through the process's own view of the
file system, and is used only if its build-id or inode is the mapped one. So
names stay right when a binary is deleted, rebuilt or replaced, runs from a
memfd, or is in another mount namespace. A library that is overwritten in place
gives no more names. A file with no build-id is known by a hash of its contents, up
to 1 GiB; if it is rewritten within 10 ms of being mapped, its new names may be used.
A binary that has exited and been deleted before *prec* next looks has no names. It looks every
few milliseconds while programs are starting, and twenty times a second once none has for a second.

The file stays open for up to 20 seconds after its last process ends, and its file
system can't be unmounted meanwhile. On a mount that *prec* did not see when it
started, other than a container's root, a binary with a build-id is copied into memory
instead: up to 64 MiB each, and 256 MiB in all.

Names come from the symbol table, a separate debug file, or MiniDebugInfo. PLT
stubs are called _name_*@plt*. Functions with no name are told apart by their
*.eh_frame* ranges, and *prep* names them if a debug file turns up.

A program that moves its own code to anonymous memory, to get huge pages, keeps its names.

# JIT COMPILERS

Code that is anonymous, or in a memfd or a shared file, belongs to *[jit:*_pid_*]*. Its names go into
the recording, even those that are written as the process exits. They come from:

*/tmp/perf-*_pid_*.map*
	Lines of a start and a size in hexadecimal, and a name. It may be rewritten from the start. It is
	ignored if it is older than the process, or belongs to a user other than the process's or root.

a jitdump, *jit-*_pid_*.dump*
	It is found when the process maps it, and needs no *perf inject*. The sampled functions' code and
	source lines are stored. Reading goes on behind a damaged record. *prep* warns if that cost a
	function, or if the compiler had not written out its buffer when the recording ended.

An address has the name that it had at the time. Where that can't be told, it is *[reused]*: around
the time when a line of a map replaces another, and for all of a function if a record comes late
and shows that some of its samples were of its successor. An address that had several functions has
no annotation, and a line only if they agree.

A child of a fork gets the names that its parent had then. If both at once compile the same bytes
at the same address, and the child never logs them, they may have the parent's name.

A frame is unwound by the jitdump's table. Failing that, *prec* follows the code to its return,
reading it from the jitdump or the process's memory; or else takes the frame pointer.
Java's call stubs and its interpreter's entry and exit have no frames, but keep their callers.

[[ *Runtime*
:[ *Flags*
|  Node
:  *--perf-prof*; with *--interpreted-frames-native-stack*, interpreted functions have names too. If it outlives the recording or is killed, *--perf-basic-prof*, which has no buffer, but gives no lines
|  Java
:  *-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer*. If it outlives the recording, run *jcmd* _pid_ *Compiler.perfmap* before that ends. Either names only the code that is there at that moment
|  Python 3.12 and later
:  *-X perf*, or from 3.13 *-X perf\_jit*, for its functions' names. Neither needs frame pointers. Only the first has no buffer, which *os.\_exit*() would lose, as in *multiprocessing*

V8 logs the wrong file for code that it inlines from another script. So a line of optimised code is
given only if unoptimised code shows which file it is in.

If over a tenth of the samples are in JIT code that has no names, *prep* gives the flag.

# THE KERNEL

Functions of the kernel, of modules and of BPF programs are named from
*/proc/kallsyms* and from the kernel's own reports, also when they are loaded
during the recording. A module or an unwatched process's program that stays for
under half a second may get no name.

The timer source, *prep --annotate* and *prep --data-type* need the kernel's
code as well. *prec --check* says which of these is used:

*/proc/kcore*
	For root, unless the kernel is locked down. It has the code that really
	runs, that of modules too. Each sampled function is copied into the
	recording once, so *prep* needs no privilege.

a *vmlinux*
	With the running kernel's build-id and its symbols: from *--vmlinux*,
	or else, when */proc/kcore* can't be read, under */usr/lib/debug*,
	*/boot* or */lib/modules/*_release_*/build*. It has no modules. Samples
	at places that the kernel rewrites at boot are ambiguous. The recording
	holds only the file's path.

With neither, and in BPF programs, the timer's kernel samples go to *other*.

A timer can't interrupt code that runs with interrupts off. Its tick comes when
they are turned on again, and goes to *other* too.

A recording with kernel samples shows where the kernel lies in memory, which
KASLR hides from other users. Keep its mode 0600, or reboot before sharing it.

# PRIVILEGES

What an ordinary user may do depends on *kernel.perf_event_paranoid*:

[[ *Level*
:[ *Allowed*
|  3, 4
:  nothing but *ptrace* (the default on Debian and Ubuntu)
|  2
:  the user's own processes, user space only
|  1
:  also their time in the kernel
|  0
:  also *-a* and *-C*

At level 2, *prec* records user space without being asked to, and says so. A
container's seccomp profile usually refuses *perf_event_open*, whatever the level.

# WITHOUT PRIVILEGES

Where *perf_event_open* is refused, *prec* _command_ samples by *ptrace*(2), and says so.
That gives *cpu-clock*, *mem-loads* and *mem-stores* in user space, for the command's threads
and children, with stacks, addresses and filters. The default rate is 599 Hz, and the
highest 10,000. All else is refused before the command runs: *-a*, *-C*, *-p*, *-t*, *--off-cpu*,
the kernel, and other events. It needs _/proc_, and *kernel.yama.ptrace_scope* at most 1.

The command's parent is a second process, *prec-sampler*, which also adopts its orphans. At each
tick it attaches to every thread that is running, stops it, reads its registers and its stack,
and detaches. The tick falls at a random moment of each period, so that no loop can keep step
with it. A stop lands where a timer's tick would. A sample stands for the CPU time
that its thread has used since the last, so on a busy machine some count for several periods.
A thread that makes many system calls is stopped only from its own CPU, as
the code behind them would otherwise never be seen; so those threads take turns.
Time in system calls and page faults is left out. Threads that live or run for
under a period at a time get too little; if the samples cover under 85% of the
command's time, both tools say so. After a burst of thousands of new threads, samples are few
and heavy for about a tenth of a second.

The command should not notice, but see *PORTABILITY* for arm64:

- A call that a stop would fail with *EINTR*, such as *epoll_wait*, is restarted. A blocking
  read or write that it would cut short is finished.
- An exec that a stop would rob of its setuid bit is made again.
- If *prec* is killed or stopped, the command goes on.
- A thread can have only one tracer. So *prec* leaves alone the children of a program that
  imports *ptrace*, such as *gdb*, and a program with LeakSanitizer in its first 50 ms, and while it
  has several threads or is checking. It can't sample 32-bit, setuid or undumpable programs either. A note
  gives the CPU time of all those.

A stop lasts some tens of microseconds, or until the thread has a CPU, or for as long as a read or
write that is being finished blocks. These effects can't be hidden:

- A signal that is sent to a process during a stop of its main thread goes to another thread,
  unless those block it, and can end that one's wait with *EINTR*. So can an ignored signal.
- A debugger from outside, or one that is linked statically, fails to attach during a stop.
  On an overloaded machine, about one leak check in some thousands does too.
- *splice*(2) can return early. So can *writev*, *sendmsg* and *recvmsg* under the program's own
  seccomp filter. A connection's reset can show as its end, if it cuts a transfer short.
- A setuid program that the user can't read may lose its privileges, if a stop falls on its exec.
- A stopped process group whose parent exits gets no SIGHUP while the recording lasts.
- If *prec-sampler* itself is killed while it finishes a read or write, that call returns
  too small a count.

# PORTABILITY

*prec* and *prep* build for x86-64 and arm64. *On arm64 they have run only under
QEMU, never on Arm hardware.* So its hardware counters are untried, and so is where a real
CPU's ticks land, on which the members of *mem-loads* and *mem-stores* rest. SPE is not used.

On arm64:

- The kernel's code is not read, so its samples have functions and stacks, but no
  instructions or types, and count as *other*. Its stacks lack the caller of a function that has
  no frame.
- Samples have no flags, so more of them are ambiguous where two paths meet, and a wait in a
  page fault is not charged to its access.
- An SVE access names its struct but no member, as the vector's length is not known. Annotation
  shows SVE and a few other new instructions as *.inst*, and *bti* and *paciasp* as *hint*.
- Compilers call a routine for each atomic, unless given *-mno-outline-atomics* or ARMv8.1. Its
  member comes from the caller, so a _perf.data_ needs stacks that have that.
- Signed return addresses are followed. No JIT compiler has been tried, and the frames that
  HotSpot extends are not known. 32-bit programs are not unwound by their tables.
- Go's stacks are cut at a preemption and at the scheduler's stack, and with *--call-graph fp* often
  elsewhere too. Only Go 1.19 has been tried.
- With *ptrace*, the kernel doesn't tell a call that a stop cut short from one that a signal's
  handler did. So in a program that catches signals other than faults, only *epoll_wait*
  is restarted. Other calls can fail with *EINTR*, or move fewer bytes, as if such a signal had come.

# SIGNALS

SIGINT, SIGTERM and SIGHUP end the file cleanly, and are passed on to the
command. *prec* then waits for the command, unless it gets a second signal.
That also ends the wait for an output that nobody reads.

# EXIT STATUS

The command's status, or 128 plus the signal that killed it; 0 if there is no
command. 126 if the command can't be run, and 127 if it isn't found. 125 if
*prec* itself fails, as when the disk is full: the command is left to finish,
and what was written can be reported.

# DIFFERENCES FROM PERF RECORD

*-g* needs no frame pointers. The CPU and the time are always recorded. Times are on
*CLOCK_MONOTONIC*, without a time namespace's offset.
*mem-loads* and *mem-stores* bring their data addresses and precision with them.
Registers and the top of the stack are used while recording, and are never stored. *--off-cpu* has a
second event for preempted threads, and *--threads* still writes one file.

Options that ask for what is done anyway, or that make no difference, are taken: *-z*, *-k mono*,
*--sample-cpu*, *--sample-identifier*, *-T*, *-P*, *-W*, *-N*, *-B*, *--buildid-all*,
*--buildid-mmap*, *--no-bpf-event*, *--per-thread*, *--kcore* and *--proc-map-timeout*. Those for
branch records, registers and raw samples are refused.

# EXAMPLES

Memory accesses on all CPUs, for five seconds:

	prec -a -e '<mem-loads,mem-stores>' sleep 5

Every page fault of a command:

	prec -e page-faults -c 1 ./build

A process on another machine:

	ssh server prec -o - -p 4121 sleep 10 | prep -i -

# SEE ALSO

*prep*(1), *prec.data*(5), *prec-types*(7), *perf_event_open*(2)
