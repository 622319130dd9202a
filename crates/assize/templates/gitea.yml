# For Gitea and Forgejo. Reviews every pull request, those of forks too, and sets the status assize/gate.
#
# These events run with secrets. That is safe only while the pull request's code runs nowhere but in Assize's sandbox:
# never check out its head in this workflow, and add no step that installs, builds or tests it.
name: Assize

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]
  issue_comment:
    types: [created]
  pull_request_review_comment:

jobs:
  review:
    # An edit matters if it changes the base. Any comment may be a waiver or a reply: Gitea does not tell them apart.
    # On a fork's change, a review's comments come with no secrets.
    if: >-
      (github.event_name == 'pull_request_target' && (github.event.action != 'edited' || github.event.changes.ref)) ||
      (github.event.issue.pull_request && !startsWith(github.event.comment.body, '<!-- assize:')) ||
      (github.event_name == 'pull_request_review_comment' && !startsWith(github.event.review.content, '<!-- assize:') &&
      github.event.pull_request.head.repo.id == github.event.repository.id)
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - name: Install jq
        run: command -v jq || { apt-get update && apt-get install --yes jq; }
      - id: assize
        # PLACEHOLDER, here and in releases-url: where your copy of Assize is, and the full commit id of a release in it.
        # Keep the whole URL: a bare OWNER/NAME is fetched from another server, where it may be a stranger's.
        uses: https://REPLACE_WITH_HOST/REPLACE_WITH_OWNER/assize@REPLACE_WITH_COMMIT
        with:
          releases-url: https://REPLACE_WITH_HOST/REPLACE_WITH_OWNER/assize/releases/download
          install-rust: true # only if there is no release
          forge: gitea
          token: ${{ secrets.ASSIZE_FORGE_TOKEN || github.token }}
          provider: ${{ vars.ASSIZE_PROVIDER }}
          model: ${{ vars.ASSIZE_MODEL }}
          base-url: ${{ vars.ASSIZE_BASE_URL }}
          api-key: ${{ secrets.ASSIZE_API_KEY }}
          state-key: ${{ secrets.ASSIZE_STATE_KEY }} # any long random text; without it, each comment costs a full review
      - name: Keep the audit record
        if: always() && steps.assize.outputs.audit != ''
        # Later versions refuse a server that is not GitHub's.
        uses: actions/upload-artifact@v3
        with:
          name: assize-audit
          path: ${{ steps.assize.outputs.audit }}
