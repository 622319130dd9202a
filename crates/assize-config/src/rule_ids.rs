//! Rejects misspelled rule ids in the configuration.
//!
//! A misspelled id matches no finding, so its setting would otherwise be ignored silently.

use assize_core::gate::Decision;
use assize_core::overrule::{BINARY_RULE, matches_rule};
use assize_core::{Reason, Severity, named};
use assize_host::Refusal;
use assize_scan::UserRules;

use crate::file::Layer;

/// An id that is shorter than this is part of too many names to suggest any of them.
const MIN_PARTIAL_ID_BYTES: usize = 4;

/// Checks the ids under `rules`, `may_except` and `may_waive`. An id that matches one of `user_rules` always passes.
pub(crate) fn check(layer: &Layer, user_rules: &UserRules) -> Result<(), Refusal> {
    let check_id = |id: &str, validate: fn(&str) -> Result<(), String>| {
        let id = id.trim();
        if user_rules.scopes().any(|rule| matches_rule(id, rule.id)) {
            return Ok(());
        }
        validate(id).map_err(|message| layer.file.error_near(id, message))
    };
    // `rules` gets the most lenient check, because existing files with such ids under it must keep loading.
    for setting in &layer.config.rules {
        check_id(&setting.rule, validate_for_rules)?;
    }
    for id in &layer.config.may_except {
        check_id(id, validate_for_may_except)?;
    }
    for entry in &layer.config.may_waive {
        check_id(&entry.rule, validate_for_may_waive)?;
    }
    Ok(())
}

fn no_such_rule(id: &str) -> String {
    format!("there is no rule `{id}`; `assize rules` lists them")
}

/// Rejects an id that looks like a built-in rule's but matches none.
fn validate_for_rules(id: &str) -> Result<(), String> {
    let lowercase = id.to_lowercase();
    let (family, name) = lowercase.rsplit_once('/').unwrap_or(("", &lowercase));
    let is_valid = match family {
        "code" => assize_scan::built_in_ids().any(|rule| matches_rule(id, rule)),
        "secret" => assize_secrets::rules().any(|rule| matches_rule(id, rule.id)),
        "codes" | "secrets" => false,
        // An id with no family may be an outside scanner's, unless it is a built-in id with `code/` left off.
        "" => !id.is_empty() && !assize_scan::built_in_ids().any(|rule| rule.strip_prefix("code/") == Some(name)),
        _ => true,
    };
    if is_valid { Ok(()) } else { Err(no_such_rule(id)) }
}

/// Applies the check for `rules`, and also rejects a family name that lacks its `/*`.
fn validate_for_may_except(id: &str) -> Result<(), String> {
    if matches!(id.to_lowercase().as_str(), "code" | "secret" | "secrets") {
        return Err(no_such_rule(id));
    }
    validate_for_rules(id)
}

/// Applies the check for `may_except`, and also rejects an id that is merely close to a known one.
///
/// This is the strictest check, because anyone may waive a rule that no entry of `may_waive` matches.
fn validate_for_may_waive(id: &str) -> Result<(), String> {
    validate_for_may_except(id)?;
    let id = id.to_lowercase();
    if without_wildcard(&id).contains(['*', ',', ' ']) {
        return Err(format!("`{id}` fits no rule: write one rule for each entry, with `*` only at its end"));
    }
    let means_everything = matches!(id.as_str(), "all" | "any" | "default");
    if id.parse::<Decision>().is_ok() || id.parse::<Severity>().is_ok() || means_everything {
        return Err(format!("`{id}` is no rule or reason: name each one, or write `*` for all"));
    }
    let known = waivable_ids();
    if known.iter().any(|name| matches_rule(&id, name)) {
        return Ok(());
    }
    let families = ["secret/*", "code/*", "gate/*"].into_iter().filter(|family| *family != id);
    match families.chain(known).find(|name| is_mistake_for(&id, name)) {
        Some(nearest) => Err(format!("there is no rule or reason `{id}`; the nearest is `{nearest}`")),
        None => Ok(()),
    }
}

/// Returns the reason codes and the built-in rule ids that a waiver can name.
fn waivable_ids() -> Vec<&'static str> {
    let mut ids: Vec<&str> = Reason::ALL.iter().map(|reason| reason.as_str()).collect();
    ids.extend(assize_scan::built_in_ids());
    ids.extend(assize_secrets::rules().map(|rule| rule.id));
    ids.push("model");
    ids
}

/// Whether someone who wrote `id` probably meant `known`.
fn is_mistake_for(id: &str, known: &str) -> bool {
    let stem = without_wildcard(id);
    if named::is_one_typo_from(stem, without_wildcard(known)) {
        return true;
    }
    let last_part = known.rsplit_once('/').map_or(known, |(_, last)| last);
    if stem.len() >= MIN_PARTIAL_ID_BYTES && (known.ends_with(stem) || last_part.starts_with(stem)) {
        return true;
    }
    // `may_except` calls binary files `binary`, but a waiver for one names the reason that it causes.
    id == BINARY_RULE && known == Reason::PartialCoverage.as_str()
}

fn without_wildcard(id: &str) -> &str {
    id.strip_suffix('*').unwrap_or(id)
}
