# Reviews every pull request, those of forks too, and sets the status assize/gate.
#
# These events run with secrets. That is safe only while none of the pull request's code runs here:
# never check out its head in this workflow, and add no build or test step.
name: Assize

on:
  pull_request_target:
    types: [opened, reopened, synchronize]
  issue_comment:
    types: [created]

jobs:
  review:
    # A comment matters if it may be a waiver. Assize checks its author's access.
    if: >-
      github.event_name == 'pull_request_target' ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/assize waive'))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install Rust and jq
        run: |
          command -v jq || { apt-get update && apt-get install --yes jq; }
          command -v rustup || curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      # PLACEHOLDER: the repository that holds your copy of Assize (a whole URL works too), and a full commit id in it.
      - uses: REPLACE_WITH_OWNER/assize@REPLACE_WITH_COMMIT
        with:
          forge: gitea
          token: ${{ secrets.ASSIZE_FORGE_TOKEN || github.token }}
          provider: ${{ vars.ASSIZE_PROVIDER }}
          model: ${{ vars.ASSIZE_MODEL }}
          base-url: ${{ vars.ASSIZE_BASE_URL }}
          api-key: ${{ secrets.ASSIZE_API_KEY }}
