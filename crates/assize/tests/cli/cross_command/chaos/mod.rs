//! Seeded faults at every step of a review, a council and a hook, in cases where a pass or a GO would be wrong.
//!
//! `ASSIZE_FAULT_CASES` sets how many cases run, `ASSIZE_FAULT_SEED` the first one's seed (the others count up from
//! it) and `ASSIZE_FAULT_BIN` the binary. `--nocapture` shows the tally.

mod case;
mod faults;
mod scenarios;
mod stage;
mod stream;
mod wire;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use case::Outcome;
use fastrand::Rng;
use scenarios::SCENARIOS;
use stage::Stage;

/// Most of a case's time is spent waiting.
const CASES_AT_ONCE: usize = 12;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Gives each of `count` seeds from `first` to `work`, several at once.
fn each_seed(first: u64, count: u64, work: impl Fn(u64) + Sync) {
    let next = AtomicU64::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < count);
    std::thread::scope(|scope| {
        for _ in 0..CASES_AT_ONCE {
            scope.spawn(|| std::iter::from_fn(take).for_each(|index| work(first.wrapping_add(index))));
        }
    });
}

/// The seed alone decides the scenario and its faults.
fn draw(stage: &Stage, seed: u64) -> (&'static str, case::Case<'_>) {
    let (name, scenario) = SCENARIOS[(seed % SCENARIOS.len() as u64) as usize];
    (name, scenario(stage, &mut Rng::with_seed(seed)))
}

#[derive(Default)]
struct Tally {
    /// By heading and name: the cases, and those in which a fault was reached.
    counts: BTreeMap<(&'static str, String), (u64, u64)>,
    failures: Vec<String>,
}

impl Tally {
    fn count(&mut self, heading: &'static str, name: &str, outcome: &Outcome) {
        let (cases, struck) = self.counts.entry((heading, name.to_owned())).or_default();
        *cases += 1;
        *struck += u64::from(outcome.struck);
    }

    fn table(&self) -> String {
        let mut table = format!("{:40} {:>7} {:>7}\n", "", "cases", "struck");
        for ((heading, name), (cases, struck)) in &self.counts {
            writeln!(table, "{heading:9}{name:31} {cases:7} {struck:7}").unwrap();
        }
        table
    }
}

#[test]
fn no_fault_ends_in_a_pass_or_leaves_a_mess() {
    let (stage, tally, started) = (Stage::new(), Mutex::new(Tally::default()), Instant::now());
    each_seed(setting("ASSIZE_FAULT_SEED", 0), setting("ASSIZE_FAULT_CASES", 72), |seed| {
        let (scenario, case) = draw(&stage, seed);
        let outcome = case.run(&stage);
        let mut tally = tally.lock().unwrap();
        tally.count("all", "", &outcome);
        tally.count("ending", &outcome.status.to_string(), &outcome);
        tally.count("fault", &case.fault, &outcome);
        tally.count("scenario", scenario, &outcome);
        let passed = outcome.passed.then(|| "a pass".to_owned());
        let broken: Vec<_> = passed.into_iter().chain(outcome.mess).collect();
        if !broken.is_empty() {
            let (fault, output) = (&case.fault, outcome.output);
            let failure = format!("ASSIZE_FAULT_SEED={seed} ASSIZE_FAULT_CASES=1 ({scenario}, {fault}): {broken:?}");
            eprintln!("{failure}\n{case}\n{output}");
            tally.failures.push(failure);
        }
    });
    let tally = tally.into_inner().unwrap();
    println!("{}{} failed, in {:.1?}", tally.table(), tally.failures.len(), started.elapsed());
    assert!(tally.failures.is_empty(), "{}", tally.failures.join("\n"));
}

/// Otherwise a mistake in a scenario, such as a bad flag, would keep it from ever passing and prove nothing.
#[test]
fn without_its_fault_each_scenario_reaches_a_verdict() {
    let stage = Stage::new();
    each_seed(setting("ASSIZE_FAULT_SEED", 0), setting("ASSIZE_FAULT_CASES", 48).min(320), |seed| {
        let case = draw(&stage, seed).1.without_faults();
        let Outcome { status, passed, output, mess, .. } = case.run(&stage);
        let code = if case.script.objects() && !case.is_hook() { 3 } else { 0 };
        let expected = (Some(code), !case.script.objects(), vec![]);
        assert_eq!((status.code(), passed, mess), expected, "seed {seed}\n{case}\n{output}");
    });
}

#[test]
fn a_file_size_limit_is_reported_and_leaves_no_draft() {
    let stage = Stage::new();
    let mut case = case::Case::review(&stage.plain, wire::Script::Approve);
    case.faults.before = "ulimit -f 1".into();
    let Outcome { status, output, mess, .. } = case.run(&stage);
    assert_eq!((status.code(), mess), (Some(1), vec![]), "{output}");
    crate::support::assert_has(&output, "cannot write");
}

#[test]
fn a_list_of_files_that_ends_in_mid_name_is_refused() {
    let stage = Stage::new();
    let cut = r#"case "$*" in *ls-files*) git "$@" | dd bs=1 count=4 2> /dev/null ;; *) exec git "$@" ;; esac"#;
    let endings = (1..=7).map(|call| {
        let mut case = case::Case::new(&stage.unstaged, wire::Script::Object, &["review", "--uncommitted"]);
        case.faults.git = Some((call, cut.into()));
        case.run(&stage).status.code()
    });
    let refused: Vec<_> = endings.filter(|code| *code != Some(3)).collect();
    assert!(!refused.is_empty() && refused.iter().all(|code| *code == Some(2)), "{refused:?}");
}
