//! The scanners of one review. Each runs at most once, whoever asks.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use assize_core::audit::ScanRecord;
use assize_core::coverage::Skipped;
use assize_core::gate::Outcome;
use assize_core::globs::{Glob, any_matches};
use assize_core::text::{clip, one_line, printable_line};
use assize_core::{Finding, Locale, Problem, Reason, say};
use assize_scan::{Job, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use super::programs::Program;
use crate::config::{Exclusion, Loaded};
use crate::tools::{Failure, Page, Tool, Workspace};
use crate::{Host, Refusal, parallel};

const BUILT_IN: &str = "built-in";

struct Scanner {
    name: String,
    program: Program,
    required: bool,
    timeout_seconds: u32,
    files: Vec<Glob>,
    exclude: Vec<Exclusion>,
    run: OnceLock<(Outcome, ScanRecord)>,
}

impl Scanner {
    fn record(&self, outcome: &Outcome) -> ScanRecord {
        ScanRecord {
            name: self.name.clone(),
            origin: self.program.origin(),
            reason: outcome.problem().map(|problem| problem.reason),
            findings: outcome.findings().len(),
            excluded: Vec::new(),
            duration_ms: 0,
        }
    }
}

pub(super) struct Scans {
    host: Host,
    locale: Locale,
    workspace: Workspace,
    scanners: Vec<Scanner>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

impl Scans {
    pub(super) fn new(host: &Host, loaded: &Loaded<'_>, workspace: &Workspace) -> Result<Self, Refusal> {
        let scanner = |name: &str, program| Scanner {
            name: name.to_owned(),
            program,
            required: true,
            timeout_seconds: u32::MAX,
            files: Vec::new(),
            exclude: Vec::new(),
            run: OnceLock::new(),
        };
        let mut scanners = vec![scanner(BUILT_IN, Program::BuiltIn(loaded.user_rules()?))];
        let layer = loaded.declaring("quality_gates");
        for configured in &loaded.config.quality_gates.scanners {
            let name = configured.name();
            let is_plain =
                (1..=48).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            if !is_plain {
                return Err(layer.document.fault(name, "a scanner's name is 1 to 48 letters, digits, `_` or `-`"));
            } else if scanners.iter().any(|earlier| earlier.name == name) {
                return Err(layer.document.fault(name, format!("two scanners are named `{name}`; give each a `name`")));
            }
            scanners.push(Scanner {
                required: configured.required,
                timeout_seconds: configured.timeout_seconds.get(),
                files: configured.options.files.clone(),
                exclude: configured.exclude.clone(),
                ..scanner(name, Program::new(configured, layer)?)
            });
        }
        Ok(Self { host: host.clone(), locale: loaded.config.review.language, workspace: workspace.clone(), scanners })
    }

    /// Runs the required scanners side by side, and the optional ones too if no model will be able to ask for them.
    pub(super) fn run_first(&self, optional_too: bool) {
        let due: Vec<&Scanner> = self.scanners.iter().filter(|scanner| scanner.required || optional_too).collect();
        let names: Vec<&str> = due.iter().map(|scanner| scanner.name.as_str()).collect();
        self.host.progress.status(&say!(self.locale, "scanning", names = names.join(", ")));
        parallel::map(&due, due.len(), |scanner| self.run(scanner, None));
    }

    /// Takes recorded outcomes in the place of running the scanners; the built-in one's only if `built_in_too`.
    pub(super) fn restore(&self, recorded: &BTreeMap<String, Outcome>, built_in_too: bool) {
        for scanner in self.scanners.iter().filter(|scanner| built_in_too || scanner.name != BUILT_IN) {
            if let Some(outcome) = recorded.get(&scanner.name) {
                scanner.run.get_or_init(|| (outcome.clone(), scanner.record(outcome)));
            }
        }
    }

    /// The scans that have run.
    pub(super) fn done(&self) -> impl Iterator<Item = &(Outcome, ScanRecord)> {
        self.scanners.iter().filter_map(|scanner| scanner.run.get())
    }

    /// The findings of the scans that ran before the model, whatever it has asked for since.
    pub(super) fn findings_before_model(&self, optional_too: bool) -> impl Iterator<Item = &Finding> {
        let first = self.scanners.iter().filter(move |scanner| scanner.required || optional_too);
        first.filter_map(|scanner| scanner.run.get()).flat_map(|(outcome, _)| outcome.findings())
    }

    /// One tool for each optional scanner.
    pub(super) fn tools(self: &Arc<Self>) -> Vec<Tool> {
        let optional = self.scanners.iter().enumerate().filter(|(_, scanner)| !scanner.required);
        let tool = |(index, scanner): (usize, &Scanner)| {
            let scans = Arc::clone(self);
            let description = format!("Runs {} on the changed files. Its findings count in the gate.", scanner.name);
            let estimate = "several seconds, about 50 tokens a finding";
            Tool::new(&format!("scanner_{}", scanner.name), &description, estimate, move |_: NoArguments, allowance| {
                let scanner = &scans.scanners[index];
                let outcome = scans.run(scanner, Some(allowance.deadline));
                let mut page = Page::new(allowance);
                outcome.findings().iter().all(|finding| page.push(&describe(finding)));
                let locale = allowance.locale;
                match outcome.problem() {
                    None => {
                        let count = outcome.findings().len();
                        Ok(page.finish(say!(locale, "scan-summary", name = scanner.name.as_str(), count = count), None))
                    }
                    Some(problem) => Err(Failure::Failed(
                        page.finish(say!(locale, "scan-failed", reason = problem.reason.as_str()), None),
                    )),
                }
            })
        };
        optional.map(tool).collect()
    }

    fn run<'s>(&self, scanner: &'s Scanner, by: Option<Instant>) -> &'s Outcome {
        &scanner.run.get_or_init(|| self.scan(scanner, by)).0
    }

    fn scan(&self, scanner: &Scanner, by: Option<Instant>) -> (Outcome, ScanRecord) {
        let started = Instant::now();
        let (mut targets, mut excluded) = (Vec::new(), Vec::new());
        let is_wanted = |path: &str| scanner.files.is_empty() || any_matches(&scanner.files, path);
        for file in self.workspace.files.iter().filter(|file| file.is_scanned() && is_wanted(file.path())) {
            match scanner.exclude.iter().find(|exclusion| exclusion.path.matches(file.path())) {
                Some(exclusion) => excluded.push(Skipped::new(file.path(), &exclusion.reason)),
                None => targets.push(Target { path: file.path(), text: &file.new.raw, added: &file.added }),
            }
        }
        let own = self.host.within(scanner.timeout_seconds);
        let deadline = Some(by.map_or(own, |by| by.min(own)));
        let job = Job { targets: &targets, locale: self.locale, deadline, environment: &self.host.environment };
        let mut outcome = scanner.program.scan(&job, &self.workspace.snapshot);
        if let Outcome::Unfinished { problem, .. } = &mut outcome
            && self.host.is_out_of_time()
        {
            *problem = Problem::new(Reason::Timeout, say!(self.locale, "out-of-time"));
        }
        super::identity::identify(outcome.findings_mut(), &self.workspace);
        let record =
            ScanRecord { excluded, duration_ms: started.elapsed().as_millis() as u64, ..scanner.record(&outcome) };
        (outcome, record)
    }
}

/// A scanner's finding on one line, for the model.
pub(super) fn describe(finding: &Finding) -> String {
    let Finding { file, line, severity, rule, message, .. } = finding;
    printable_line(&format!("{file}:{line} {severity} {rule}: {}", clip(&one_line(message), 200)))
}
