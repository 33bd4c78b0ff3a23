# Copy to .github/workflows/, and put the place of your copy of driftbot in `uses`.
name: driftbot
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
  # These three let driftbot read the results and the logs of CI.
  actions: read
  checks: read
  statuses: read
  # issues: write  # for `dashboard = true`, and to make a label that does not exist yet
concurrency: driftbot
jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # It needs no checkout. The config, if there is one, is read from the default branch.
      - uses: your-org/driftbot@main
        # With the workflow's own token, a trial's CI waits for approval and no workflow file can be edited.
        # An App has neither limit:
        # with:
        #   app-id: ${{ vars.DRIFTBOT_APP_ID }}
        #   private-key: ${{ secrets.DRIFTBOT_PRIVATE_KEY }}
