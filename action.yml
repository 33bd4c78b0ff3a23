name: driftbot
description: Keep this project's Python pins honest against upstream's.
inputs:
  command:
    description: run, plan or scan.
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
  python:
    description: A Python 3.11 or newer to use, where actions/setup-python has none for the runner.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        # The job's own Python stays first on its PATH.
        update-environment: false
    - id: install
      name: Install driftbot
      shell: bash
      env:
        GIVEN_PYTHON: ${{ inputs.python }}
        FETCHED_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Outside GitHub's own runners, a fetched Python does not find its shared library unaided.
        if [ -n "$FETCHED_PYTHON" ]; then
          export LD_LIBRARY_PATH="${FETCHED_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        # In a container job, only this variable has the right path; the `github` context has the host's.
        cd "$GITHUB_ACTION_PATH"
        # With -I, neither the job's PYTHONPATH nor a pull request's files are imported.
        "${GIVEN_PYTHON:-$FETCHED_PYTHON}" -I -m venv "$RUNNER_TEMP/driftbot"
        install=("$RUNNER_TEMP/driftbot/bin/python" -I -m pip install --quiet)
        "${install[@]}" --require-hashes -r requirements/runtime.txt -r requirements/build.txt
        "${install[@]}" --no-deps --no-build-isolation .
    - name: Run driftbot
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        GH_TOKEN: ${{ inputs.token }}
        DRIFTBOT_APP_ID: ${{ inputs.app-id }}
        DRIFTBOT_PRIVATE_KEY: ${{ inputs.private-key }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
      run: |
        export LD_LIBRARY_PATH="$LIBRARIES"
        # In a container job the workspace is another user's, and git would refuse to read it.
        count="${GIT_CONFIG_COUNT:-0}"
        export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$GITHUB_WORKSPACE"
        export GIT_CONFIG_COUNT="$((count + 1))"
        read -ra arguments <<< "${ARGUMENTS//$'\n'/ }"
        "$RUNNER_TEMP/driftbot/bin/python" -I -m driftbot "$COMMAND" "${arguments[@]}"
