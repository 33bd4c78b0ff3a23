name: driftbot
description: Keep this project's Python pins honest against upstream's.
inputs:
  command:
    description: run or plan.
    default: run
  arguments:
    description: More arguments, split at spaces, such as "--checkout . --check".
    default: ""
  token:
    description: Used unless an App is given.
    default: ${{ github.token }}
  app-id:
    description: A GitHub App's id. Its pull requests start workflows at once.
    default: ""
  private-key:
    description: The App's private key.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install driftbot
      shell: bash
      # Not the workspace: a pull request's files must not be importable.
      working-directory: ${{ github.action_path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/driftbot"
        "$RUNNER_TEMP/driftbot/bin/pip" install --quiet --require-hashes -r requirements/runtime.txt -r requirements/build.txt
        "$RUNNER_TEMP/driftbot/bin/pip" install --quiet --no-deps --no-build-isolation .
    - name: Run driftbot
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        GH_TOKEN: ${{ inputs.token }}
        DRIFTBOT_APP_ID: ${{ inputs.app-id }}
        DRIFTBOT_PRIVATE_KEY: ${{ inputs.private-key }}
      run: |
        read -ra arguments <<< "${ARGUMENTS//$'\n'/ }"
        "$RUNNER_TEMP/driftbot/bin/driftbot" "$COMMAND" "${arguments[@]}"
