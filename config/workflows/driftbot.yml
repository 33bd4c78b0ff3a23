# Copy to .github/workflows/, and put the place of your copy of driftbot in `uses`.
name: driftbot
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
  # issues: write  # for `dashboard = true`
concurrency: driftbot
jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: your-org/driftbot@main
        with:
          # Read from the repository, so that a large one need not be checked out.
          # The part after the colon is your config's path, such as .github/driftbot.toml.
          arguments: --config ${{ github.repository }}@${{ github.ref_name }}:driftbot.toml
