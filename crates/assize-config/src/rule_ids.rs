//! Refusing the id of a rule that is misspelt. It would fit nothing, and so its setting would be skipped without a word.

use assize_core::gate::Decision;
use assize_core::overrule::{BINARY_RULE, names_rule};
use assize_core::{Reason, Severity, named};
use assize_host::Refusal;
use assize_scan::UserRules;

use crate::file::Layer;
use crate::types::Config;

pub(crate) fn check(layer: &Layer, own_rules: &UserRules) -> Result<(), Refusal> {
    let Config { rules, may_except, may_waive, .. } = &layer.config;
    // Only a policy's own keys get the stricter checks: a file with such an id under `rules` has to keep loading.
    let severities = rules.iter().map(|setting| (&setting.rule, unknown_built_in as fn(&str) -> Option<String>));
    let exceptions = may_except.iter().map(|id| (id, unfit_to_except as _));
    let waivers = may_waive.iter().map(|setting| (&setting.rule, unfit_to_waive as _));
    for (id, mistake_in) in severities.chain(exceptions).chain(waivers) {
        let id = id.trim();
        if !own_rules.reaches().any(|own| names_rule(id, own.id))
            && let Some(mistake) = mistake_in(id)
        {
            return Err(layer.file.fault(id, mistake));
        }
    }
    Ok(())
}

fn no_such_rule(id: &str) -> String {
    format!("there is no rule `{id}`; `assize rules` lists them")
}

fn unknown_built_in(id: &str) -> Option<String> {
    let (lower, names) = (id.to_lowercase(), |rule: &str| names_rule(id, rule));
    let (family, last) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let is_known = match family {
        "code" => assize_scan::built_in_ids().any(names),
        "secret" => assize_secrets::rules().any(|rule| names(rule.id)),
        "codes" | "secrets" => false,
        // An outside scanner's rules are not known, but a built-in one that lacks its family is.
        "" => !id.is_empty() && !assize_scan::built_in_ids().any(|rule| rule.strip_prefix("code/") == Some(last)),
        _ => true,
    };
    (!is_known).then(|| no_such_rule(id))
}

fn unfit_to_except(id: &str) -> Option<String> {
    let is_family = matches!(id.to_lowercase().as_str(), "code" | "secret" | "secrets");
    if is_family { Some(no_such_rule(id)) } else { unknown_built_in(id) }
}

/// What no entry fits anyone may waive, so here even a near miss is refused.
fn unfit_to_waive(id: &str) -> Option<String> {
    unfit_to_except(id).or_else(|| near_miss(&id.to_lowercase()))
}

fn near_miss(id: &str) -> Option<String> {
    const SHORTEST_TELLING_START: usize = 4;
    let start = id.strip_suffix('*').unwrap_or(id);
    if start.contains(['*', ',', ' ']) {
        return Some(format!("`{id}` fits no rule: write one rule for each entry, with `*` only at its end"));
    }
    if id.parse::<Decision>().is_ok() || id.parse::<Severity>().is_ok() || matches!(id, "all" | "any" | "default") {
        return Some(format!("`{id}` is no rule or reason: name each one, or write `*` for all"));
    }
    let rules = assize_scan::built_in_ids().chain(assize_secrets::rules().map(|rule| rule.id));
    let known: Vec<&str> = Reason::ALL.iter().map(|reason| reason.as_str()).chain(rules).chain(["model"]).collect();
    if known.iter().any(|name| names_rule(id, name)) {
        return None;
    }
    let is_part_of = |name: &str| {
        let is_its_start = |last: &str| last.starts_with(start);
        start.len() >= SHORTEST_TELLING_START && (name.ends_with(start) || name.rsplit('/').take(1).any(is_its_start))
    };
    let is_meant = |name: &&str| {
        named::is_one_slip_from(start, name.strip_suffix('*').unwrap_or(name))
            || is_part_of(name)
            || id == BINARY_RULE && *name == Reason::PartialCoverage.as_str()
    };
    let families = ["secret/*", "code/*", "gate/*"].into_iter().filter(|family| *family != id);
    let meant = families.chain(known).find(is_meant)?;
    Some(format!("there is no rule or reason `{id}`; the nearest is `{meant}`"))
}
