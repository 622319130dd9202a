//! In each scenario, either a fault strikes something that had to be checked or the change holds a blocking defect.

use fastrand::Rng;
use serde_json::json;

use super::case::Case;
use super::faults::{damaged, failing, failing_with, git, interrupted, pick, program, stream_fault};
use super::stage::{MODULES, Stage};
use super::wire::{Fault, MEMBERS, Script, Target};
use crate::support::Repo;

type Scenario = for<'a> fn(&'a Stage, &mut Rng) -> Case<'a>;

pub const SCENARIOS: [(&str, Scenario); 24] = [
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
        program(Case::review(repo, script), rng)
    }),
    ("sarif program", |stage, rng| program(Case::review(&stage.sarif, Script::Approve), rng)),
    ("git, commits", |stage, rng| git(committed(stage, rng), rng.usize(1..=4), rng)),
    ("git, uncommitted work", |stage, rng| git(uncommitted(stage, rng), rng.usize(1..=8), rng)),
    ("disk", disk),
    ("closed pipe", closed_pipe),
    ("signal", signal),
    ("several at once", several),
    ("stream", |stage, rng| {
        let (case, target) = match rng.u8(..3) {
            0 => (Case::review(&stage.plain, Script::Approve), Target::All),
            1 => (Case::review(&stage.plain, Script::Refute), Target::Verifier),
            _ => (council(stage), Target::Member(pick(rng, MEMBERS))),
        };
        failing_with(case, target, rng, |rng| stream_fault(rng, 0))
    }),
    ("objection in a broken stream", |stage, rng| objection_cut(stage, Target::First(1), rng)),
    ("fallback", fallback),
    ("carried finding", |stage, rng| any_fault(going_on(stage, Script::Forget), rng)),
    ("damaged memory", |stage, rng| damaged_input(going_on(stage, Script::Object), rng)),
    ("stop hook", |stage, rng| {
        let case = hook(pick(rng, [&stage.plain, &stage.unstaged, &stage.staged, &stage.mended_on_disk]), "stop", rng);
        if rng.u8(..6) == 0 { damaged_input(case, rng) } else { any_fault(case, rng) }
    }),
    ("tool hook", |stage, rng| {
        let case = hook(&stage.plain, "pre-tool", rng);
        if rng.bool() { cut_input(case, rng) } else { outside_fault(case, rng) }
    }),
    ("program as the model", |stage, rng| {
        let mut case = Case::review(&stage.plain, Script::Approve);
        case.environment = vec![("ASSIZE_PROVIDER", "command"), ("ASSIZE_COMMAND", "agent")];
        program(case, rng)
    }),
];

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

fn several<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let mut case = Case::review(pick(rng, [&stage.semgrep, &stage.sarif]), Script::Object);
    case.arguments.extend(rng.bool().then(|| "--uncommitted".to_owned()));
    case = failing(program(case, rng), Target::First(rng.usize(1..4)), rng);
    if rng.bool() {
        case = git(case, rng.usize(1..=8), rng);
    }
    if rng.bool() {
        case = interrupted(case, rng);
    }
    case.faults.before = pick(rng, ["", "exec >&8", "ulimit -f 2"]).into();
    Case { fault: "several".into(), ..case }
}

/// Half of the answer is enough to see that it objects.
fn objection_cut<'a>(stage: &'a Stage, target: Target, rng: &mut Rng) -> Case<'a> {
    failing_with(Case::review(&stage.plain, Script::Waver), target, rng, |rng| stream_fault(rng, 50))
}

fn fallback<'a>(stage: &'a Stage, rng: &mut Rng) -> Case<'a> {
    let mut case = match rng.u8(..3) {
        0 => failing(Case::review(&stage.plain, Script::Approve), Target::All, rng),
        1 => failing(Case::review(&stage.plain, Script::Object), Target::Member("reviewer"), rng),
        _ => objection_cut(stage, Target::Member("reviewer"), rng),
    };
    case.environment.push(("ASSIZE_FALLBACK_MODELS", "spare,last"));
    case
}

fn going_on(stage: &Stage, script: Script) -> Case<'_> {
    let mut case = Case::new(&stage.blocked_once, script, &["review", "--base", "main", "--since"]);
    case.input = stage.earlier_record.clone();
    case
}

fn hook<'a>(repo: &'a Repo, event: &str, rng: &mut Rng) -> Case<'a> {
    let agent = pick(rng, ["claude-code", "codex"]);
    let mut case = Case::new(repo, Script::Object, &["hook", event, "--agent", agent]);
    let event = json!({"session_id": "one", "cwd": repo.path(""), "stop_hook_active": false,
        "tool_name": "Bash", "tool_input": {"command": "git push --force origin main"}});
    case.input = event.to_string();
    case
}

fn damaged_input<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    let (name, input) = damaged(&case.input, rng);
    (case.fault, case.faults.input) = (format!("input: {name}"), Some(input));
    case
}

/// Other damage could make the command a harmless one.
fn cut_input<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    let input = case.input.as_bytes()[..rng.usize(..case.input.len())].to_vec();
    (case.fault, case.faults.input) = ("input: cut".into(), Some(input));
    case
}

fn any_fault<'a>(case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    if rng.u8(..3) == 0 { failing(case, Target::All, rng) } else { outside_fault(case, rng) }
}

/// A fault of anything but the model.
fn outside_fault<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    let most_calls = pick(rng, [3, 8, 24]);
    match rng.u8(..4) {
        0 => interrupted(case, rng),
        1 => {
            let faults = ["XDG_STATE_HOME=/dev/null/state", "ulimit -f 0", "ulimit -f 2", "exec >&8", "exec 2>&8"];
            (case.fault, case.faults.before) = ("disk or pipe".into(), pick(rng, faults).into());
            case
        }
        _ => git(case, rng.usize(1..=most_calls), rng),
    }
}
