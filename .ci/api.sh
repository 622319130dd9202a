#!/usr/bin/env bash
# Checks that every library's public API still serves a program written against the released commit.
# Both sides are documented with their own lock file, so a new version of a dependency cannot change the result.
set -euo pipefail

released=9a210364b2de01bd1c00c2508b572e46b6ce9f6c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"

# Rustdoc's JSON is unstable. Allowing it for cargo as a whole would rebuild every dependency.
cat >"$scratch/rustdoc" <<'END'
#!/bin/sh
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json \
    --document-private-items --document-hidden-items --cap-lints allow
END
chmod +x "$scratch/rustdoc"

# describe WORKSPACE FOLDER: writes one JSON file for each library.
describe() {
    (cd "$1" && RUSTDOC="$scratch/rustdoc" cargo doc --quiet --locked --no-deps --lib --workspace \
        --exclude assize --exclude assize-fuzz)
    mkdir "$2"
    mv "$CARGO_TARGET_DIR"/doc/assize_*.json "$2"
}

mkdir "$scratch/source"
git archive "$released" | tar -x -C "$scratch/source"
describe "$scratch/source" "$scratch/released"
describe . "$scratch/current"

# The release type is fixed, so that raising the version never excuses a break.
for baseline in "$scratch"/released/*.json; do
    cargo-semver-checks semver-checks --release-type minor \
        --baseline-rustdoc "$baseline" --current-rustdoc "$scratch/current/$(basename "$baseline")"
done
