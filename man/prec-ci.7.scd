prec-ci(7)

# NAME

prec-ci - keep a program fast with prec and prep in continuous integration

# A GITHUB ACTIONS WORKFLOW

This profiles a pull request and its base on the same runner, puts the comparison
in the job summary, keeps a page as an artefact, and fails if any function's share
and cost grew by more than 5 points. It expects *prec* and *prep* in *PATH*, and that *make
benchmark* builds a program that runs for a second or more.

```
on: pull_request
jobs:
  profile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {path: new}
      - uses: actions/checkout@v4
        with: {path: base, ref: "${{ github.base_ref }}"}
      - name: Allow sampling
        run: |
          sudo sysctl kernel.perf_event_paranoid=1
      - name: Record
        run: |
          for side in base new; do
            make -C $side benchmark
            prec -g -o $side.data $side/benchmark
          done
      - name: Report
        run: |
          compare="prep new.data --diff base.data --sort sym"
          $compare --format markdown >>"$GITHUB_STEP_SUMMARY"
          $compare --format html -o profile.html
      - uses: actions/upload-artifact@v4
        with: {name: profile, path: profile.html}
      - name: Gate
        run: |
          prep new.data --diff base.data --sort sym --fail-on-growth 5
```

# EXACT COUNTS

Where sampling is not allowed, or to catch a change of 1%, count with callgrind. It needs
no privileges, and about 50 times as long, so a run of a tenth of a second is enough.

```
      - name: Count
        run: |
          for side in base new; do
            make -C $side benchmark
            valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes \\
              --I1=32768,8,64 --D1=32768,8,64 --LL=1048576,16,64 \\
              --callgrind-out-file=$side.cg $side/benchmark
            prep $side.cg --pack $side.data
          done
      - name: Gate
        run: |
          prep new.data --diff base.data --data-type --fail-on-growth 1
```

Name the caches, or each runner simulates its own. Pack each file before anything is built
again, copied or uploaded: it has no build-ids, so *prep* leaves out the members of a binary
that is newer, and a gate that needs them exits 3. If both sides are built at one path, a
copy of the base's binary serves too:

```
mkdir -p kept && cp --parents "$PWD/benchmark" kept     # before the new build
prep new.cg --diff base.cg --symfs kept --data-type
```

Counts repeat only as well as the program does: fix its seeds and its amount of work. The
length of its path, arguments and environment moves the stack, and with it a few misses.
See EXACT COUNTS in *prep*(1).

# NOTES

For samples, gates compare shares, which hold up on a noisy runner where times don't. A change
that slows everything alike trips none, but shows in the *Cost* column. A function
whose share grew only because another got faster trips none either.

To keep a base from an earlier job, write it with *prep --pack*, so that it needs
no binaries. A pack holds source lines and the command line, so mind who can read it. For struct members, record with *-e '{mem-loads,mem-stores}'* and add
*--data-type*.

# SEE ALSO

*prec*(1), *prep*(1)
