//! Taint analysis: follows data through one file, to the calls where it causes a vulnerability.
//!
//! The data is that of an HTTP request, of a browser's URL, or of any variable that is pasted into a query or a command.
//!
//! The analysis is the same for every language. What it knows about a language and its frameworks is in `flows/`.
//!
//! 1. `lower` turns the syntax tree into a `program`, which has only the constructs that move values.
//! 2. The `interpreter` runs the program on abstract `value`s, and records in `hits` what reaches each sink.
//! 3. This module turns the flows that the change introduces into findings.

mod call_site;
mod calls;
mod collections;
mod conditions;
mod effects;
mod facts;
mod functions;
mod hits;
mod interpreter;
mod languages;
mod lower;
mod naming;
mod program;
mod promises;
mod search;
mod sinks;
mod sources;
mod spec;
mod splices;
mod state;
mod syntax_table;
mod text;
mod unread;
mod value;
mod variables;
mod vulnerability;

use std::collections::{HashMap, HashSet};
use std::thread;

use assize_core::text::{Lines, one_line};
use assize_core::{Finding, Locale, Origin, Redacted, Severity, say};

use crate::catalog::CodeRule;
use crate::code::{Code, is_minified};
use crate::counts::Counts;
use crate::description::RuleDescription;
use crate::gap::Gap;
use hits::{Flow, SinkHits};
use languages::{SPEC_FILES, SpecFile};
use search::Search;
pub(crate) use spec::BuiltSinks;
pub(crate) use vulnerability::Vulnerability;

/// The analysis recurses as deep as the code is nested. Stack pages that it never touches take no memory.
const STACK_BYTES: usize = 256 << 20;

/// Adds a script's new flows to `findings`, and removes the warnings of structural rules that the analysis supersedes.
///
/// `old` holds the scripts of the file's old version, if there is one.
pub(crate) fn check(code: &Code<'_>, old: Option<&[Code<'_>]>, findings: &mut Vec<Finding>) -> Result<(), Gap> {
    let Some(analysis) = Analysis::run(code)? else { return Ok(()) };
    findings.retain(|finding| !analysis.supersedes(finding));
    findings.extend(analysis.new_findings(code, old)?);
    code.ensure_parsed(analysis.built_triggers.iter().copied())?;
    // A script inside a page is often a template, and handles no requests, so a syntax error there hides no flow.
    if !code.unwrapped.script.is_verbatim() {
        return Ok(());
    }
    unread::ensure_no_flow_is_hidden(code, analysis.language, &analysis.hits)
}

/// The result of analysing one script.
struct Analysis {
    language: &'static SpecFile,
    hits: SinkHits,
    built_triggers: Vec<usize>,
}

impl Analysis {
    /// Returns `None` for an unsupported language, for a test, and for code that has nothing to search for.
    fn run(code: &Code<'_>) -> Result<Option<Self>, Gap> {
        let Some(language) = code.grammar().and_then(SpecFile::for_grammar) else { return Ok(None) };
        let text = code.text();
        let Some(search) = Search::of(code, language) else { return Ok(None) };
        if code.target().is_test() {
            return Ok(None);
        }
        let job = code.job;
        let tree = code.tree()?;
        let analyse = || {
            let program = lower::to_program(tree.root_node(), text, language.spec())?;
            interpreter::run(job, language.spec(), &search, &program, text)
        };
        let hits = thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, analyse);
            thread.map_err(|_| Gap::TooCostly)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(Some(Self { language, hits, built_triggers: search.built_triggers }))
    }

    /// Whether a structural rule's warning adds nothing, because its sink has a flow or receives only safe values.
    fn supersedes(&self, finding: &Finding) -> bool {
        let Some(cwe) = finding.cwe else { return false };
        if finding.severity >= Severity::Error {
            return false;
        }
        let mut on_line = self.hits.range((finding.line, Vulnerability::FIRST)..=(finding.line, Vulnerability::LAST));
        on_line.any(|((_, vulnerability), hit)| {
            let is_decided = hit.is_safe || !hit.flows.is_empty();
            is_decided && vulnerability.info().cwes.contains(&cwe)
        })
    }

    /// Returns a finding for each sink with a new flow: one that passes an added line, or that `old` did not have.
    fn new_findings(&self, code: &Code<'_>, old: Option<&[Code<'_>]>) -> Result<Vec<Finding>, Gap> {
        let target = code.target();
        let passes_added_line = |flow: &Flow| flow.trace.iter().any(|step| target.adds_any(step.line, step.line));
        // The old version is analysed only if some flow lies wholly on unchanged lines.
        let needs_baseline = self.hits.values().flat_map(|hit| &hit.flows).any(|flow| !passes_added_line(flow));
        let mut baseline = match old {
            Some(old) if needs_baseline => Some(baseline_of(old)?),
            _ => None,
        };

        let mut findings = Vec::new();
        for (&(line, vulnerability), hit) in &self.hits {
            // Flows with the same fingerprint at one sink use up only one sink of the baseline between them.
            let mut existed: HashMap<Fingerprint, bool> = HashMap::new();
            let is_new = |flow: &&Flow| {
                if passes_added_line(flow) {
                    return true;
                }
                let Some(baseline) = &mut baseline else { return false };
                let fingerprint = Fingerprint::of(flow, line, vulnerability, target.text);
                !*existed.entry(fingerprint).or_insert_with_key(|fingerprint| baseline.take(fingerprint))
            };
            // `max_by_key` returns the last maximum, so reversing picks the first of the most severe flows.
            let rank = |flow: &&Flow| (flow.severity, flow.built_rule.is_none());
            let Some(flow) = hit.flows.iter().rev().filter(is_new).max_by_key(rank) else { continue };
            let lines = (line, hit.last_line);
            let is_request_data = flow.built_rule.is_none() && vulnerability != Vulnerability::Dom;
            if !is_request_data && is_minified(target, line) {
                continue;
            }
            findings.push(match flow.built_rule {
                Some(rule) => built_string_finding(code, rule, lines, flow),
                None => self.finding(code, vulnerability, lines, flow),
            });
        }
        Ok(findings)
    }

    fn finding(&self, code: &Code<'_>, vulnerability: Vulnerability, lines: (u32, u32), flow: &Flow) -> Finding {
        let locale = code.job.locale;
        let info = vulnerability.info();
        // Of consecutive steps with the same label, only the last is shown.
        let steps: Vec<_> = flow
            .trace
            .chunk_by(|step, next| step.label == next.label)
            .filter_map(|same_label| same_label.last())
            .map(|step| format!("`{}` ({})", step.label, code.unwrapped.script.file_line(step.line)))
            .collect();
        let message = say!(locale, "flow-found", message = info.message.get(locale), steps = steps.join(" → "));
        let rule = &self.language.spec().sinks[&vulnerability].rule;
        Finding {
            help: Some(Redacted::new(info.fix.get(locale))),
            cwe: info.cwes.first().copied(),
            ..Finding::new(Origin::Analysis, rule, flow.severity, code.target().path, lines, &message)
        }
    }
}

/// Reports a variable that is pasted into a string. The message says where, unless that is inside the call.
fn built_string_finding(code: &Code<'_>, rule: &CodeRule, lines: (u32, u32), flow: &Flow) -> Finding {
    let locale = code.job.locale;
    let mut finding = rule.finding(code.target().path, lines, locale);
    if let Some(step) = flow.trace.iter().find(|step| !(lines.0..=lines.1).contains(&step.line)) {
        let line = code.unwrapped.script.file_line(step.line).to_string();
        finding.message =
            Redacted::new(&say!(locale, "flow-built", message = finding.message.to_string(), line = line));
    }
    finding
}

/// Identifies a flow across versions of a file, without line numbers.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    vulnerability: Vulnerability,
    severity: Severity,
    origin: String,
    /// The text of each line that the flow passes.
    lines: Vec<String>,
}

impl Fingerprint {
    fn of(flow: &Flow, sink_line: u32, vulnerability: Vulnerability, text: &Lines) -> Self {
        const MAX_LINE_BYTES: usize = 200;
        let lines = flow.trace.iter().map(|step| step.line).chain([sink_line]).map(|number| text.line(number));
        Self {
            vulnerability,
            severity: flow.severity,
            origin: flow.origin.clone(),
            lines: lines.map(|line| one_line(&line[..line.floor_char_boundary(MAX_LINE_BYTES)])).collect(),
        }
    }
}

/// Counts the sinks of each fingerprint in a file's old version.
///
/// Two handlers may have identical lines, and one old sink must not excuse both.
fn baseline_of(old: &[Code<'_>]) -> Result<Counts<Fingerprint>, Gap> {
    let mut all = Vec::new();
    for code in old {
        let Some(analysis) = Analysis::run(code)? else { continue };
        let text = code.target().text;
        for ((line, vulnerability), hit) in analysis.hits {
            let fingerprints: HashSet<_> =
                hit.flows.iter().map(|flow| Fingerprint::of(flow, line, vulnerability, text)).collect();
            all.extend(fingerprints);
        }
    }
    Ok(all.into_iter().collect())
}

pub(crate) fn rule_ids() -> impl Iterator<Item = &'static str> {
    SPEC_FILES.iter().flat_map(|file| file.spec().sinks.values().map(|sinks| sinks.rule.as_str()))
}

pub(crate) fn describe_rules(locale: Locale) -> Vec<RuleDescription> {
    let mut rules = Vec::new();
    for file in &SPEC_FILES {
        for (vulnerability, sinks) in &file.spec().sinks {
            let info = vulnerability.info();
            rules.push(RuleDescription {
                id: sinks.rule.clone(),
                severity: info.severity,
                languages: file.grammars.iter().map(|grammar| grammar.name().to_owned()).collect(),
                message: info.message.get(locale).to_owned(),
                fix: Some(info.fix.get(locale).to_owned()),
                cwe: info.cwes.first().copied(),
                fires_on: vec![sinks.fires_on.clone()],
                silent_on: vec![sinks.silent_on.clone()],
            });
        }
    }
    rules
}
