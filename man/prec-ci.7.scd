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

# NOTES

Gates compare shares, which hold up on a noisy runner where times don't. A change
that slows everything alike trips none, but shows in the *Cost* column. A function
whose share grew only because another got faster trips none either.

To keep a base from an earlier job, write it with *prep --pack*, so that it needs
no binaries. A pack holds source lines and the command line, so mind who can read it. For struct members, record with *-e '{mem-loads,mem-stores}'* and add
*--data-type*.

# SEE ALSO

*prec*(1), *prep*(1)
