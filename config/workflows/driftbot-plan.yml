# Copy to .github/workflows/, and put the place of your copy of driftbot in `uses`.
name: driftbot plan
on:
  # Pins stand in many kinds of file, and a moved submodule can change the plan, so no path is left out.
  pull_request:
permissions:
  contents: read
  pull-requests: read
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your-org/driftbot@main
        with:
          command: plan
          # Add --check or --fail-on KIND to make the check fail.
          arguments: --checkout .
