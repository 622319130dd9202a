//! Finds the rule of a SARIF result, which supplies its id, level, message, CWE and help.

use std::collections::HashMap;

use assize_core::Severity;
use serde_json::Value;

use super::log::{Component, Message, Notification, Reference, Report, Rule, Run, non_negative};
use super::message::fill_placeholders;
use crate::external::cwe_number;

/// The rules of one run.
pub(super) struct RuleIndex<'a> {
    run: &'a Run,
    /// The key is the position in [`components`] and the rule's id.
    by_id: HashMap<(usize, &'a str), &'a Rule>,
    /// The levels that the configuration overrides. The key is the invocation's index and the rule's id.
    level_overrides: HashMap<(usize, &'a str), &'a str>,
}

/// What the log says about the rule of a result. A log need not describe its rules at all.
pub(super) struct ResolvedRule<'a> {
    pub id: Option<&'a str>,
    rule: Option<&'a Rule>,
    component: &'a Component,
}

/// Returns the tool's components with their positions. The driver is at 0, and the extensions follow.
fn components(run: &Run) -> impl Iterator<Item = (usize, &Component)> {
    std::iter::once(&run.tool.driver).chain(&run.tool.extensions).enumerate()
}

impl<'a> RuleIndex<'a> {
    pub(super) fn of(run: &'a Run) -> Self {
        let mut index = Self { run, by_id: HashMap::new(), level_overrides: HashMap::new() };
        for (position, component) in components(run) {
            for rule in &component.rules {
                index.by_id.insert((position, &rule.id), rule);
            }
        }
        for (position, invocation) in run.invocations.iter().enumerate() {
            for entry in &invocation.rule_configuration_overrides {
                let id = index.resolve(&entry.descriptor, None, None).id;
                if let (Some(id), Some(level)) = (id, &entry.configuration.level) {
                    index.level_overrides.insert((position, id), level);
                }
            }
        }
        index
    }

    pub(super) fn rule_of(&self, result: &'a Report) -> ResolvedRule<'a> {
        self.resolve(&result.rule, result.rule_id.as_deref(), result.rule_index)
    }

    /// Looks a rule up by index. If the rule at that index has another id, a rule with the right id is preferred.
    fn resolve(&self, reference: &'a Reference, id: Option<&'a str>, index: Option<i64>) -> ResolvedRule<'a> {
        let id = id.or(reference.id.as_deref());
        // An id such as `CA5350/md5` belongs to the rule `CA5350`.
        let parent_id = id.and_then(|id| Some(id.rsplit_once('/')?.0));
        let named_component = self.component(reference);
        let component = named_component.map_or(&self.run.tool.driver, |(_, component)| component);
        let by_index = non_negative(index).or(non_negative(reference.index)).and_then(|at| component.rules.get(at));

        let index_agrees_with_id = by_index.is_some_and(|rule| [id, parent_id].contains(&Some(&rule.id)));
        if !index_agrees_with_id {
            for (position, component) in named_component.into_iter().chain(components(self.run)) {
                let by_id =
                    [id, parent_id].into_iter().flatten().find_map(|id| self.by_id.get(&(position, id)).copied());
                if by_id.is_some() {
                    return ResolvedRule { id, rule: by_id, component };
                }
            }
        }
        ResolvedRule { id: id.or(by_index.map(|rule| rule.id.as_str())), rule: by_index, component }
    }

    /// Returns the component that a reference names, by the index of an extension, by GUID or by name.
    fn component(&self, reference: &Reference) -> Option<(usize, &'a Component)> {
        let wanted = reference.tool_component.as_ref()?;
        components(self.run).find(|(position, component)| match (non_negative(wanted.index), &wanted.guid) {
            (Some(extension), _) => position.checked_sub(1) == Some(extension),
            (None, Some(_)) => wanted.guid == component.guid,
            (None, None) => wanted.name == component.name,
        })
    }

    /// Takes the level from the result, or else from an override, or else from the rule's default.
    pub(super) fn severity(&self, result: &Report, resolved: &ResolvedRule<'_>) -> Severity {
        if let Some(level) = &result.level {
            return severity_of(Some(level));
        }
        let is_failure = result.kind.as_deref().is_none_or(|kind| kind.eq_ignore_ascii_case("fail"));
        if !is_failure {
            return Severity::Info;
        }
        let invocation = non_negative(result.provenance.invocation_index).unwrap_or(0);
        let ids = [resolved.id, resolved.rule.map(|rule| rule.id.as_str())];
        let overridden = ids.into_iter().flatten().find_map(|id| self.level_overrides.get(&(invocation, id)).copied());
        severity_of(overridden.or(resolved.default_level()))
    }

    /// Returns the message of a notification if its level is `error`.
    pub(super) fn error_message(&self, notification: &Notification) -> Option<String> {
        let reference = &notification.descriptor;
        let id = reference.id.as_deref();
        let component = self.component(reference).map_or(&self.run.tool.driver, |(_, component)| component);
        let descriptors = &component.notifications;
        let by_index = non_negative(reference.index).and_then(|at| descriptors.get(at));
        let rule = by_index.or_else(|| descriptors.iter().find(|descriptor| Some(descriptor.id.as_str()) == id));
        let resolved = ResolvedRule { id, rule, component };
        let level = notification.level.as_deref().or(resolved.default_level());
        (severity_of(level) == Severity::Error).then(|| resolved.message_text(&notification.message))
    }
}

impl ResolvedRule<'_> {
    fn default_level(&self) -> Option<&str> {
        self.rule?.default_configuration.level.as_deref()
    }

    /// Returns the text of `message`, or else the rule's description or its id. The text is not redacted.
    pub(super) fn message_text(&self, message: &Message) -> String {
        let inline = message.text.as_deref().filter(|text| !text.trim().is_empty());
        if let Some(text) = inline
            && message.arguments.is_empty()
        {
            return text.to_owned();
        }
        if let Some(template) = inline.or_else(|| self.stored_template(message)) {
            return fill_placeholders(template, &message.arguments);
        }
        let description = self.rule.and_then(|rule| rule.short_description.text.as_deref());
        description.or(self.id).unwrap_or("error").to_owned()
    }

    /// Returns the template that a message refers to by id, from the rule or from its component.
    fn stored_template(&self, message: &Message) -> Option<&str> {
        let id = message.id.as_ref()?;
        let in_rule = self.rule.and_then(|rule| rule.message_strings.get(id));
        in_rule.or(self.component.global_message_strings.get(id))?.text.as_deref()
    }

    pub(super) fn help(&self) -> Option<&str> {
        let rule = self.rule?;
        [&rule.help_uri, &rule.help.text].into_iter().flatten().map(|text| text.trim()).find(|text| !text.is_empty())
    }

    /// Returns every CWE that the result or its rule names, as a taxon, a `cwe` property or a tag.
    pub(super) fn cwes(&self, result: &Report) -> Vec<u32> {
        let mut cwes: Vec<u32> = result.taxa.iter().filter_map(taxon_cwe).collect();
        if let Some(rule) = self.rule {
            cwes.extend(rule.relationships.iter().filter_map(|relationship| taxon_cwe(&relationship.target)));
        }
        cwes.extend(property_cwes(&result.properties));
        if let Some(rule) = self.rule {
            cwes.extend(property_cwes(&rule.properties));
        }
        cwes
    }
}

fn mentions_cwe(text: &str) -> bool {
    text.to_ascii_lowercase().contains("cwe")
}

fn taxon_cwe(taxon: &Reference) -> Option<u32> {
    let id = taxon.id.as_deref()?;
    let taxonomy = taxon.tool_component.as_ref().and_then(|component| component.name.as_deref());
    if mentions_cwe(id) || taxonomy.is_some_and(mentions_cwe) { cwe_number(id) } else { None }
}

fn property_cwes(properties: &Value) -> impl Iterator<Item = u32> {
    let tags = one_or_many(&properties["tags"]).iter().filter(|tag| tag.as_str().is_some_and(mentions_cwe));
    one_or_many(&properties["cwe"]).iter().chain(tags).filter_map(|value| cwe_number(&value.to_string()))
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// SARIF's default level is `warning`. An unknown level counts as an error, so that it cannot slip through the gate.
fn severity_of(level: Option<&str>) -> Severity {
    match level.unwrap_or("warning").to_ascii_lowercase().as_str() {
        "none" | "note" | "info" | "low" => Severity::Info,
        "warning" | "medium" => Severity::Warning,
        _ => Severity::Error,
    }
}
