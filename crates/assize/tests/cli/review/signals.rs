//! An interrupted review leaves nothing behind, and the next one clears up after a killed one.

use std::fs;
use std::process::Command;

use crate::support::*;

/// A scanner with a child of its own. Both ignore polite signals, and their ids go to `pids`.
const STUBBORN: &str = r#"trap '' INT TERM HUP; sleep 600 & echo "$$ $!" > "$SANDBOX/pids"; wait"#;

/// An orphan may stay a zombie where nothing reaps it, as in a container.
fn is_running(pid: &str) -> bool {
    if cfg!(target_os = "linux") {
        return fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    }
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|letter| *letter != b'Z')
}

#[test]
fn a_signal_ends_the_scanners_process_group_and_leaves_no_file() {
    for (signal, code) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let repo = Repo::with_semgrep(true, "gate: {inconclusive: warn}");
        let running = repo.program("semgrep", STUBBORN).review().args(&["--uncommitted"]).spawn();
        let pids =
            wait_for("the scanner", || fs::read_to_string(repo.outside("pids")).ok().filter(|p| p.ends_with('\n')));
        let scratch_folders = || fs::read_dir(repo.outside("tmp")).unwrap().count();
        assert!(scratch_folders() > 0 && pids.split_whitespace().all(is_running));

        running.signal(signal);
        let run = running.wait().exits(code);
        wait_for("the scanner's processes to end", || (!pids.split_whitespace().any(is_running)).then_some(()));
        assert!(run.records.is_empty() && run.stdout.is_empty(), "{}", run.everything());
        assert_eq!(scratch_folders(), 0);
    }
}

#[test]
fn the_next_run_removes_the_folders_of_a_killed_one() {
    let repo = Repo::with_semgrep(true, "");
    let waiting = r#": > "$SANDBOX/started"; while [ -e "$SANDBOX/started" ]; do sleep 0.1; done"#;
    let running = repo.program("semgrep", waiting).review().spawn();
    wait_for("the scanner", || repo.outside("started").exists().then_some(()));
    let scratch_folders = || fs::read_dir(repo.outside("tmp")).unwrap().count();
    repo.assize(&["rules"]).run().exits(0);
    assert!(scratch_folders() > 0, "the folders of a living run were removed");

    running.signal("KILL");
    running.wait();
    repo.assize(&["rules"]).run().exits(0);
    assert_eq!(scratch_folders(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_sandboxed_process_ends_with_assize_however_that_ends() {
    for signal in ["INT", "KILL"] {
        let config = "quality_gates: {scanners: [{engine: command, name: own, options: {command: [check]}}]}\n";
        let repo = Repo::with_base(&[(".assize/config.yml", config), ("a.py", "a = 1\n")]);
        repo.git(&["rm", "-q", "a.py"]);
        // The process is known by an argument, since its id may be of another namespace.
        let mark = repo.outside("stubborn").display().to_string();
        let script = format!("trap '' INT TERM HUP; /bin/sh -c 'sleep 600; :' '{mark}' & wait");
        let is_alive = || {
            let all = fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| fs::read(entry.path().join("cmdline")));
            all.into_iter().any(|arguments| String::from_utf8_lossy(&arguments).contains(&mark))
        };
        let running = repo.commit().program("check", &script).review().spawn();
        wait_for("the process", || is_alive().then_some(()));

        running.signal(signal);
        running.wait();
        wait_for("the process to end", || (!is_alive()).then_some(()));
        if signal == "KILL" {
            repo.assize(&["rules"]).run().exits(0);
        }
        assert_eq!(fs::read_dir(repo.outside("tmp")).unwrap().count(), 0);
    }
}
