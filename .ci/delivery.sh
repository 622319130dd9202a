#!/usr/bin/env bash
# delivery.sh TOOLS [UNITTEST OPTIONS]: builds the wheel, and runs it under pip, uvx, pre-commit, act, gitlab-ci-local
# and the coding agents.
# ASSIZE_TEST_WHEEL names a wheel to test instead.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=${1:?name the folder that .ci/run installs its tools in}
shift
runners=$tools/prefixes/runners
export PATH="$runners/bin:$runners/node_modules/.bin:$tools/venv/bin:$PATH"

# gitlab-ci-local needs rsync, and a newer Node.js than many machines have.
[ -x "$runners/bin/act" ] ||
    micromamba create --yes --quiet --prefix "$runners" --channel conda-forge act 'nodejs>=22' rsync
[ -x "$runners/node_modules/.bin/gitlab-ci-local" ] ||
    npm install --silent --ignore-scripts --prefix "$runners" gitlab-ci-local@4.75.1

export ASSIZE_TEST_AGENTS=$tools/agents/package.json
[ -x "$tools/agents/node_modules/.bin/gemini" ] ||
    npm install --silent --prefix "$tools/agents" \
        @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if [ -z "${ASSIZE_TEST_WHEEL:-}" ]; then
    maturin build --quiet --profile dev --compatibility linux --compression-method stored --out "$scratch"
    ASSIZE_TEST_WHEEL=$(echo "$scratch"/*.whl)
fi
python -m pip install --quiet --no-index --prefix "$scratch/installed" --ignore-installed "$ASSIZE_TEST_WHEEL"
export ASSIZE_TEST_WHEEL ASSIZE_TEST_BINARY=$scratch/installed/bin/assize
python -B -m unittest discover --start-directory .ci/delivery "$@"
