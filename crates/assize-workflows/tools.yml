# The linters, type checkers and test runners that `assize init` knows. src/project_tools/table.rs explains each key,
# and src/project_tools/project.rs the signs.
#
# A command runs in the sandbox: it cannot install anything, and installed dependencies are read-only.

- manifests: [pyproject.toml, setup.py, setup.cfg, requirements*.txt, Pipfile]
  files: ["*.py", "*.pyi"]
  programs: [.venv/bin, venv/bin, env/bin]
  packages:
    - pyproject.toml#project/dependencies
    - pyproject.toml#project/optional-dependencies/*
    - pyproject.toml#dependency-groups/*
    - pyproject.toml#tool/uv/dev-dependencies
    - pyproject.toml#tool/pdm/dev-dependencies/*
    - pyproject.toml#tool/poetry/dev-dependencies
    - pyproject.toml#tool/poetry/group/*/dependencies
    - pyproject.toml#tool/hatch/envs/*/dependencies
    - setup.cfg#options.extras_require/*
    - tox.ini#*/deps
    - Pipfile#dev-packages
    - "*requirements*.txt"
    - "*requirements*.in"
    - requirements/*
    - .pre-commit-config.yaml#repos/*/hooks/*/id
  checks:
    - name: ruff
      signs: [ruff.toml, .ruff.toml, pyproject.toml#tool/ruff, package:ruff, package:ruff-check]
      forms: [{arguments: [check, --no-fix, --output-format=concise, .]}]
    - name: flake8
      signs: [.flake8, setup.cfg#flake8, tox.ini#flake8, package:flake8]
      forms: [{arguments: ["{files}"]}]
    - name: pylint
      signs: [.pylintrc, pylintrc, pyproject.toml#tool/pylint, package:pylint]
      forms: [{arguments: ["{files}"]}]
    - name: mypy
      signs: [mypy.ini, .mypy.ini, pyproject.toml#tool/mypy, setup.cfg#mypy, package:mypy]
      forms:
        - when:
            - pyproject.toml#tool/mypy/files
            - pyproject.toml#tool/mypy/packages
            - pyproject.toml#tool/mypy/modules
            - "*mypy.ini#mypy/files"
            - "*mypy.ini#mypy/packages"
            - "*mypy.ini#mypy/modules"
            - setup.cfg#mypy/files
            - setup.cfg#mypy/packages
            - setup.cfg#mypy/modules
          arguments: [--no-pretty]
        # In a whole tree, mypy stops at the first two files of one name, such as conftest.py.
        - when: [src/*.py, src/*/*.py]
          arguments: [--no-pretty, src]
        - when: ["*/__init__.py"]
          arguments: [--no-pretty, "{folders}"]
        - arguments: [--no-pretty, .]
    - name: pyright
      signs: [pyrightconfig.json, pyproject.toml#tool/pyright, package:pyright]
      # Without Node, the Python package would download it.
      needs: [node]
      forms: [{arguments: []}]
  runners:
    - name: pytest
      signs:
        - pytest.ini
        - pytest.toml
        - pyproject.toml#tool/pytest
        - setup.cfg#tool:pytest
        - tox.ini#pytest
        - conftest.py
        - "*/conftest.py"
        - package:pytest
      forms: [{arguments: [-q, "{file}"]}]
      extras:
        # A lower bound on coverage would fail any single test.
        - when: [pyproject.toml#tool/pytest=--cov, "*.ini#pytest=--cov", setup.cfg#tool:pytest=--cov]
          arguments: [--no-cov]
        # A project that is not installed cannot be imported otherwise.
        - unless:
            - pyproject.toml#build-system
            - setup.py
            - pyproject.toml#tool/pytest=pythonpath
            - "*.ini#pytest=pythonpath"
            - setup.cfg#tool:pytest=pythonpath
          arguments: [-o, pythonpath=.]
    - name: unittest
      program: python3
      source: toolchain
      signs: [test*.py, "*/test*.py"]
      forms: [{arguments: [-m, unittest, "{file}"]}]
  setup: |
    uses: actions/setup-python@v5
    with: {python-version: "3.x"}
  installers:
    - when: [uv.lock]
      run: [pip install uv, uv sync --frozen --all-packages --all-extras, "uv pip install {tools}"]
    - when: [poetry.lock]
      run: [pip install poetry, python -m venv .venv, poetry install --all-extras, ".venv/bin/pip install {tools}"]
    - when: [requirements*.txt]
      run:
        - python -m venv .venv
        - for file in requirements*.txt; do .venv/bin/pip install -r "$file"; done
        - .venv/bin/pip install {tools}
    - when: [pyproject.toml#project, setup.py]
      run: [python -m venv .venv, ".venv/bin/pip install --editable . {tools}"]
    - run: [python -m venv .venv, ".venv/bin/pip install {tools}"]

- manifests: [package.json]
  files: ["*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts", "*.vue"]
  programs: [node_modules/.bin]
  only_own_programs: true
  packages: [package.json#dependencies, package.json#devDependencies]
  checks:
    - name: eslint
      signs: [eslint.config.*, .eslintrc, .eslintrc.*, package.json#eslintConfig]
      forms:
        - when: [eslint.config.*]
          arguments: [--no-warn-ignored, "{files}"]
        # Older versions warn of each ignored file, and only `--quiet` stops that.
        - when: [package:typescript]
          arguments: [--quiet, "{files}"]
        - arguments: [--quiet, "{files}"]
          files: ["*.js", "*.jsx", "*.mjs", "*.cjs"]
    - name: biome
      signs: [biome.json, biome.jsonc]
      forms: [{arguments: [lint, --max-diagnostics=none, .]}]
    - name: oxlint
      signs: [.oxlintrc.json, package:oxlint]
      forms: [{arguments: [--format=unix]}]
    - name: vue-tsc
      signs: [package:vue-tsc]
      forms: &typescript
        # Without `--build`, no file of a referenced project is checked.
        - when: [tsconfig.json#references/*]
          arguments: [--build]
        - when: [tsconfig.json]
          arguments: [--noEmit]
          skips_inner_projects: true
    - name: tsc
      signs: [tsconfig.json]
      unless: [package:vue-tsc]
      forms: *typescript
  runners:
    - name: vitest
      signs: [vitest.config.*, vitest.workspace.*, package:vitest]
      forms:
        - arguments: [run, --coverage.enabled=false, "{file}"]
          in_folder: [run, --coverage.enabled=false, --root, "{project}", "{name}"]
    - name: jest
      signs: [jest.config.*, package.json#jest, package:jest]
      forms:
        - arguments: [--coverage=false, --runTestsByPath, "{file}"]
          in_folder: [--coverage=false, "{name}", --projects, "{project}"]
    - name: mocha
      signs: [.mocharc.*, package.json#mocha, package:mocha]
      forms: [{arguments: ["{file}"]}]
    - name: bun-test
      program: bun
      source: separate
      signs: [package.json#scripts/test=bun test]
      forms: [{arguments: [test, "./{file}"]}]
    - name: node-test
      program: node
      source: toolchain
      signs: [package.json#scripts/test=node --test]
      forms: [{arguments: [--test, "{file}"]}]
  setup: |
    uses: actions/setup-node@v4
    with: {node-version: "lts/*"}
  installers:
    - {when: [package-lock.json, npm-shrinkwrap.json], run: [npm ci]}
    - {when: [pnpm-lock.yaml], run: [npx --yes corepack pnpm install --frozen-lockfile]}
    - {when: [yarn.lock], run: [npx --yes corepack yarn install]}
    - {when: [bun.lock, bun.lockb], run: [npx --yes bun install --frozen-lockfile]}
    - {when: [package.json], run: [npm install]}

- manifests: [go.mod]
  files: ["*.go", go.mod]
  checks:
    - name: go-vet
      program: go
      source: toolchain
      signs: [go.mod]
      forms: [{arguments: [vet, ./...], skips_inner_projects: true}]
    - name: golangci-lint
      source: separate
      signs: [.golangci.*]
      needs: [go]
      # By default it prints only the first few results, which may all be old.
      forms: [{when: [go.mod], arguments: [run, --max-issues-per-linter=0, --max-same-issues=0]}]
    - name: staticcheck
      source: separate
      signs: [staticcheck.conf]
      needs: [go]
      forms: [{when: [go.mod], arguments: [./...]}]
  runners:
    - name: go-test
      program: go
      source: toolchain
      signs: [go.mod]
      # Go runs a whole package, and a test proves nothing among others that fail too. The verifier sees the name.
      forms:
        - arguments: [test, -run, TestProof, "./{dir}"]
          in_folder: [test, -C, "{project}", -run, TestProof, ./...]
  setup: |
    uses: actions/setup-go@v5
    with: {go-version: stable, cache: false}
  installers: [{when: [go.mod], run: [go mod download]}]

- manifests: [Cargo.toml]
  files: ["*.rs", Cargo.toml]
  checks:
    - name: clippy
      program: cargo
      source: toolchain
      signs: [Cargo.toml]
      needs: [cargo-clippy]
      # With `-D warnings`, an old warning in one crate would keep the crates that use it from being checked.
      forms: [{arguments: [clippy, --offline, --workspace, --all-targets, --keep-going, --message-format=short]}]
  runners:
    - name: cargo-test
      program: cargo
      source: toolchain
      signs: [Cargo.toml]
      forms:
        - arguments: [test, --offline, --workspace, --test, "{name}"]
          in_folder: [test, --offline, --manifest-path, "{project}/Cargo.toml", --workspace, --test, "{name}"]
  installers: [{when: [Cargo.toml], needs_github_runner: true, run: [rustup component add clippy, cargo fetch]}]

- manifests: [Gemfile]
  files: ["*.rb"]
  packages: [Gemfile.lock]
  checks:
    - name: rubocop
      signs: [.rubocop.yml]
      forms: [{arguments: [--format, emacs, --force-exclusion, "{files}"]}]
  runners:
    - name: rspec
      signs: [.rspec, package:rspec-core]
      program: bundle
      needs: [rspec]
      forms: [{arguments: [exec, rspec, "{file}"]}]

- manifests: [composer.json]
  files: ["*.php"]
  programs: [vendor/bin]
  only_own_programs: true
  checks:
    - name: phpstan
      signs: [phpstan.neon, phpstan.neon.dist, phpstan.dist.neon]
      forms: [{arguments: [analyse, --no-progress, --error-format=raw, "{files}"]}]
  runners:
    - name: phpunit
      signs: [phpunit.xml, phpunit.xml.dist, phpunit.dist.xml]
      forms: [{arguments: ["{file}"]}]
