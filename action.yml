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
    description: A Python 3.11 or newer. By default, one from the runner's tool cache or PATH.
    default: ""
runs:
  using: composite
  steps:
    # It uses no other action, so it also runs where every action must be pinned by commit.
    - id: install
      name: Install driftbot
      shell: bash
      env:
        GIVEN_PYTHON: ${{ inputs.python }}
      run: |
        # With -I, neither the job's PYTHONPATH nor a pull request's files are imported.
        make_environment() {
          "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' &&
            "$1" -I -m venv --clear "$RUNNER_TEMP/driftbot"
        }
        find_python() {
          local python libraries
          for python in "$RUNNER_TOOL_CACHE"/Python/3.{13,12,14,11}.*/*/bin/python; do
            # Outside GitHub's own runners, a cached Python does not find its shared library unaided.
            libraries="${python%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
            if LD_LIBRARY_PATH="$libraries" make_environment "$python"; then
              export LD_LIBRARY_PATH="$libraries"
              return 0
            fi
          done
          for python in python3 python3.{13,12,14,11} python; do
            if make_environment "$python"; then return 0; fi
          done
          return 1
        }
        if [ -n "$GIVEN_PYTHON" ]; then make_environment "$GIVEN_PYTHON"; else find_python &>/dev/null; fi || {
          echo "::error::driftbot needs Python 3.11 or newer, with venv. Install one first, or name one in the input 'python'."
          exit 3
        }
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        # In a container job, only this variable has the right path; the `github` context has the host's.
        cd "$GITHUB_ACTION_PATH"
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
