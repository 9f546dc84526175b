prec-ci(7)

# NAME

prec-ci - keep a program fast with prec and prep in continuous integration

# GITHUB ACTIONS

The Action runs a pull request's benchmark and its base's in turn, on one runner. It puts the
comparison in the job summary, keeps a page as an artefact, and fails the job if the new side is
over 3% slower. It needs no *sudo* to record. Here *make benchmark* builds, with *-g*, a program that
does a fixed amount of work in about half a second.

```
on: pull_request
jobs:
  profile:
    runs-on: ubuntu-latest
    steps:
      - {uses: actions/checkout@v4, with: {fetch-depth: 2}}
      - run: git worktree add ../base HEAD^ && make -C ../base benchmark && make benchmark
      - uses: OWNER/prec/.github/action@v0.2.0
        with: {base: ../base/benchmark, new: ./benchmark}
```

*OWNER* is a placeholder for wherever your copy of this project lives. *The Action has not run on*
*GitHub*: it is linted with actionlint, and a test runs its steps.

[[ *Input*
:[ *Default*
:[ *Meaning*
|  base, new
:  required
:  commands for *bash -e -o pipefail*; one that fails ends the job
|  fail-on-slowdown
:  3
:  the limit, in percent
|  runs
:  20
:  how often each command runs; more runs see a smaller change
|  prec-options
:  \--memory-source timer
:  what to record
|  prep-options
:  \--sort sym --percent-limit 0.5
:  views, filters and further gates, such as *--data-type*
|  artifact
:  profile
:  the page's name; each use in a workflow needs its own

Options are split into words, which may be quoted, and nothing in them is expanded. The output
*recordings* names the folder of the runs. The job also fails if the runs can't be judged. The summary
leaves out rows to stay within GitHub's 1 MiB. The page holds source lines and
instructions, so mind who can read it, or put *--no-source* in *prep-options*.

The Action takes *prec* and *prep* of its own version from the first of these:

. *PATH*, where an earlier step may have unpacked the tarball.
. The tarball of its release, if *uses* names a version's tag and *curl* can fetch it.
. Its own source, with *./dev build*. That takes a few minutes, Debian or Ubuntu, and root
  or *sudo* for the packages.

# GITLAB

Set *PREC_TARBALL* to a URL where you keep the result of *./dev tarball*. A test runs this job's
script, but it has not run on GitLab.

```
profile:
  image: gcc
  rules: [if: $CI_MERGE_REQUEST_ID]
  variables: {GIT_DEPTH: 0}
  script:
    - mkdir .prec && curl -fsSL "$PREC_TARBALL" | tar -xz -C .prec --strip-components=1
    - export PATH="$PWD/.prec/bin:$PATH"
    - mkdir .base && git archive "$CI_MERGE_REQUEST_DIFF_BASE_SHA" | tar -x -C .base
    - make -C .base benchmark && make benchmark
    - prec --memory-source timer --runs 20 .base/benchmark --versus ./benchmark
    - prep --diff prec.runs/base prec.runs/new --format html -o profile.html
    - prep --diff prec.runs/base prec.runs/new --fail-on-slowdown 3
  artifacts: {when: always, paths: [profile.html]}
```

# EXACT COUNTS

To catch a change of 1% on a noisy runner, count with callgrind. One run a side is enough, and as
it takes about 50 times as long, so is a tenth of a second of work.

```
for side in base new; do
  make -C $side benchmark
  valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes \\
    --I1=32768,8,64 --D1=32768,8,64 --LL=1048576,16,64 \\
    --callgrind-out-file=$side.cg $side/benchmark
  prep $side.cg --pack $side.data
done
prep --diff base.data new.data --data-type --fail-on-slowdown 1 --fail-on-growth 1
```

Name the caches, or each runner simulates its own. Pack each file before anything is built
again, copied or uploaded: it has no build-ids, so *prep* leaves out the members of a binary
that is newer, and a gate that needs them exits 3.

Counts repeat only as well as the program does: fix its seeds and its amount of work. The
length of its path, arguments and environment moves the stack, and with it a few misses.
See EXACT COUNTS in *prep*(1).

# SEE ALSO

*prec*(1), *prep*(1)
