//! The repositories and fake programs that all cases share. No case writes to them.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::wire::{MEMBERS, Script, Server, Target};
use crate::support::*;

pub const MODULES: usize = 4;

/// A fake program finds its case's folder at the head of the PATH, which even a scanner is given.
/// In the sandbox it can read only the folders of the PATH, and cannot write `struck`.
const PROGRAM: &str = r#"CASE=${PATH%%:*}; REPORT="$SANDBOX/bin/${0##*/}.json"
if [ -f "$CASE/program-fault" ]; then true > "$CASE/struck"; . "$CASE/program-fault"; else cat "$REPORT"; fi"#;

/// Numbers its calls, safely side by side, and hands the chosen one to the fault.
const GIT: &str = r#"CASE=${PATH%%:*}; PATH=${PATH##*:}; call=1; set -C
until { true > "$CASE/git-call-$call"; } 2> /dev/null; do call=$((call + 1)); done; set +C
if [ -f "$CASE/git-fault-$call" ]; then true > "$CASE/struck"; . "$CASE/git-fault-$call"; else exec git "$@"; fi"#;

/// If the configuration were lost, a warning would pass.
const STRICT: &str = "gate: {fail_on: warning}\n";

pub struct Stage {
    pub binary: PathBuf,
    /// Holds the fake programs, the council's pack and its board.
    pub props: Repo,
    /// The defect is in the last commit but one.
    pub plain: Repo,
    /// The defect is only in the work tree.
    pub unstaged: Repo,
    pub staged: Repo,
    /// A secret is staged, and gone from the work tree.
    pub mended_on_disk: Repo,
    /// Takes several batches.
    pub large: Repo,
    pub semgrep: Repo,
    pub optional_semgrep: Repo,
    pub sarif: Repo,
    /// Has gained a commit since the review in `earlier_record` found the defect.
    pub blocked_once: Repo,
    pub earlier_record: String,
}

impl Stage {
    pub fn new() -> Self {
        let binary = std::env::var_os("ASSIZE_FAULT_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_assize").into());
        let plain = Repo::with_change(STRICT);
        plain.write("about.py", "NAME = 'shop'\n").commit();
        let large = Repo::with_change("review: {max_prompt_tokens: 3000}\n");
        for number in 0..MODULES {
            let line = |line| format!("value_{number}_{line} = compute({line})\n");
            large.write(&format!("part{number}/module.txt"), (0..100).map(line).collect::<String>());
        }
        large.commit();
        let mended_on_disk = Repo::with_base(&[]);
        mended_on_disk.write("a.py", format!("key = '{}'\n", token())).git(&["add", "."]);
        mended_on_disk.write("a.py", "key = read()\n");
        let linter = "{engine: sarif, name: lint, options: {command: [lint, '{files}']}}";
        let binary = std::path::absolute(binary).unwrap();
        let (blocked_once, earlier_record) = blocked_once(&binary);
        Self {
            binary,
            blocked_once,
            earlier_record,
            props: props(),
            plain,
            unstaged: uncommitted("--mixed"),
            staged: uncommitted("--soft"),
            mended_on_disk,
            large,
            semgrep: Repo::with_semgrep(true, STRICT),
            optional_semgrep: Repo::with_semgrep(false, STRICT),
            sarif: Repo::with_change(&format!("{STRICT}quality_gates: {{scanners: [{linter}]}}\n")),
        }
    }

    pub fn prop(&self, name: &str) -> String {
        self.props.outside(name).to_str().unwrap().to_owned()
    }
}

fn blocked_once(binary: &Path) -> (Repo, String) {
    let (repo, server) = (Repo::with_change(STRICT), Server::start(Script::Object, Target::None, Vec::new()));
    let mut review = repo.command(binary);
    let output =
        review.args(["review", "--base", "main", "--format", "json"]).envs(server.environment()).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    repo.write("about.py", "NAME = 'shop'\n").commit();
    (repo, String::from_utf8(output.stdout).unwrap())
}

fn uncommitted(reset: &str) -> Repo {
    let repo = Repo::with_change(STRICT);
    repo.write("about.py", "NAME = 'shop'\n").commit();
    repo.write_outside("change.patch", repo.git(&["diff", "main"]) + "\n");
    repo.git(&["reset", "-q", reset, "main"]);
    repo
}

fn props() -> Repo {
    let props = Repo::empty();
    let semgrep = json!({"results": [], "errors": [], "paths": {"scanned": [CHANGED_FILE]}});
    let sarif = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": []}]});
    props.write_outside("bin/semgrep.json", semgrep.to_string());
    props.write_outside("bin/lint.json", sarif.to_string());
    let approval =
        json!({"summary": "The total still counts every price in the cart.", "verdict": "approve", "issues": []});
    props.write_outside("bin/agent.json", approval.to_string());
    props.write_outside("pack.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    let members = MEMBERS.map(|name| json!({"name": name, "model": name}));
    props.write_outside("board.yml", json!({"members": members}).to_string());
    // `dd` passes bytes on as they come, which a conversation with `git cat-file` needs.
    props.real_program("dd").program("counting-git", GIT);
    for name in ["semgrep", "lint", "agent"] {
        props.program(name, PROGRAM);
    }
    std::fs::create_dir(props.outside("wrapped")).unwrap();
    std::fs::rename(props.outside("bin/counting-git"), props.outside("wrapped/git")).unwrap();
    props
}
