//! Runs the commands of the tutorial, and checks the output that it shows.

use std::path::Path;

use crate::support::*;

const TUTORIAL: &str = include_str!("../../../../../docs/tutorial.md");

const IDENTITY: &str = "git config --global user.name reader; git config --global user.email reader@example.com";

fn blocks(kind: &str) -> impl Iterator<Item = &'static str> {
    TUTORIAL.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(kind)?.strip_prefix('\n'))
}

#[test]
#[ignore = "needs semgrep"]
fn the_tutorial_works_as_typed() {
    let repo = Repo::empty();
    let script = repo
        .write_outside("tutorial/script.sh", format!("exec 2>&1\n{IDENTITY}\n{}", blocks("sh").collect::<String>()));
    let binary = Path::new(env!("CARGO_BIN_EXE_assize")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let output =
        repo.command("sh").arg(script).env("PATH", path).current_dir(repo.outside("tutorial")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut rest = printed.as_str();
    for line in blocks("text").flat_map(str::lines) {
        rest = rest.split_once(line).unwrap_or_else(|| panic!("no `{line}` at its place in:\n{printed}")).1;
    }
    assert!(repo.outside("tutorial/report.html").exists());
}
