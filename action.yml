name: Assize
description: Review a pull request. What was not checked never passes.

inputs:
  provider:
    description: The model's provider, such as anthropic or openai
  model:
    description: The model's name
  base-url:
    description: The model's address, if it is not the provider's usual one
  api-key:
    description: The model's key
  require-model:
    description: Whether a review without a model is inconclusive
    default: "true"
  token:
    description: The forge's token
    default: ${{ github.token }}
  forge:
    description: github or gitea
    default: github
  pr:
    description: The pull request's number
    default: ${{ github.event.pull_request.number || github.event.issue.number }}
  publish:
    description: Whether to comment and to set the status assize/gate
    default: "true"
  trust-sarif-scanners:
    description: Whether `sarif` scanners may run on a fork's or a bot's change beside secrets; only if none loads code from the tree
    default: "false"
  timeout:
    description: Seconds after which the review is inconclusive
    default: "1200"
  args:
    description: More arguments for `assize review`, one on each line

outputs:
  exit-code:
    description: 0 pass, 1 inconclusive, 2 bad usage or configuration, 3 blocked
    value: ${{ steps.review.outputs.exit-code }}
  audit:
    description: The path of the audit record
    value: ${{ steps.review.outputs.audit }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, and the action lies outside it.
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$({
          uname -sm
          getconf GNU_LIBC_VERSION 2>/dev/null || true
          find Cargo.toml Cargo.lock crates -type f -exec shasum -a 256 {} + | LC_ALL=C sort
        } | shasum -a 256)
        echo "key=assize-${hash%% *}" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.source.outputs.key }}

    # Built in its own folder, so that the reviewed repository's toolchain and cargo settings do not apply.
    - name: Build Assize
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if command -v rustup >/dev/null; then
          RUSTUP_TOOLCHAIN=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          export RUSTUP_TOOLCHAIN
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
        fi
        cargo install --locked --force --path crates/assize --root "$RUNNER_TEMP/assize" --target-dir "$RUNNER_TEMP/assize/target"

    # Saved now, not when the job ends: a blocked review fails the job, and a scanner could alter the file.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.source.outputs.key }}

    - name: Review
      id: review
      shell: bash
      env:
        ASSIZE_FORGE_TOKEN: ${{ inputs.token }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_REQUIRE_MODEL: ${{ inputs.require-model }}
        INPUT_FORGE: ${{ inputs.forge }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_TRUST_SARIF: ${{ inputs.trust-sarif-scanners }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        refuse() {
          echo "::error title=Assize::$1"
          echo "exit-code=2" >>"$GITHUB_OUTPUT"
          exit 2
        }
        is_on() {
          case "$2" in
            true | True | TRUE) return 0 ;;
            false | False | FALSE) return 1 ;;
            *) refuse "The input $1 must be true or false." ;;
          esac
        }
        [[ $INPUT_PR =~ ^[0-9]+$ ]] || refuse "This event names no pull request. Give its number as the input pr."

        # To Assize an empty variable means a withheld model, so an input that was left out sets none.
        for name in PROVIDER MODEL BASE_URL API_KEY; do
          input="INPUT_$name"
          if [ -n "${!input}" ]; then export "ASSIZE_$name=${!input}"; fi
          unset "$input"
        done

        # Lets git fetch from a private repository with no token on disk: the helper holds only the variable's name.
        slot=${GIT_CONFIG_COUNT:-0}
        export GIT_CONFIG_COUNT=$((slot + 1)) "GIT_CONFIG_KEY_$slot=credential.$GITHUB_SERVER_URL.helper"
        export "GIT_CONFIG_VALUE_$slot=!f() { echo username=x-access-token; echo \"password=\$ASSIZE_FORGE_TOKEN\"; }; f"

        # A `sarif` scanner is no sandbox: code that it loads from the tree could read this process's keys.
        # On `pull_request` the forge itself keeps secrets from forks and Dependabot.
        if [ "$GITHUB_EVENT_NAME" != pull_request ] && ! is_on trust-sarif-scanners "$INPUT_TRUST_SARIF"; then
          pull=$(curl -fsS --retry 3 --max-time 60 --header @- "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/pulls/$INPUT_PR" \
            <<<"Authorization: token $ASSIZE_FORGE_TOKEN") || refuse "Cannot read pull request $INPUT_PR. Check the token's permissions."
          own=$(jq '.head.repo.id != null and .head.repo.id == .base.repo.id and .user.type != "Bot"' <<<"$pull")
          if [ "$own" != true ]; then
            base=$(jq -r .base.ref <<<"$pull")
            git fetch --quiet --no-tags origin "refs/heads/$base" || refuse "Cannot fetch the base branch. Run actions/checkout first."
            found=0
            git grep --quiet --text -iE '^([^#]*[^[:alnum:]_#-])?sarif([^[:alnum:]_-]|$)' FETCH_HEAD -- \
              .assize/config.yml .assize/config.yaml .aurumcode/config.yml || found=$?
            [ "$found" = 1 ] || refuse "The base's configuration names a sarif scanner, which would run in a fork's or a bot's files beside secrets. If it loads no code from them, set trust-sarif-scanners: true. If it does, move it to a workflow without secrets."
          fi
        fi

        out=$(mktemp -d "$RUNNER_TEMP/assize-review.XXXXXX")
        arguments=(--pr "$INPUT_PR" --forge "$INPUT_FORGE" --timeout "$INPUT_TIMEOUT" --format github)
        arguments+=(--audit "$out/audit.json" --sarif "$out/assize.sarif")
        if is_on publish "$INPUT_PUBLISH"; then arguments+=(--publish); fi
        if is_on require-model "$INPUT_REQUIRE_MODEL"; then arguments+=(--require-model); fi
        while read -r argument; do
          if [ -n "$argument" ]; then arguments+=("$argument"); fi
        done <<<"${INPUT_ARGS//$'\r'/}"

        code=0
        "$RUNNER_TEMP/assize/bin/assize" review "${arguments[@]}" || code=$?
        printf '%s\n' "exit-code=$code" "audit=$out/audit.json" "sarif=$out/assize.sarif" >>"$GITHUB_OUTPUT"
        exit "$code"
