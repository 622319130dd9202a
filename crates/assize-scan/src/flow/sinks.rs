//! The interpreter's methods for sinks: the calls where request data causes a vulnerability.

use std::rc::Rc;

use assize_core::Severity;
use assize_syntax::file_name;

use super::call_site::CallSite;
use super::hits::{Flow, SinkHit};
use super::interpreter::Interpreter;
use super::program::ANY_KEY;
use super::spec::{Sink, TextCondition};
use super::value::{Taint, TraceStep, Value};
use super::vulnerability::{SafeFor, Vulnerability};

const SHELLS: [&str; 9] = ["sh", "bash", "zsh", "dash", "ash", "cmd", "cmd.exe", "powershell", "pwsh"];
/// The flags after which a shell takes a script, in lower case.
const SCRIPT_FLAGS: [&str; 5] = ["-c", "-lc", "-ec", "/c", "-command"];

impl Interpreter<'_> {
    pub fn is_sink(&self, name: &str) -> bool {
        self.spec.sinks.values().flat_map(|rule| &rule.calls).any(|sink| sink.names.has(name))
    }

    /// Checks a sink that is not written as a call: a handler's result, or an assignment to a member.
    pub fn check_implicit_sink(&mut self, name: &str, label: &str, value: &Value, line: u32) {
        if !value.is_tainted() {
            return;
        }
        let site = CallSite {
            name: Rc::from(name),
            label,
            receiver: None,
            arguments: vec![(None, value.clone())],
            line,
            last_line: line,
        };
        self.check_sinks(&site, value);
    }

    /// Checks the variables that a component's markup shows as raw HTML, once its script has run.
    pub fn check_markup(&mut self) {
        for name in &self.search.shown_as_html {
            let mut parts = name.split('.');
            let Some(mut value) = parts.next().and_then(|variable| self.find_variable(variable)) else { continue };
            // The markup is not part of the script, so the finding is where the variable gets its value.
            let line = value.line;
            // Vue's markup reads the `value` of a `ref`.
            if let Some(content) = value.item("value") {
                value = content.clone();
            }
            for member in parts {
                value = self.read_member(&value, member, line);
            }
            let last_step = value.taints.first().and_then(|taint| taint.trace.last());
            self.check_implicit_sink("<markup>", name, &value, last_step.map_or(line, |step| step.line));
        }
    }

    /// Records the values that the call passes to any sink. `result` is the call's result.
    pub fn check_sinks(&mut self, site: &CallSite<'_>, result: &Value) {
        for (&vulnerability, rule) in &self.spec.sinks {
            for sink in rule.calls.iter().filter(|sink| is_call_of(sink, site)) {
                for value in checked_values(sink, site, result, vulnerability) {
                    self.record_hit(vulnerability, site, &value);
                }
            }
        }
    }

    /// Records the variables that are pasted into a query or a command of the call. Returns whether there are any.
    pub fn check_built_strings(&mut self, site: &CallSite<'_>, result: &Value) -> bool {
        let mut is_reported = false;
        for &rule in &self.search.built_rules {
            let Some(built) = rule.built_sinks() else { continue };
            let sinks = built.calls.iter().filter(|sink| is_call_of(sink, site));
            for value in sinks.flat_map(|sink| checked_values(sink, site, result, built.into)) {
                let splices = if built.even_alone { value.as_splices() } else { value.splices.clone() };
                for line in value.dangerous_lines(&splices, built.into) {
                    let lines = [line, site.line].into_iter().filter(|line| *line > 0);
                    let trace = lines.map(|line| TraceStep { line, label: String::new() }).collect();
                    let flow = Flow { built_rule: Some(rule), origin: String::new(), severity: rule.severity(), trace };
                    self.hit_at(site, built.into).flows.push(flow);
                    is_reported = true;
                }
            }
        }
        is_reported
    }

    fn hit_at(&mut self, site: &CallSite<'_>, vulnerability: Vulnerability) -> &mut SinkHit {
        let first_hit = SinkHit { last_line: site.last_line, flows: Vec::new(), is_safe: true };
        self.hits.entry((site.line, vulnerability)).or_insert(first_hit)
    }

    fn record_hit(&mut self, vulnerability: Vulnerability, site: &CallSite<'_>, value: &Value) {
        let is_about_urls = vulnerability == Vulnerability::Dom;
        let is_searched_for = if is_about_urls { self.search.urls } else { self.search.requests };
        if !is_searched_for {
            return;
        }
        let hit = self.hit_at(site, vulnerability);
        let needed = SafeFor::only(vulnerability);
        hit.is_safe &= value.rest_safe_for.includes(needed);
        let traced = value.clone().with_trace_step(site.line, site.label);
        for taint in traced.taints.iter().filter(|taint| !taint.safe_for.includes(needed)) {
            hit.is_safe = false;
            if taint.is_from_url == is_about_urls
                && let Some(severity) = flow_severity(vulnerability, taint, value)
            {
                let origin = taint.origin.to_string();
                hit.flows.push(Flow { built_rule: None, origin, severity, trace: taint.trace.to_vec() });
            }
        }
    }
}

/// Returns the values of a call that the sink is about.
fn checked_values(sink: &Sink, site: &CallSite<'_>, result: &Value, vulnerability: Vulnerability) -> Vec<Value> {
    let selected = sink.at.as_deref().unwrap_or("0").split(' ').flat_map(|selector| select(site, selector, result));
    selected.filter(|value| has_needed_text(sink, value, vulnerability)).collect()
}

fn is_call_of(sink: &Sink, site: &CallSite<'_>) -> bool {
    sink.names.has(&site.name)
        && sink.with.as_ref().is_none_or(|with| site.meets(with))
        && sink.unless.as_ref().is_none_or(|unless| !site.meets(unless))
}

fn has_needed_text(sink: &Sink, value: &Value, vulnerability: Vulnerability) -> bool {
    let is_met = |condition: &TextCondition| match condition {
        TextCondition::Language => value.is_in_language_of(vulnerability),
        TextCondition::Joined => value.has_known_text(),
        TextCondition::Alone => !value.has_known_text(),
    };
    sink.needs.is_empty() || sink.needs.iter().any(is_met)
}

/// Returns `None` if the flow is too uncertain to report.
fn flow_severity(vulnerability: Vulnerability, taint: &Taint, value: &Value) -> Option<Severity> {
    let severity = vulnerability.info().severity;
    if taint.safe_for.includes(SafeFor::PERHAPS) {
        return if severity == Severity::Warning { None } else { Some(Severity::Warning) };
    }
    // Data inside other text may be a harmless number. Data that is the whole command or query must be text.
    if taint.may_be_number && value.has_known_text() {
        return Some(Severity::Warning);
    }
    Some(severity)
}

/// Returns the values that one word of a sink's `at` selects. [`Sink::at`] lists the words.
fn select(site: &CallSite<'_>, selector: &str, result: &Value) -> Vec<Value> {
    match selector {
        "receiver" => Vec::from_iter(site.receiver.clone()),
        "result" => vec![result.clone()],
        "any" => site.positional_arguments().map(Value::flattened).collect(),
        "argv" => executed_words(site),
        "text" => {
            let first_string =
                site.positional_arguments().find(|value| value.text.is_some() || !value.taints.is_empty());
            Vec::from_iter(first_string.cloned())
        }
        _ => match selector.strip_suffix("[]") {
            Some(list) => Vec::from_iter(site.argument(list).map(Value::flattened)),
            None => Vec::from_iter(site.argument(selector).cloned()),
        },
    }
}

/// Returns the words of a command line that get executed: the program, and the script after `sh -c`.
fn executed_words(site: &CallSite<'_>) -> Vec<Value> {
    // Go's `exec.CommandContext` takes a context before the program.
    let is_context =
        |value: &&Value| value.name.as_deref().is_some_and(|name| name.contains("context") || name == "ctx");
    // In Rust's `command.arg(word)`, the receiver has the earlier words.
    let mut words: Vec<&Value> = site.receiver.iter().flat_map(Value::positional_items).collect();
    for argument in site.positional_arguments().skip_while(is_context) {
        if argument.items.is_none() {
            words.push(argument);
        }
        for (key, item) in argument.items() {
            if matches!(key.as_deref(), None | Some(ANY_KEY)) {
                words.push(item);
            }
        }
    }
    let is_shell = |word: &Value| word.exact_text().is_some_and(|path| SHELLS.contains(&file_name(path)));
    let is_script_flag =
        |word: &Value| word.exact_text().is_some_and(|flag| SCRIPT_FLAGS.contains(&flag.to_ascii_lowercase().as_str()));
    let program = words.first().filter(|program| !program.has_known_text());
    let script = words.iter().skip_while(|word| !is_shell(word)).skip_while(|word| !is_script_flag(word)).nth(1);
    program.into_iter().chain(script).map(|word| Value::clone(word)).collect()
}
