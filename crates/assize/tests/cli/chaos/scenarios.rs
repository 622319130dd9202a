//! In each scenario, either a fault strikes something that had to be checked or the change holds a blocking defect.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::case::{Case, STALL};
use super::stage::{MODULES, Stage};
use super::wire::{Fault, MEMBERS, Script, Target};
use crate::support::CHANGED_FILE;

type Scenario = for<'a> fn(&'a Stage, &mut Rng) -> Case<'a>;

pub const SCENARIOS: [(&str, Scenario); 16] = [
    ("first round", |stage, rng| failing(Case::review(&stage.plain, Script::Approve), Target::All, rng)),
    ("tool round", |stage, rng| failing(Case::review(&stage.plain, Script::Call("read_file")), Target::FollowUps, rng)),
    ("repair", |stage, rng| failing(Case::review(&stage.plain, Script::Ramble), Target::FollowUps, rng)),
    ("verifier", |stage, rng| failing(Case::review(&stage.plain, Script::Refute), Target::Verifier, rng)),
    ("one batch", |stage, rng| {
        failing(Case::review(&stage.large, Script::Approve), Target::Batch(rng.usize(..MODULES)), rng)
    }),
    ("recovery", |stage, rng| failing(Case::review(&stage.plain, Script::Object), Target::First(rng.usize(1..3)), rng)),
    ("council member", |stage, rng| failing(council(stage), Target::Member(pick(rng, MEMBERS)), rng)),
    ("review's council member", |stage, rng| {
        let mut case = Case::review(&stage.plain, Script::Approve);
        case.arguments.extend(["--council".into(), "--board".into(), stage.prop("board.yml")]);
        failing(case, Target::Member(pick(rng, MEMBERS)), rng)
    }),
    ("semgrep", |stage, rng| {
        let asked_for = (&stage.optional_semgrep, Script::Call("scanner_semgrep"));
        let (repo, script) = pick(rng, [(&stage.semgrep, Script::Approve), asked_for]);
        scanner(Case::review(repo, script), rng)
    }),
    ("sarif program", |stage, rng| scanner(Case::review(&stage.sarif, Script::Approve), rng)),
    ("git, commits", |stage, rng| git(committed(stage, rng), rng.usize(1..=4), rng)),
    ("git, uncommitted work", |stage, rng| git(uncommitted(stage, rng), rng.usize(1..=8), rng)),
    ("disk", disk),
    ("closed pipe", closed_pipe),
    ("signal", signal),
    ("several at once", several),
];

fn pick<T, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    rng.choice(choices).unwrap()
}

fn council(stage: &Stage) -> Case<'_> {
    let arguments = ["council", &stage.prop("pack.yml"), "--board", &stage.prop("board.yml")];
    Case::new(&stage.plain, Script::Approve, &arguments)
}

fn committed<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let arguments: [&[&str]; 3] = [&["review"], &["review", "--base", "main"], &["review", "--commit", "HEAD~"]];
    Case::new(&stage.plain, Script::Object, pick(rng, arguments))
}

fn uncommitted<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let ways: [(_, &[&str]); 4] = [
        (&stage.unstaged, &["review"]),
        (&stage.unstaged, &["review", "--uncommitted"]),
        (&stage.unstaged, &["review", "--patch", "../change.patch"]),
        (&stage.staged, &["review", "--staged"]),
    ];
    let (repo, arguments) = pick(rng, ways);
    Case::new(repo, Script::Object, arguments)
}

/// A change with a blocking defect, named in any way.
fn defective<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let scanned = Case::review(pick(rng, [&stage.semgrep, &stage.sarif]), Script::Object);
    let cases = [committed(stage, rng), uncommitted(stage, rng), scanned];
    pick(rng, cases)
}

fn reply_fault(rng: &mut Rng) -> (&'static str, Fault) {
    let percent = if rng.u8(..4) == 0 { 0 } else { rng.usize(..100) };
    let hollow =
        ["{}", "null", r#"{"choices":[]}"#, r#"{"choices":[{}]}"#, r#"{"error":{"message":"busy"}}"#, "<html>"];
    let wrong = ["Looks good!", "{}", "[]", r#"{"verdict":"approve"}"#, r#"{"verdict":"refuted"}"#, r#"{"score":1}"#];
    let faults = [
        ("dropped", Fault::Dropped(percent)),
        ("stalled", Fault::Stalled(percent)),
        ("slow", Fault::Slow),
        ("huge", Fault::Huge),
        ("HTTP error", Fault::Status(pick(rng, [408, 429, 500, 502, 503, 529]))),
        ("HTTP error", Fault::Status(pick(rng, [204, 302, 400, 401, 403, 404, 413]))),
        ("not HTTP", Fault::NotHttp),
        ("garbled body", Fault::GarbledBody(percent)),
        ("cut body", Fault::CutBody(percent)),
        ("cut answer", Fault::CutAnswer(percent)),
        ("cut off or filtered", Fault::Finish(pick(rng, ["length", "content_filter"]))),
        ("hollow body", Fault::Hollow(pick(rng, hollow))),
        ("wrong answer", Fault::WrongAnswer(pick(rng, wrong))),
        ("cut prompt", Fault::CutPrompt),
    ];
    pick(rng, faults)
}

/// Retries and repairs meet further faults.
fn failing<'a>(mut case: Case<'a>, target: Target, rng: &mut Rng) -> Case<'a> {
    let (names, replies): (Vec<_>, Vec<_>) = (0..rng.usize(1..=3)).map(|_| reply_fault(rng)).unzip();
    // Without a `Retry-After` to go by, the waits between attempts add up to seconds.
    case.faults.needs_timeout |= replies.iter().any(|fault| matches!(fault, Fault::Dropped(_) | Fault::NotHttp));
    (case.fault, case.faults.target, case.faults.replies) = (format!("model: {}", names[0]), target, replies);
    case
}

fn scanner<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    let cut = format!(r#"dd if="$REPORT" bs=1 count={} 2> /dev/null"#, rng.usize(1..60));
    let (whole, part) = (r#"cat "$REPORT""#, pick(rng, ["true", &cut, r#"cat "$REPORT""#]));
    // Each program's reader finds its own way of saying so in this one report.
    let unfinished = json!({"results": [], "paths": {"scanned": [CHANGED_FILE]},
        "errors": [{"level": "warn", "type": "Timeout", "path": CHANGED_FILE, "message": "Timeout"}],
        "version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [],
        "invocations": [{"executionSuccessful": false}]}]});
    let hollow = pick(rng, ["", "{}", "null", "[]", r#"{"version":"2.1.0","runs":[]}"#, r#"{"results":[]}"#]);
    let faults = [
        ("killed", format!("{part}; kill -s {} $$", pick(rng, ["KILL", "TERM", "SEGV"]))),
        ("killed, with a child", format!("{STALL} & {part}; kill -s KILL $$")),
        ("failed", format!("{part}; exit {}", pick(rng, [2, 7, 127, 137]))),
        ("stalled", format!("trap '' INT TERM HUP; {part}; {STALL} & wait")),
        ("cut", cut.clone()),
        ("garbled", format!(r"{cut}; printf '\000\377'; {whole}")),
        ("hollow", format!("echo '{hollow}'")),
        ("unfinished", format!("echo '{unfinished}'")),
    ];
    // A flood is costly, so it is rare.
    let (name, script) = if rng.u8(..60) == 0 { ("huge", format!("{whole} /dev/zero")) } else { pick(rng, faults) };
    case.faults.needs_timeout |= name == "stalled";
    (case.fault, case.faults.scanner) = (format!("scanner: {name}"), Some(script));
    case
}

fn git<'a>(mut case: Case<'a>, call: usize, rng: &mut Rng) -> Case<'a> {
    let most = pick(rng, [40, 400, 1500]);
    // Git runs in the background, so that the wrapper goes on once the bytes have passed even if git still waits.
    let first = |bytes| {
        format!(r#"exec 7<&0; {{ git "$@" <&7 & }} | dd bs=1 count={bytes} 2> /dev/null; exec 7<&- < /dev/null"#)
    };
    let cut = first(rng.usize(1..most));
    let faults = [
        ("failed", format!("echo 'fatal: out of memory' >&2; exit {}", pick(rng, [1, 128, 255]))),
        ("killed", "kill -s KILL $$".to_owned()),
        ("stalled", format!("trap '' INT TERM HUP; {STALL} & wait")),
        ("cut, then failed", format!("{cut}; exit 128")),
        ("cut, then killed", format!("{cut}; kill -s KILL $$")),
        // Within the first record: a list that ends between two, with exit 0, cannot be told from a shorter one.
        ("cut, with exit 0", format!("{}; exit 0", first(rng.usize(1..10)))),
        ("garbled", r#"printf '\377?\n'; exec git "$@""#.to_owned()),
    ];
    let (name, script) = pick(rng, faults);
    case.faults.needs_timeout |= name == "stalled";
    (case.fault, case.faults.git) = (format!("git: {name}"), Some((call, script)));
    case
}

fn disk<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let sound = |rng: &mut Rng| pick(rng, [Case::review(&stage.plain, Script::Approve), council(stage)]);
    let kinds = if cfg!(target_os = "linux") { 7 } else { 4 };
    let (name, before, mut case) = match rng.u8(..kinds) {
        0 => ("file size limit", format!("ulimit -f {}", rng.u8(..2)), sound(rng)),
        1 => ("file size limit", format!("ulimit -f {}", rng.u8(..12)), defective(stage, rng)),
        2 => ("no temporary folder", "TMPDIR=/dev/null/tmp".into(), defective(stage, rng)),
        3 => ("no cache folder", "XDG_CACHE_HOME=/dev/null/cache".into(), defective(stage, rng)),
        4 => ("full", pick(rng, ["AUDIT=/dev/full", "exec > /dev/full"]).into(), sound(rng)),
        5 => ("full", "SARIF=/dev/full".into(), Case::review(&stage.plain, Script::Approve)),
        _ => ("full", pick(rng, ["exec 2> /dev/full", "exec > /dev/full 2>&1"]).into(), defective(stage, rng)),
    };
    (case.fault, case.faults.before) = (format!("disk: {name}"), before);
    case
}

fn closed_pipe<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let mut case = defective(stage, rng);
    case.arguments.extend(["--format", pick(rng, ["text", "json", "sarif", "markdown", "gitlab"])].map(String::from));
    case.fault = "closed pipe".into();
    case.faults.before = pick(rng, ["exec >&8", "exec 2>&8", "exec >&8 2>&8"]).into();
    case
}

fn signal<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let mut case = defective(stage, rng);
    if rng.u8(..4) == 0 {
        case = council(stage);
        (case.faults.target, case.faults.replies) = (Target::Member(pick(rng, MEMBERS)), vec![Fault::Stalled(0)]);
    }
    interrupted(case, rng)
}

fn interrupted<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    // Several scales, so that every step is hit however fast the machine is.
    let most = pick(rng, [20_000, 80_000, 300_000]);
    let name = pick(rng, ["INT", "TERM", "HUP", "QUIT"]);
    (case.fault, case.faults.signal) =
        (format!("signal: {name}"), Some((name, Duration::from_micros(rng.u64(..most)))));
    case
}

fn several<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let mut case = Case::review(pick(rng, [&stage.semgrep, &stage.sarif]), Script::Object);
    case.arguments.extend(rng.bool().then(|| "--uncommitted".to_owned()));
    case = failing(scanner(case, rng), Target::First(rng.usize(1..4)), rng);
    if rng.bool() {
        case = git(case, rng.usize(1..=8), rng);
    }
    if rng.bool() {
        case = interrupted(case, rng);
    }
    case.faults.before = pick(rng, ["", "exec >&8", "ulimit -f 2"]).into();
    Case { fault: "several".into(), ..case }
}
