# Assize reads this file from the base of a change, so an edit counts only once it is merged.
# To try one first: assize review --config .assize/config.yml
# `assize schema` prints every key.

review:
  require_model: true # without a model the review is inconclusive, not a pass on scanners alone
#TESTS

gate:
  fail_on: error # or warning, or info

# Not reviewed at all:
# ignore: ["vendor/**"]

# Scanned, but kept from the model:
# scan_only: ["**/*.snap"]

quality_gates:
  # Each runs in a sandbox. One that cannot run makes the review inconclusive, so CI has to install it too.
  scanners:
#SCANNERS
    # - engine: semgrep
    #   options: {rule_packs: [rules/sast.yml]}
