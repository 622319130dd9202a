# Scanners alone, with no key and a read-only token. Findings show as annotations and in the job summary.
# This is the place for checks that need the change's own dependencies, since installing those runs its code.
name: Assize scanners

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: read

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: assize
        # PLACEHOLDER: the repository that holds your copy of Assize, and the full commit id of a release in it.
        uses: REPLACE_WITH_OWNER/assize@REPLACE_WITH_COMMIT
        with:
          publish: false
          require-model: false
      - name: Keep the audit record
        if: always() && steps.assize.outputs.audit != ''
        uses: actions/upload-artifact@v4
        with:
          name: assize-audit-${{ github.run_attempt }}
          path: ${{ steps.assize.outputs.audit }}
