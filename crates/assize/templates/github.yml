# Reviews every pull request and merge group, and sets the status assize/gate. Require that status, not a job.
#
# These events run with secrets. That is safe only while the pull request's code runs nowhere but in Assize's sandbox:
# never check out its head in this workflow, and add no step that installs, builds or tests it.
#
# A public repository blocks pull_request_target unless Settings > Actions > Policies allows it. So there your own
# branches are reviewed on pull_request. A fork's or a bot's change waits for that policy, or for `/assize review`.
name: Assize

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  pull_request_target:
    types: [opened, reopened, synchronize, edited]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  merge_group:

permissions: {}

jobs:
  review:
    # Of the two pull request events, exactly one reviews. An edit matters if it changes the base.
    # A reply under a finding starts a review, except on a fork's or a bot's change, where that event has no secrets.
    # Assize itself checks the access of whoever writes a waiver.
    if: >-
      github.event_name == 'merge_group' ||
      (github.event_name == 'pull_request_review_comment' && github.event.comment.in_reply_to_id &&
      github.event.comment.user.type != 'Bot' && !startsWith(github.event.comment.body, '<!-- assize:') &&
      github.event.pull_request.head.repo.id == github.event.repository.id && github.event.pull_request.user.type != 'Bot' &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR"]'), github.event.comment.author_association)) ||
      (github.event.pull_request && !github.event.comment && (github.event.action != 'edited' || github.event.changes.base) &&
      (github.event_name == 'pull_request') == (!github.event.repository.private &&
      github.event.pull_request.head.repo.id == github.event.repository.id && github.event.pull_request.user.type != 'Bot')) ||
      (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/assize waive') || startsWith(github.event.comment.body, '/assize review')) &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR"]'), github.event.comment.author_association))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Runs queue, so that two never publish at once.
    concurrency: assize-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    permissions:
      contents: read
      checks: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - id: assize
        # PLACEHOLDER: the repository that holds your copy of Assize, and the full commit id of a release in it.
        uses: REPLACE_WITH_OWNER/assize@REPLACE_WITH_COMMIT
        with:
          provider: ${{ vars.ASSIZE_PROVIDER }}
          model: ${{ vars.ASSIZE_MODEL }}
          base-url: ${{ vars.ASSIZE_BASE_URL }}
          api-key: ${{ secrets.ASSIZE_API_KEY }}
          state-key: ${{ secrets.ASSIZE_STATE_KEY }} # any long random text; without it, each push is read in full
      - name: Keep the audit record
        if: always() && steps.assize.outputs.audit != ''
        uses: actions/upload-artifact@v4
        with:
          name: assize-audit-${{ github.run_attempt }}
          path: ${{ steps.assize.outputs.audit }}

  explain:
    name: not a review
    if: >-
      github.event_name == 'pull_request' && github.event.action != 'edited' && !github.event.repository.private &&
      (github.event.pull_request.head.repo.id != github.event.repository.id || github.event.pull_request.user.type == 'Bot')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: >-
          echo "::notice title=Assize::A fork's or a bot's change is reviewed on pull_request_target.
          If the status assize/gate does not appear, GitHub has blocked that event:
          comment /assize review, or allow the event in Settings > Actions > Policies."
