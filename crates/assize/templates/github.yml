# Reviews every pull request, those of forks and Dependabot too, and sets the status assize/gate.
#
# These events run with secrets. That is safe only while none of the pull request's code runs here:
# never check out its head in this workflow, and add no build or test step.
name: Assize

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  review:
    # An edit matters if it changes the base; a comment, if it may be a waiver. Assize checks its author's access.
    if: >-
      (github.event_name == 'pull_request_target' && (github.event.action != 'edited' || github.event.changes.base)) ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/assize waive') &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR"]'), github.event.comment.author_association))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Runs queue, so that two never publish at once.
    concurrency: assize-${{ github.event.pull_request.number || github.event.issue.number }}
    permissions:
      contents: read
      checks: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # PLACEHOLDER: the repository that holds your copy of Assize, and a full commit id in it.
      - uses: REPLACE_WITH_OWNER/assize@REPLACE_WITH_COMMIT
        with:
          provider: ${{ vars.ASSIZE_PROVIDER }}
          model: ${{ vars.ASSIZE_MODEL }}
          base-url: ${{ vars.ASSIZE_BASE_URL }}
          api-key: ${{ secrets.ASSIZE_API_KEY }}
