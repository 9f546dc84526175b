prec-internals(7)

# NAME

prec-internals - how the code of prec and prep is laid out, and how to extend it

# FOLDERS

*record/* is *prec* and *report/* is *prep*. Both use *format/*, and all use *common/*.
In each list below, a folder may include only those after it; *tests/includes*
checks that. Each header begins with what its module is for.

## report/

[[ *Folder*
:[ *Holds*
|  cli
:  the options, which no other folder sees; the table of formats
|  tui
:  the browser
|  export
:  packs, pprof, folded stacks, *perf script*'s layout, the page's frame
|  views
:  a folder for each view: its model, its printers, its scripts and styles for the page
|  output
:  the table of figures; text, JSON and sheet writers; the sums, series and cutoffs of the page
|  workspace
:  the loaded recordings, their filters and their notes; replays; live input
|  binaries
:  answers about a binary, from its files or from a pack
|  recovery
:  which type an instruction accesses
|  profile
:  batches tallied into cells; *misses/* is the model that tells misses from hits; callgrind's counts as batches
|  debuginfo
:  types, variables and lines, from DWARF or BTF; languages

## record/

[[ *Folder*
:[ *Holds*
|  inspect
:  *--check* and *--list*
|  capture
:  draining the rings, and the life of a recording
|  skid
:  the probe of which instruction a timer reports
|  tracer
:  sampling by ptrace, in a process that stands in for the kernel
|  counters
:  *perf_event_open*(2) and its targets
|  bpf
:  programs that run in the kernel
|  events
:  event syntax, and PMUs
|  filter
:  *--filter*

## common/

[[ *Folder*
:[ *Holds*
|  resolver
:  from raw samples to named ones; it alone knows of time order, forks and mappings. *jit/* reads maps and jitdumps; *runtimes/* has one file for each
|  flow
:  flow graphs, the step back, the addresses that a load overwrites, those made from arguments, and frames with no table
|  unwind
:  stacks, from frame rules
|  binary
:  ELF files, symbols and the kernel
|  arch
:  all that differs between architectures; *tests/arch_names* keeps it there
|  model
:  events, samples and batches
|  base
:  containers, errors, text and threads

# GLOSSARY

*batch*
	Samples with all the names that they need. So *prep* decodes batches on all
	cores, and damage to one costs no other.

*blame*, *step back*
	Finding the instruction that stalled, from the one that a tick landed on.

*cell*
	The cost of all samples that agree in each *detail* that the report needs,
	such as the task, the function or the stack.

*effect*
	What an instruction does, in terms of no architecture: a copy, a sum, a
	mask or a choice, over registers and numbered memory accesses.

*figure*
	A column of numbers: one for each event, or one for all together.

*hist*
	Cells grouped by sort keys: the model of a table.

*metric*
	What rows can be ordered by: an event's period, the time, or the miss time.

*note*
	What a reader must know besides the figures. Views add notes to the
	workspace and never print them, so that every format has them.

*replay*
	A further reading of the recordings, for a view that needs each sample's time
	and address. Contention, advice and the timeline add up as they go, and keep no sample.

*rule*
	A named judgement call of type recovery; see *prec-types*(7).

*run*
	One execution of a command: a recording, or all of callgrind's files of one
	process. A *total* is what each run of a comparison cost in all.

*seed*
	What the debug info or a typed use states of a value, and where that holds.

*stand-in*
	A number that varies as a sample's lost data address does. Only the estimate
	of misses reads it.

*view*
	A model built from the workspace, with a printer for each kind of output.

*visit*
	What a function does with one object. Advice is worked out from these; see
	*prep*(1).

# FROM TICK TO MEMBER

Take *sum += n->key*, compiled as *movq (%rdi),%rcx* and *addq %rcx,%rax*.

. The load misses the cache. The timer fires meanwhile, and the kernel puts the
  address of the *addq* in a ring, with the registers.
. *record/capture* drains the ring. The resolver puts the records in order of
  time, and finds the mapping, the binary and the function.
. *common/flow* steps back. Only the *movq* leads to the *addq*, so it is blamed,
  and the sample goes to *mem-loads*. Where several paths meet, the registers and
  flags rule some out.
. The sample joins a batch, which *format/prec* writes as one chunk.
. In *prep*, *report/profile/misses* finds that no other sample is on its cache line,
  and gives it the level of a miss. It is tallied into the cell of that instruction.
. The members view asks *report/binaries* what the instruction accesses. A pack has
  the answer ready. Otherwise recovery analyses the whole function, from its effects:
  *blocks* cuts it into basic blocks. *values* puts registers and stack slots in SSA
  form, each as a root plus a constant. *seeds* notes that the debug info has *n*
  in that register. The *solver* carries such facts through loads, sums and phi
  nodes to a fixed point. *readings* fits them to the access: offset 0 of
  *struct node*.
. The view adds the cell's cost to the member at that offset, and a printer
  writes each figure beside it.

*prep --annotate --explain* shows the sixth step for any access.

# WHAT IS READ OF THE DWARF

Cost should follow the samples, and not the size of the binary. So each step waits until
a question needs it. libdw decodes values; it is kept from walking whole units, and from
reading line tables.

[[ *Question*
:[ *Reads*
|  any
:  all compressed sections, but location lists only for types; *.debug_aranges*, and the roots of the units that it leaves out
|  whether a function is shared
:  nothing, unless gold linked the file, or lld or mold did and the function has two symbols; then as for a function, and in C the directory
|  a line
:  the line table of that unit
|  a function, a scope or a static variable
:  the *outline* of that unit, which is a walk over its bytes
|  a callee with no code here
:  the declarations of the caller's unit
|  a name that the unit can't resolve
:  the *directory*: the outlines of all units, once, on all cores

An answer must not depend on which units happen to have been read, since threads ask in
any order. The two sides of *--diff* share the binaries that both have.

# HOW TO ADD

## A view

Make a folder in *report/views* whose _name_*\_view.c* defines a *struct view*, and list
that in *view.c*. Its option, its line in *--help*, the refusal of formats that it
lacks, and its place on the page follow. *contention_view.c* is an example. A long list in JSON
should be a *json_lazy_array*, which is made as it is printed.
Further options go in *requests.h* and *report/cli/options.c*. The browser shows its
text with *--tui*; *document_link()* says where *Enter* leads from a line, and a row in
*report/tui/browser_keys.c* gives it a key.

On the page, a view's script draws its JSON, or what its *to_page* gives. All scripts share one
scope, and *./dev lint* checks the names between them. A view whose data can grow takes a room in
*report/output/cutoff.h*, so that the page stays under 5 MB.

## A figure

Add a function and a row to *report/output/figures.c*. Tables, members and annotation
then have the column, as text, in JSON, in sheets and on the page. The page works it out from the
row's *sum* and *unit*. A figure that needs a new sum also needs a field in *struct cost*, and a
place in *sums.c*.

## A language

Define a *struct language*, by the list in *report/debuginfo/languages/language.h*. It names
the library's wrappers and sequences, and says whether the compiler orders members
itself. A unit of unknown language gets the library types of all but Go. *go.c* also lists
its runtime's routines, which *report/recovery/go_values.c* acts on.

A new kind of debug info implements *struct debug_source_ops*. It describes one entry
at a time; *type_reader* spells and builds each type, and guards against cycles.

## An architecture

Add a folder to *common/arch* and a row to *arch.c*, by the list in *arch.h*. A hook that is
NULL means "unknown", so each step works without the later ones.
*common/arch/arm64/* is an example.

## A rule

Name it in *report/recovery/rules.h* and *explain.c*, give it a case in
*tests/unit/test_recovery_rules.c*, and a line in *prec-types*(7).

# THE TARBALL

*.packaging/* links the ordinary build's objects again, statically. That leaves no loader or
wrapper between the user and the program, so *LD_PRELOAD* and the rest of the environment reach the
recorded command and nothing else. Debian has no static Zydis, which is therefore built from its
source package. The licences are found from the linker's map.

A static glibc can't safely load shared libraries, so the link fails on any function that would,
such as *getgrnam*(3). Give it a stand-in in *common/base/static_libc.c*. *common/base/bundle.h*
finds the locale and the terminal descriptions.

To release, set the version in *CMakeLists.txt* and in the examples of the Action, and push the
tag *v*_version_. A workflow then runs *./dev release* on an x86-64 and an arm64 runner. It has been
linted, but has not run on GitHub.

# TESTS

*.ci/run* runs *./dev test* and *./dev test-threads*, with the linters beside them at low
priority. It fails on any skip that *tests/skips.py* doesn't list, and on any change to
the exact cases' verdicts in *tests/golden*. *tests/CMakeLists.txt* names the tests that
the sanitizers leave out. A test waits on a condition, and never retries.

# SEE ALSO

*prec*(1), *prep*(1), *prec.data*(5), *prec-types*(7)
