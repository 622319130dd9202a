#!/usr/bin/env bash
# Turns the action's inputs into one `assize review`.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

binary=$RUNNER_TEMP/assize/bin/assize
output "binary=$binary"
if is_on install-only "$INPUT_INSTALL_ONLY"; then exit 0; fi

# A merge group names its pull request only in its branch.
if [[ -z $INPUT_PR && $MERGE_GROUP_REF =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then INPUT_PR=${BASH_REMATCH[1]}; fi
[[ $INPUT_PR =~ ^[0-9]+$ ]] || refuse "This event names no pull request. Give its number as the input pr."

# To Assize an empty variable means a withheld model, so an input that was left out sets none.
for name in PROVIDER MODEL BASE_URL API_KEY STATE_KEY VERIFIER_MODEL FALLBACK_MODELS REASONING_EFFORT; do
    input="INPUT_$name"
    if [ -n "${!input}" ]; then export "ASSIZE_$name=${!input}"; fi
    unset "$input"
done

# Lets git fetch from a private repository with no token on disk: the helper holds only the variable's name.
slot=${GIT_CONFIG_COUNT:-0}
export GIT_CONFIG_COUNT=$((slot + 1)) "GIT_CONFIG_KEY_$slot=credential.$GITHUB_SERVER_URL.helper"
export "GIT_CONFIG_VALUE_$slot=!f() { echo username=x-access-token; echo \"password=\$ASSIZE_FORGE_TOKEN\"; }; f"

out=$(mktemp -d "$RUNNER_TEMP/assize-review.XXXXXX")
arguments=(--pr "$INPUT_PR" --forge "$INPUT_FORGE" --timeout "$INPUT_TIMEOUT" --format github)
arguments+=(--audit "$out/audit.json" --sarif "$out/assize.sarif")
if is_on publish "$INPUT_PUBLISH"; then arguments+=(--publish); fi
if is_on require-model "$INPUT_REQUIRE_MODEL"; then arguments+=(--require-model); fi
while read -r argument; do
    if [ -n "$argument" ]; then arguments+=("$argument"); fi
done <<<"${INPUT_ARGS//$'\r'/}"

code=0
"$binary" review "${arguments[@]}" || code=$?
output "exit-code=$code" "audit=$out/audit.json" "sarif=$out/assize.sarif"
exit "$code"
