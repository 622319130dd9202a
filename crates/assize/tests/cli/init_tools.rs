//! How `assize init` finds the project's linters, type checkers and test runners.

use std::fs;

use assize_core::yaml;
use serde_json::Value;

use crate::support::*;

const CONFIG: &str = ".assize/config.yml";
const GITHUB_WORKFLOW: &str = ".github/workflows/assize.yml";

/// Puts a program that passes at `path` in the work tree. It leaves a file `ran` beside the repository, if it can.
fn install(repo: &Repo, path: &str) {
    repo.program("installed", r#"(: > "$SANDBOX/ran") 2>/dev/null; exit 0"#);
    fs::create_dir_all(repo.path(path).parent().unwrap()).unwrap();
    fs::rename(repo.outside("bin/installed"), repo.path(path)).unwrap();
}

fn project(files: &[(&str, &str)], programs: &[&str]) -> Repo {
    let repo = Repo::with_base(&[files, &[(".gitignore", ".venv\nvenv\nnode_modules\n")]].concat());
    for program in programs {
        if program.contains('/') {
            install(&repo, program);
        } else {
            repo.program(program, "exit 0");
        }
    }
    repo
}

fn read_yaml(repo: &Repo, path: &str) -> Value {
    yaml::parse(path, &fs::read(repo.path(path)).unwrap()).unwrap()
}

/// The commands that are switched on: the scanners', and then the test runner's.
fn commands(repo: &Repo) -> Vec<String> {
    let config = read_yaml(repo, CONFIG);
    let scanners = config["quality_gates"]["scanners"].as_array().into_iter().flatten();
    let commands =
        scanners.map(|scanner| &scanner["options"]["command"]).chain([&config["review"]["tests"]["command"]]);
    commands.filter(|command| command.is_array()).map(|command| strings(command).join(" ")).collect()
}

type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str], &'a [&'a str]);

#[test]
fn each_tool_is_found_in_the_form_that_checks_something() {
    let cases: &[Case<'_>] = &[
        (
            &[("pyproject.toml", "\u{feff}[tool]\r\nmypy = {files = ['a']}\r\n")],
            &[".venv/bin/mypy"],
            &["mypy --no-pretty"],
        ),
        (&[("setup.cfg", "[mypy]\nfiles =\n  a\n")], &["venv/bin/mypy"], &["mypy --no-pretty"]),
        (&[("mypy.ini", "[mypy]\n# files = a\n"), ("src/a/b.py", "")], &["mypy"], &["mypy --no-pretty src"]),
        (
            &[("requirements/dev.txt", "MyPy>=1 # types\n"), ("shop/__init__.py", ""), ("tests/__init__.py", "")],
            &["mypy"],
            &["mypy --no-pretty shop"],
        ),
        (
            &[("requirements.txt", "mypy-extensions\n# ruff\n"), ("pyproject.toml", "# [tool.ruff]\n")],
            &["mypy", "ruff"],
            &[],
        ),
        (&[("pyproject.toml", "[tool.ruff")], &["ruff"], &[]),
        (
            &[("tox.ini", "[testenv]\ndeps =\n    flake8\n[pytest]\naddopts = --cov\n"), ("setup.py", "")],
            &["flake8", "pytest"],
            &["flake8 {files}", "pytest -q {file} --no-cov"],
        ),
        (&[("tests/conftest.py", "")], &["pytest"], &["pytest -q {file} -o pythonpath=."]),
        (
            &[
                ("tsconfig.json", "// Parts.\n{\"files\": [], \"references\": [{\"path\": \"a\"},],}"),
                ("a/package.json", "{}"),
                ("a/tsconfig.json", "{}"),
            ],
            &["node_modules/.bin/tsc"],
            &["tsc --build"],
        ),
        (
            &[("tsconfig.json", "{}"), ("package.json", r#"{"devDependencies": {"vue-tsc": "2", "jest": "29"}}"#)],
            &["node_modules/.bin/tsc", "node_modules/.bin/vue-tsc", "node_modules/.bin/jest"],
            &["vue-tsc --noEmit", "jest --coverage=false --runTestsByPath {file}"],
        ),
        (&[("eslint.config.js", "")], &["node_modules/.bin/eslint"], &["eslint --no-warn-ignored {files}"]),
        (&[("package.json", r#"{"scripts": {"test": "node --test"}}"#)], &["node"], &["node --test {file}"]),
        (
            &[("go.mod", "module a\n"), ("examples/go.mod", "")],
            &["go"],
            &["go vet ./...", "go test -run TestProof ./{dir}"],
        ),
        (&[("Cargo.toml", "")], &["cargo"], &["cargo test --offline --workspace --test {name}"]),
        (&[("phpunit.xml", "")], &["vendor/bin/phpunit"], &["vendor/bin/phpunit {file}"]),
        (
            &[("web/package.json", "{}"), ("web/tsconfig.json", "{}"), ("api/pyproject.toml", "[tool.mypy]\n")],
            &["web/node_modules/.bin/tsc", ".venv/bin/mypy"],
            &["env -C api mypy --no-pretty .", "env -C web node_modules/.bin/tsc --noEmit"],
        ),
    ];
    for (files, programs, expected) in cases {
        let repo = project(files, programs);
        repo.assize(&["init"]).run().exits(0);
        assert_eq!(commands(&repo), *expected, "{files:?}");
        assert!(!repo.outside("ran").exists(), "init ran a program of the project");
        repo.assize(&["review", "--uncommitted", "--config", CONFIG, "--dry-run"]).run().exits(0);
    }
}

#[test]
fn a_tool_that_is_not_installed_is_a_comment_and_a_sound_change_passes() {
    let files = [("ruff.toml", ""), ("mypy.ini", "[mypy]\n"), ("tsconfig.json", "{}"), (".venv/pyvenv.cfg", "")];
    let repo = project(&files, &[".venv/bin/ruff", "mypy", "tsc"]);
    let run = repo.assize(&["init"]).run().exits(0);
    assert_has(&run.stdout, "mypy is not installed");
    assert_has(&run.stdout, "tsc is not installed");
    assert_eq!(commands(&repo), ["ruff check --no-fix --output-format=concise ."]);
    assert_has(&fs::read_to_string(repo.path(CONFIG)).unwrap(), "#     command: [mypy, ");

    repo.commit().write("a.py", "a = 1\n");
    let run = repo.assize(&["review", "--uncommitted"]).recorded().model(&Model::approving()).run().passes();
    assert_has(&run.audit()["scans"].to_string(), "ruff");
}

#[test]
fn the_runner_for_most_of_the_code_gets_the_test_command() {
    let files = [("pytest.ini", ""), ("a.py", ""), ("go.mod", ""), ("a.go", ""), ("b.go", "")];
    let repo = project(&files, &["pytest", "go"]);
    assert_has(&repo.assize(&["init"]).run().exits(0).stdout, "there is one test command");
    assert_eq!(commands(&repo), ["go vet ./...", "go test -run TestProof ./{dir}"]);
}

#[test]
fn a_check_is_on_only_if_the_ci_file_installs_it() {
    let files = [("ruff.toml", ""), ("uv.lock", ""), ("go.mod", ""), (".golangci.yml", "")];
    let programs = ["ruff", "go", "golangci-lint"];
    let repo = project(&files, &programs);
    let run = repo.assize(&["init", "--forge", "github"]).run().exits(0);
    assert_has(&run.stdout, "To use golangci-lint: give the CI job");
    assert_eq!(commands(&repo).len(), 3);
    let workflow = read_yaml(&repo, GITHUB_WORKFLOW);
    let steps = workflow["jobs"]["review"]["steps"].as_array().unwrap();
    assert_has(steps[2]["run"].as_str().unwrap(), "uv pip install ruff\n");
    assert!(steps[4]["run"] == "go mod download\n" && steps[5]["id"] == "assize", "{steps:?}");

    let repo = project(&files, &programs);
    assert_has(&repo.assize(&["init", "--forge", "gitlab"]).run().exits(0).stdout, "the CI job does not install it");
    assert_eq!(commands(&repo), ["go test -run TestProof ./{dir}"]);
}

#[test]
fn a_later_workflow_installs_what_the_configuration_names() {
    let repo = project(&[("ruff.toml", "")], &["ruff", "mypy"]);
    assert_has(&repo.assize(&["init"]).run().exits(0).stdout, "Wherever CI reviews, install ruff");
    repo.write("mypy.ini", "[mypy]\n");
    assert_has(&repo.assize(&["init", "--forge", "gitea"]).run().exits(0).stdout, "does not name it");
    let workflow = read_yaml(&repo, ".gitea/workflows/assize.yml").to_string();
    assert_has(&workflow, r"pip install ruff\n");
    assert_lacks(&workflow, "mypy");
}
