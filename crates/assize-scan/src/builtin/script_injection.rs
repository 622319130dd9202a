//! Finds script injection in workflows.
//!
//! A `${{ }}` expression is pasted into a step's script before the script is parsed. If its value is text that anyone
//! can write, such as the title of an issue, that text runs as code. `${{ env.TITLE }}` is pasted in the same way.

use std::collections::{BTreeMap, HashMap};

use assize_core::text::{clip, one_line, printable_line};
use assize_core::{Finding, Locale, Redacted, Severity, say};

use super::expressions::{self, Property};
use crate::Target;
use crate::catalog::CodeRule;
use crate::code::words;
use crate::gap::Gap;
use crate::paths::is_workflow;
use crate::yaml::{Node, Yaml};

const RULE: &str = "code/workflow-script-injection";

/// Code that reads an outsider's text has one of these words, in any letter case.
const TRIGGERS: [&str; 2] = ["event", "head_ref"];
// The limit on the text that is read from one file. With YAML aliases, a small file can have any number of steps.
const READS_PER_BYTE: usize = 64;
const EXTRA_READ_BYTES: usize = 1 << 20;
const MAX_NAME_BYTES: usize = 100;

/// An outsider's text in the value of an expression.
#[derive(Clone)]
struct Exposure {
    severity: Severity,
    /// The event's field, and then each variable that the text goes through, with the line that reads it.
    steps: Vec<(String, u32)>,
}

/// An expression in a script whose value has an outsider's text.
struct Injection {
    exposure: Exposure,
    lines: (u32, u32),
    code: String,
}

impl Injection {
    /// Identifies the injection across versions of a file.
    fn key(&self) -> (&str, Severity) {
        (&self.code, self.exposure.severity)
    }
}

/// The variables of one `env`, by their names in upper case. `None` stands for a value without an outsider's text.
type Variables = HashMap<String, Option<Exposure>>;

/// Adds the injections that the change touches or brings about, as when it only adds the `env` of an old script.
pub(super) fn check(
    target: Target<'_>,
    old: Option<Target<'_>>,
    locale: Locale,
    findings: &mut Vec<Finding>,
) -> Result<(), Gap> {
    let now = Reader::read(target)?;
    if !now.injections.is_empty() {
        let before = old.and_then(|old| Reader::read(old).ok()).map(|reader| reader.injections).unwrap_or_default();
        findings.extend(new_injections(&now.injections, &before, target).map(|new| finding(new, target, locale)));
    }
    now.unread_line.map_or(Ok(()), |line| Err(Gap::Unread { line }))
}

/// Returns the most severe new injection of each line.
fn new_injections<'i>(
    now: &'i [Injection],
    before: &[Injection],
    target: Target<'_>,
) -> impl Iterator<Item = &'i Injection> {
    let mut old_counts: BTreeMap<_, usize> = BTreeMap::new();
    for injection in before {
        *old_counts.entry(injection.key()).or_default() += 1;
    }
    let mut by_line: BTreeMap<u32, &Injection> = BTreeMap::new();
    for injection in now {
        let (first, last) = injection.lines;
        let is_touched = target.adds_any(first, last)
            || injection.exposure.steps.iter().any(|(_, line)| target.adds_any(*line, *line));
        if !is_touched && let Some(count @ 1..) = old_counts.get_mut(&injection.key()) {
            *count -= 1;
            continue;
        }
        if by_line.get(&first).is_none_or(|other| other.exposure.severity < injection.exposure.severity) {
            by_line.insert(first, injection);
        }
    }
    by_line.into_values()
}

fn finding(injection: &Injection, target: Target<'_>, locale: Locale) -> Finding {
    let Exposure { severity, steps } = &injection.exposure;
    let mut finding =
        Finding { severity: *severity, ..CodeRule::named(RULE).finding(target.path, injection.lines, locale) };
    if steps.len() > 1 {
        let steps: Vec<_> = steps.iter().map(|(name, line)| format!("`{name}` ({line})")).collect();
        let message = say!(locale, "flow-found", message = finding.message.to_string(), steps = steps.join(" → "));
        finding.message = Redacted::new(&message);
    }
    finding
}

/// Goes through the steps of a workflow or a composite action.
struct Reader<'a> {
    file: Target<'a>,
    /// The `env` of the workflow, the job and the step, as far as they have been entered.
    scopes: Vec<Variables>,
    injections: Vec<Injection>,
    /// The first added line with an expression that names an outsider's text, and that the parser rejects.
    unread_line: Option<u32>,
    bytes_left: usize,
}

impl<'a> Reader<'a> {
    fn read(file: Target<'a>) -> Result<Self, Gap> {
        let text = file.text.text();
        let bytes_left = EXTRA_READ_BYTES + text.len() * READS_PER_BYTE;
        let mut reader = Self { file, scopes: Vec::new(), injections: Vec::new(), unread_line: None, bytes_left };
        if !is_workflow(file.path) || !text.contains("${{") || !has_trigger(text) {
            return Ok(reader);
        }
        for workflow in Yaml::parse(text)?.documents() {
            reader.enter(workflow)?;
            // A composite action has its steps under `runs`.
            for job in workflow.get("jobs").entries().map(|(_, job)| job).chain([workflow.get("runs")]) {
                reader.read_job(job)?;
            }
            reader.scopes.pop();
        }
        Ok(reader)
    }

    fn read_job(&mut self, job: Node<'_>) -> Result<(), Gap> {
        self.enter(job)?;
        for step in job.get("steps").children() {
            self.enter(step)?;
            self.spend(step.get("with"))?;
            for script in [step.get("run"), step.get("with").get("script")] {
                let found = self.injections_in(script)?;
                self.injections.extend(found);
            }
            self.scopes.pop();
            self.note_overwritten_variables(step.get("run").text());
        }
        self.scopes.pop();
        Ok(())
    }

    /// Adds the `env` of a workflow, a job or a step. Its values see only the variables of the scopes around it.
    fn enter(&mut self, owner: Node<'_>) -> Result<(), Gap> {
        self.spend(owner)?;
        self.spend(owner.get("env"))?;
        let mut variables = Variables::new();
        for (name, value) in owner.get("env").entries() {
            let exposures = self.injections_in(value)?.into_iter().map(|injection| injection.exposure);
            variables.insert(name.to_ascii_uppercase(), exposures.max_by_key(|exposure| exposure.severity));
        }
        self.scopes.push(variables);
        Ok(())
    }

    /// A script that writes to `$GITHUB_ENV` may have cleaned a variable that it sets, so later steps only get a warning.
    fn note_overwritten_variables(&mut self, script: &str) {
        if !script.contains("GITHUB_ENV") {
            return;
        }
        let before_signs = script.split_inclusive('=').filter_map(|piece| piece.strip_suffix('='));
        for name in before_signs.filter_map(|code| words(code).last()).map(str::to_ascii_uppercase) {
            let mut lowered = self.variable(&name).cloned();
            if let (Some(exposure), Some(job)) = (&mut lowered, self.scopes.last_mut()) {
                exposure.severity = Severity::Warning;
                job.insert(name, lowered);
            }
        }
    }

    /// Letter case is ignored, as it is on Windows runners.
    fn variable(&self, name: &str) -> Option<&Exposure> {
        let name = name.to_ascii_uppercase();
        self.scopes.iter().rev().find_map(|variables| variables.get(&name))?.as_ref()
    }

    fn spend(&mut self, node: Node<'_>) -> Result<(), Gap> {
        let bytes = 1 + node.byte_range().len() + node.children().map(|child| 1 + child.text().len()).sum::<usize>();
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Gap::TooCostly)?;
        Ok(())
    }

    /// Returns the expressions in a scalar whose values have an outsider's text.
    fn injections_in(&mut self, scalar: Node<'_>) -> Result<Vec<Injection>, Gap> {
        self.spend(scalar)?;
        let ranges = expressions::find(scalar.text());
        let lines = self.expression_lines(scalar, ranges.len());
        let mut found = Vec::new();
        for (range, lines) in ranges.into_iter().zip(lines) {
            let code = &scalar.text()[range];
            let Some(properties) = expressions::properties(code) else {
                // Each forge has its own dialect, so a rejected expression may be valid.
                let named = expressions::named_properties(code);
                let may_expose = named.iter().any(|property| self.exposure(property, lines.0).is_some());
                if may_expose && self.file.adds_any(lines.0, lines.1) {
                    self.unread_line.get_or_insert(lines.0);
                }
                continue;
            };
            let exposures = properties.iter().rev().filter_map(|property| self.exposure(property, lines.0));
            if let Some(exposure) = exposures.max_by_key(|exposure| exposure.severity) {
                found.push(Injection { exposure, lines, code: one_line(code) });
            }
        }
        Ok(found)
    }

    /// Returns the first and the last line of each of a scalar's `count` expressions.
    fn expression_lines(&self, scalar: Node<'_>, count: usize) -> Vec<(u32, u32)> {
        let text = self.file.text;
        let whole = scalar.byte_range();
        // YAML folds lines, so the expressions are found again in the scalar as it is written.
        let written = expressions::find(text.text().get(whole.clone()).unwrap_or_default());
        if written.len() != count {
            return vec![(text.line_at(whole.start), text.line_at(whole.end.saturating_sub(1))); count];
        }
        let line_at = |offset: usize| text.line_at(whole.start + offset);
        written.into_iter().map(|code| (line_at(code.start), line_at(code.end))).collect()
    }

    fn exposure(&self, property: &Property, line: u32) -> Option<Exposure> {
        let mut exposure = match property.variable() {
            Some(name) => self.variable(name)?.clone(),
            None => Exposure { severity: property.severity()?, steps: Vec::new() },
        };
        if property.is_json {
            exposure.severity = Severity::Warning;
        }
        let name = printable_line(&clip(&Redacted::new(&property.path.join(".")), MAX_NAME_BYTES)).replace('`', "");
        exposure.steps.push((name, line));
        Some(exposure)
    }
}

fn has_trigger(text: &str) -> bool {
    words(text).any(|word| TRIGGERS.iter().any(|trigger| word.eq_ignore_ascii_case(trigger)))
}
