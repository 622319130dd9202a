//! The limits of a command, and its end.

use std::fs;
use std::time::{Duration, Instant};

use assize_sandbox::{Error, Limits};

use crate::machine::{Machine, limits, on_every_machine};

/// Counts the processes that have the machine's home folder among their arguments.
fn survivors(machine: &Machine) -> usize {
    let arguments = fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| fs::read(entry.path().join("cmdline")));
    arguments.filter(|arguments| String::from_utf8_lossy(arguments).contains(machine.home.to_str().unwrap())).count()
}

#[test]
fn a_daemon_does_not_outlive_the_command() {
    on_every_machine(|machine| {
        assert_eq!(machine.script(r#"probe daemon "$1" && echo started"#), "started\n");
        assert_eq!(survivors(machine), 0);
    });
}

#[test]
fn time_is_capped() {
    on_every_machine(|machine| {
        let brief = Limits { deadline: Instant::now() + Duration::from_millis(200), ..limits() };
        let result = machine.try_script(r#"probe daemon "$1"; sleep 600"#, brief);
        assert!(matches!(result, Err(Error::TimedOut)), "{result:?}");
        assert_eq!(survivors(machine), 0);
    });
}

#[test]
fn output_is_capped() {
    on_every_machine(|machine| {
        for script in [r#"probe daemon "$1"; yes; sleep 600"#, "yes >&2; sleep 600"] {
            let result = machine.try_script(script, limits());
            assert!(matches!(result, Err(Error::TooMuchOutput(_))), "{result:?}");
        }
    });
}

#[test]
fn the_memory_of_all_processes_is_capped() {
    on_every_machine(|machine| {
        machine.settings.max_memory_mb = Some(50);
        let result = machine.try_script("probe allocate 30 & probe allocate 30", limits());
        assert!(matches!(result, Err(Error::TooMuchMemory(50))), "{result:?}");
    });
}

#[test]
fn processes_are_capped() {
    on_every_machine(|machine| {
        machine.settings.max_processes = Some(20);
        let result = machine.try_script(r#"for i in $(seq 30); do probe daemon "$1"; done; sleep 600"#, limits());
        assert!(matches!(result, Err(Error::TooManyProcesses(20))), "{result:?}");
        assert_eq!(survivors(machine), 0);
    });
}

#[test]
fn the_ending_of_a_command_is_told_from_a_failure_to_start() {
    on_every_machine(|machine| {
        let sandbox = machine.sandbox();
        let run = |words: &[&str]| sandbox.run(&words.iter().map(ToString::to_string).collect::<Vec<_>>(), limits());
        assert_eq!(run(&["sh", "-c", "exit 7"]).unwrap().status.code(), Some(7));
        assert_eq!(run(&["sh", "-c", "kill -9 $$"]).unwrap().status.code(), None);
        assert!(matches!(run(&["no-such-program"]), Err(Error::NotFound(_))));
        assert!(matches!(run(&["/dev/null"]), Err(Error::NotStarted(_))));
    });
}

#[test]
fn the_scratch_folder_goes_even_if_it_was_made_read_only() {
    on_every_machine(|machine| {
        let root = machine.script("mkdir -p a/b; touch a/b/c; chmod 0 a/b a; printf %s $PWD");
        assert!(root.ends_with("/tree") && !fs::exists(root).unwrap());
    });
}
