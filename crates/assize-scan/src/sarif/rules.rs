//! What a result takes from its rule: id, level, wording, CWE and help.

use std::collections::HashMap;

use assize_core::Severity;
use serde_json::Value;

use super::log::{Component, Message, Notification, Reference, Report, Rule, Run, known};
use super::message::fill;
use crate::outside::cwe_number;

/// The rules of one run.
pub(super) struct Rules<'a> {
    run: &'a Run,
    /// By the component's position, in which the driver is first, and the rule's id.
    by_id: HashMap<(usize, &'a str), &'a Rule>,
    /// Levels by invocation and rule id.
    overrides: HashMap<(usize, &'a str), &'a str>,
}

/// A rule as far as the log describes it.
pub(super) struct Described<'a> {
    pub id: Option<&'a str>,
    rule: Option<&'a Rule>,
    component: &'a Component,
}

fn components(run: &Run) -> impl Iterator<Item = (usize, &Component)> {
    std::iter::once(&run.tool.driver).chain(&run.tool.extensions).enumerate()
}

impl<'a> Rules<'a> {
    pub(super) fn of(run: &'a Run) -> Self {
        let all = components(run).flat_map(|(at, part)| part.rules.iter().map(move |rule| ((at, &*rule.id), rule)));
        let mut rules = Self { run, by_id: all.collect(), overrides: HashMap::new() };
        for (at, invocation) in run.invocations.iter().enumerate() {
            for entry in &invocation.rule_configuration_overrides {
                if let Some((id, level)) =
                    rules.find(&entry.descriptor, None, None).id.zip(entry.configuration.level.as_deref())
                {
                    rules.overrides.insert((at, id), level);
                }
            }
        }
        rules
    }

    pub(super) fn describe(&self, report: &'a Report) -> Described<'a> {
        self.find(&report.rule, report.rule_id.as_deref(), report.rule_index)
    }

    fn find(&self, reference: &'a Reference, id: Option<&'a str>, index: Option<i64>) -> Described<'a> {
        let id = id.or(reference.id.as_deref());
        let named = self.component(reference);
        let home = named.unwrap_or((0, &self.run.tool.driver));
        // An id such as `CA5350/md5` belongs to the rule `CA5350`.
        let parent = id.and_then(|id| Some(id.rsplit_once('/')?.0));
        let indexed = known(index).or(known(reference.index)).and_then(|at| home.1.rules.get(at));
        let by_id = || {
            named.into_iter().chain(components(self.run)).find_map(|(at, component)| {
                id.into_iter().chain(parent).find_map(|id| Some((*self.by_id.get(&(at, id))?, component)))
            })
        };
        let agrees = |rule: &&Rule| id.is_none() || [id, parent].contains(&Some(&rule.id));
        let found = indexed.filter(agrees).map(|rule| (rule, home.1)).or_else(by_id);
        let found = found.or(indexed.map(|rule| (rule, home.1)));
        let rule = found.map(|(rule, _)| rule);
        Described { id: id.or(rule.map(|rule| &*rule.id)), rule, component: found.map_or(home.1, |(_, part)| part) }
    }

    fn component(&self, reference: &Reference) -> Option<(usize, &'a Component)> {
        let wanted = reference.tool_component.as_ref()?;
        components(self.run).find(|(at, component)| match (known(wanted.index), &wanted.guid) {
            (Some(index), _) => at.checked_sub(1) == Some(index),
            (None, Some(_)) => wanted.guid == component.guid,
            (None, None) => wanted.name == component.name,
        })
    }

    pub(super) fn severity(&self, report: &Report, described: &Described<'_>) -> Severity {
        let is_failure = report.kind.as_deref().is_none_or(|kind| kind.eq_ignore_ascii_case("fail"));
        let invocation = known(report.provenance.invocation_index).unwrap_or(0);
        let ids = described.id.into_iter().chain(described.rule.map(|rule| &*rule.id));
        let overridden = ids.filter_map(|id| self.overrides.get(&(invocation, id)).copied()).next();
        let configured = overridden.or(described.default_level());
        severity(report.level.as_deref().or(if is_failure { configured } else { Some("none") }))
    }

    /// The words of a notification, if it is an error.
    pub(super) fn error(&self, notification: &Notification) -> Option<String> {
        let reference = &notification.descriptor;
        let component = self.component(reference).map_or(&self.run.tool.driver, |(_, component)| component);
        let (kinds, id) = (&component.notifications, reference.id.as_deref());
        let indexed = known(reference.index).and_then(|at| kinds.get(at));
        let described =
            Described { id, rule: indexed.or_else(|| kinds.iter().find(|kind| Some(&*kind.id) == id)), component };
        let level = notification.level.as_deref().or(described.default_level());
        (severity(level) == Severity::Error).then(|| described.wording(&notification.message))
    }
}

impl Described<'_> {
    fn default_level(&self) -> Option<&str> {
        self.rule?.default_configuration.level.as_deref()
    }

    /// The text of `message`, else what is known of the rule. Not redacted.
    pub(super) fn wording(&self, message: &Message) -> String {
        let stored = || {
            let id = message.id.as_ref()?;
            let own = self.rule.and_then(|rule| rule.message_strings.get(id));
            own.or(self.component.global_message_strings.get(id))?.text.as_deref()
        };
        match message.text.as_deref().filter(|text| !text.trim().is_empty()) {
            Some(text) if message.arguments.is_empty() => text.to_owned(),
            text => text.or_else(stored).map(|text| fill(text, &message.arguments)).unwrap_or_else(|| {
                let summary = self.rule.and_then(|rule| rule.short_description.text.as_deref());
                summary.or(self.id).unwrap_or("error").to_owned()
            }),
        }
    }

    pub(super) fn help(&self) -> Option<&str> {
        let rule = self.rule?;
        [&rule.help_uri, &rule.help.text].into_iter().flatten().map(|text| text.trim()).find(|text| !text.is_empty())
    }

    /// Every CWE that the result or its rule names, as a taxon, a `cwe` property or a tag.
    pub(super) fn cwes(&self, report: &Report) -> Vec<u32> {
        let is_cwe = |text: &str| text.to_ascii_lowercase().contains("cwe");
        let related = self.rule.iter().flat_map(|rule| &rule.relationships).map(|relationship| &relationship.target);
        let taxa = report.taxa.iter().chain(related).filter_map(|taxon| {
            let taxonomy = taxon.tool_component.as_ref().and_then(|component| component.name.as_deref());
            taxon.id.as_deref().filter(|id| is_cwe(id) || taxonomy.is_some_and(is_cwe)).and_then(cwe_number)
        });
        let bags = std::iter::once(&report.properties).chain(self.rule.map(|rule| &rule.properties));
        let values = bags.flat_map(|bag| {
            let tags = one_or_many(&bag["tags"]).iter().filter(|tag| tag.as_str().is_some_and(is_cwe));
            one_or_many(&bag["cwe"]).iter().chain(tags)
        });
        taxa.chain(values.filter_map(|value| cwe_number(&value.to_string()))).collect()
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// SARIF's default is a warning. A level that is not known counts as an error, so that it cannot slip through.
fn severity(level: Option<&str>) -> Severity {
    match level.unwrap_or("warning").to_ascii_lowercase().as_str() {
        "none" | "note" | "info" | "low" => Severity::Info,
        "warning" | "medium" => Severity::Warning,
        _ => Severity::Error,
    }
}
