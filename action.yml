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
  verifier-model:
    description: The model that takes a second look at findings, if it is another
  fallback-models:
    description: Models that answer when the provider fails, separated by commas
  reasoning-effort:
    description: How hard the model thinks, such as low or high
  require-model:
    description: Whether a review without a model is inconclusive
    default: "true"
  token:
    description: The forge's token
    default: ${{ github.token }}
  state-key:
    description: A secret of 16 characters or more that signs what a review remembers, so that the next reads only what is new
  forge:
    description: github, gitea or forgejo
    default: github
  pr:
    description: The pull request's number; in a merge queue it is read from the group's branch
    default: ${{ github.event.pull_request.number || github.event.issue.number }}
  publish:
    description: Whether to comment and to set the status assize/gate
    default: "true"
  timeout:
    description: Seconds after which the review is inconclusive
    default: "1200"
  args:
    description: More arguments for `assize review`, one on each line
  sha256:
    description: The hash of the release's SHA256SUMS, or of this runner's archive; with it, nothing else is run or built
  releases-url:
    description: The address that holds vVERSION/SHA256SUMS, or none to always build; on GitHub, the action's own releases
  install-rust:
    description: Whether to install rustup when Assize must be built and the runner has no Rust
    default: "false"
  install-only:
    description: Whether to stop before the review, for example to fill the cache
    default: "false"

outputs:
  exit-code:
    description: 0 pass, 1 inconclusive, 2 bad usage or configuration, 3 blocked
    value: ${{ steps.review.outputs.exit-code || steps.build.outputs.exit-code || steps.download.outputs.exit-code }}
  audit:
    description: The path of the audit record
    value: ${{ steps.review.outputs.audit }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.review.outputs.sarif }}
  binary:
    description: The path of the assize program
    value: ${{ steps.review.outputs.binary }}

runs:
  using: composite
  steps:
    - name: Download Assize
      id: download
      shell: bash
      env:
        # A composite action sees this only in `env`.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_FORGE: ${{ inputs.forge }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    # A release never comes from the cache, which other workflows can write.
    - id: cache
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build Assize
      id: build
      if: steps.download.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        INPUT_FORGE: ${{ inputs.forge }}
        INPUT_INSTALL_RUST: ${{ inputs.install-rust }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    # Saved now, not when the job ends: a blocked review fails the job, and a scanner could alter the file.
    - if: steps.download.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.download.outputs.cache-key }}

    - name: Review
      id: review
      shell: bash
      env:
        ASSIZE_FORGE_TOKEN: ${{ inputs.token }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_STATE_KEY: ${{ inputs.state-key }}
        INPUT_VERIFIER_MODEL: ${{ inputs.verifier-model }}
        INPUT_FALLBACK_MODELS: ${{ inputs.fallback-models }}
        INPUT_REASONING_EFFORT: ${{ inputs.reasoning-effort }}
        INPUT_REQUIRE_MODEL: ${{ inputs.require-model }}
        INPUT_FORGE: ${{ inputs.forge }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
        MERGE_GROUP_REF: ${{ github.event.merge_group.head_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
