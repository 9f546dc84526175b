name: prec and prep
description: Runs two commands in turn, and fails if the new one is slower. See prec-ci(7).

inputs:
  base:
    description: The command to compare with, for bash.
    required: true
  new:
    description: The command under test, for bash.
    required: true
  fail-on-slowdown:
    description: The slowdown, in percent, above which the job fails.
    default: '3'
  runs:
    description: How often each command runs.
    default: '20'
  prec-options:
    description: What to record.
    default: --memory-source timer
  prep-options:
    description: Views, filters and further gates.
    default: --sort sym --percent-limit 0.5
  artifact:
    description: The name under which the page is kept. Each use in a workflow needs its own.
    default: profile

outputs:
  recordings:
    description: The folder that holds base/ and new/.
    value: ${{ steps.record.outputs.folder }}

# Inputs reach the scripts through the environment, where no quote in them can become code.
runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        PREC_REPOSITORY: ${{ github.action_repository }}
        PREC_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/install"'

    - name: Record
      id: record
      shell: bash
      env:
        PREC_BASE: ${{ inputs.base }}
        PREC_NEW: ${{ inputs.new }}
        PREC_RUNS: ${{ inputs.runs }}
        PREC_OPTIONS: ${{ inputs.prec-options }}
      run: '"$GITHUB_ACTION_PATH/record"'

    - name: Report
      id: report
      shell: bash
      env:
        PREC_FOLDER: ${{ steps.record.outputs.folder }}
        PREC_LIMIT: ${{ inputs.fail-on-slowdown }}
        PREP_OPTIONS: ${{ inputs.prep-options }}
      run: '"$GITHUB_ACTION_PATH/report"'

    - name: Keep the page
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.record.outputs.folder }}/profile.html

    # It comes last, so that a slowdown keeps nothing above from running.
    - name: Gate
      shell: bash
      env:
        PREC_STATUS: ${{ steps.report.outputs.status }}
      run: |
        case $PREC_STATUS in
        0) ;;
        1) echo '::error::A gate tripped; see the job summary.' ;;
        *) echo '::error::The runs could not be judged; see the job summary.' ;;
        esac
        exit "$PREC_STATUS"
