//! A scratch repository that is isolated from the machine's git settings and environment.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::{ADDED_LINE, CHANGED_FILE, Invocation, Model};

/// The only real programs on the PATH, so that an installed scanner is never found by chance.
const REAL_PROGRAMS: [&str; 4] = ["git", "sh", "cat", "sleep"];

/// A repository on the branch `main`, with its own HOME, PATH and TMPDIR beside it.
pub struct Repo {
    sandbox: TempDir,
}

impl Repo {
    /// Creates a repository with no commits.
    pub fn empty() -> Self {
        let repo = Self { sandbox: TempDir::new().unwrap() };
        for folder in ["repo", "home", "bin", "tmp"] {
            fs::create_dir(repo.outside(folder)).unwrap();
        }
        for name in REAL_PROGRAMS {
            repo.real_program(name);
        }
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    /// Creates a repository with `files` committed on `main`, and checks out a new branch `topic`.
    pub fn with_base(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, content) in files {
            repo.write(path, content);
        }
        repo.commit().git(&["switch", "-qc", "topic"]);
        repo
    }

    /// Creates a small project with `config` on `main`, and a commit on `topic` that adds [`ADDED_LINE`].
    pub fn with_change(config: &str) -> Self {
        Self::with_change_over(&[(".assize/config.yml", config)])
    }

    /// Creates a small project with `files` added on `main`, and a commit on `topic` that adds [`ADDED_LINE`].
    pub fn with_change_over(files: &[(&str, &str)]) -> Self {
        let cart = |line: &str| format!("def cart_total(prices):\n    {line}\n    return subtotal\n");
        let before = cart("subtotal = sum(prices)");
        let project = [
            (CHANGED_FILE, before.as_str()),
            ("shop/checkout.py", "from shop.cart import cart_total\n\ndef pay(order):\n    return cart_total(order)\n"),
            ("tests/test_cart.py", "def test_empty():\n    assert cart_total([]) == 0\n"),
        ];
        let repo = Self::with_base(&[&project, files].concat());
        repo.write(CHANGED_FILE, cart(ADDED_LINE)).commit();
        repo
    }

    /// Creates a project with `config` and a submodule at `libs/core`, which holds `rates.py`. `topic` adds nothing.
    pub fn with_submodule(config: &str) -> Self {
        let repo = Self::empty();
        repo.write("libs/core/rates.py", "RATE = 1\n").write(".assize/config.yml", config);
        let origin = repo.outside("core.git").display().to_string();
        for command in [
            &["init", "-q", "-b", "main"][..],
            &["add", "-A"],
            &["commit", "-qm", "Start"],
            &["init", "-q", "--bare", &origin],
            &["remote", "add", "origin", &origin],
            &["push", "-q", "origin", "main"],
        ] {
            repo.git(&[&["-C", "libs/core"], command].concat());
        }
        repo.commit().git(&["switch", "-qc", "topic"]);
        repo
    }

    /// A path in the work tree.
    pub fn path(&self, path: &str) -> PathBuf {
        self.outside("repo").join(path)
    }

    /// A path beside the repository. Fake programs can refer to that folder as `$SANDBOX`.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.sandbox.path().join(name)
    }

    /// Writes a file in the work tree.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        write(&self.path(path), content.as_ref());
        self
    }

    /// Writes a file beside the repository, and returns its path.
    pub fn write_outside(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        write(&self.outside(name), content.as_ref());
        self.outside(name).to_str().unwrap().to_owned()
    }

    /// Commits all of the work tree.
    pub fn commit(&self) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Work"]);
        self
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        let mut git = self.command("git");
        let output = git.args(identity).args(["-c", "maintenance.auto=false"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Puts a shell script on the PATH.
    pub fn program(&self, name: &str, script: &str) -> &Self {
        let text = format!("#!/bin/sh\nSANDBOX='{}'\n{script}\n", self.sandbox.path().display());
        let (draft, program) = (self.write_outside("draft", text), self.outside("bin").join(name));
        // `cp` writes the file. A write handle in this process could leak into another test's fork, and running the
        // script would then fail with "text file busy".
        assert!(Command::new("cp").arg(draft).arg(&program).status().unwrap().success());
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Puts one of the machine's programs on the PATH.
    pub fn real_program(&self, name: &str) -> &Self {
        let path = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
        symlink(found.unwrap_or_else(|| panic!("{name} is not on the PATH")), self.outside("bin").join(name)).unwrap();
        self
    }

    /// Installs a fake `semgrep` that reports an error on each of `lines` of [`CHANGED_FILE`].
    /// When it runs, it creates the file `semgrep-ran` beside the repository.
    pub fn fake_semgrep(&self, lines: &[u32]) -> &Self {
        let result = |line: &u32| {
            json!({"check_id": "rules.skipped-item", "path": CHANGED_FILE,
                "start": {"line": line, "col": 1}, "end": {"line": line, "col": 9},
                "extra": {"severity": "ERROR", "message": "A slice drops an item"}})
        };
        let results: Vec<_> = lines.iter().map(result).collect();
        let report = json!({"results": results, "errors": [], "paths": {"scanned": [CHANGED_FILE]}});
        self.write_outside("semgrep.json", report.to_string());
        self.program("semgrep", r#": > "$SANDBOX/semgrep-ran"; cat "$SANDBOX/semgrep.json""#)
    }

    /// Creates the project of [`Self::with_change`], with Semgrep and a rule pack appended to `config`.
    pub fn with_semgrep(required: bool, config: &str) -> Self {
        let scanner = format!("{{engine: semgrep, required: {required}, options: {{rule_packs: [rules/shop.yml]}}}}");
        let config = format!("{config}\nquality_gates:\n  scanners: [{scanner}]\n");
        let pack =
            "rules:\n- {id: skipped-item, languages: [python], severity: ERROR, message: m, pattern: '$X[1:]'}\n";
        Self::with_change_over(&[(".assize/config.yml", &config), ("rules/shop.yml", pack)])
    }

    /// A command in the work tree, with a cleared environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).stdin(Stdio::null()).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        for (name, folder) in [("HOME", "home"), ("PATH", "bin"), ("TMPDIR", "tmp")] {
            command.env(name, self.outside(folder));
        }
        // Half a second allows immediate retries, and keeps tests of outages from waiting.
        command.env("ASSIZE_RETRY_SECONDS", "0.5");
        if !cfg!(target_os = "linux") {
            // There is no built-in sandbox, and the tests' own scripts need none.
            command.env("ASSIZE_SANDBOX_COMMAND", "/usr/bin/env");
        }
        command.envs(std::env::var_os("LLVM_PROFILE_FILE").map(|file| ("LLVM_PROFILE_FILE", file)));
        command
    }

    /// Prepares `assize ARGUMENTS`.
    pub fn assize(&self, arguments: &[&str]) -> Invocation {
        Invocation::new(self.command(env!("CARGO_BIN_EXE_assize")), self.sandbox.path()).args(arguments)
    }

    /// Prepares `assize review --base main`, with the audit and SARIF files switched on.
    pub fn review(&self) -> Invocation {
        self.assize(&["review", "--base", "main"]).recorded()
    }

    /// Prepares a review under the central policy `policy`, which is written to `central/` beside the repository.
    pub fn review_under(&self, policy: &str) -> Invocation {
        self.write_outside("central/.assize/config.yml", policy);
        self.review().env("ASSIZE_POLICY", self.outside("central"))
    }

    /// Where [`Self::review_again`] keeps its record.
    pub fn last_record(&self) -> String {
        self.outside("last.json").display().to_string()
    }

    /// Prepares a review that continues (`--since`) from [`Self::last_record`], and then overwrites that record.
    pub fn review_again(&self, model: &Model) -> Invocation {
        let last = self.last_record();
        self.assize(&["review", "--base", "main", "--since", &last]).recorded_at(&last).model(model)
    }
}

fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
