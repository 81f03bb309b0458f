name: detlint
description: Fail when a change adds Python code whose output varies from run to run.
branding:
  icon: repeat
  color: blue
inputs:
  since:
    description: >-
      The ref to compare with. `auto` takes the start of the pull request or push, and `none`
      reports every finding.
    default: auto
  args:
    description: More flags and paths for `detlint check`, quoted as in a shell.
    default: ""
  python-version:
    description: The Python that detlint runs on. Later steps keep their own.
    default: "3.12"
outputs:
  findings:
    description: How many findings were reported.
    value: ${{ steps.check.outputs.findings }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install detlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps modules of the checkout from standing in for venv and pip.
      run: |
        "${PYTHON:-python3}" -I -m venv "$RUNNER_TEMP/detlint"
        "$RUNNER_TEMP/detlint/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check
      shell: bash
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        "$RUNNER_TEMP/detlint/bin/python" -I "$GITHUB_ACTION_PATH/action/run.py"
