# `language: rust` runs `cargo install --path .`, which a virtual workspace refuses, so the hook uses the assize on PATH.
- id: assize
  name: assize
  description: Review the staged change. Needs assize on PATH.
  entry: assize review --staged
  language: system
  pass_filenames: false
  # pre-commit would skip a commit that only deletes files.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
