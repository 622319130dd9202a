//! Compares two set-ups, and lists the ways in which the new one checks less or blocks less.

mod list;

use assize_config::{Config, Level, OutsideScanner, RuleSetting, Setup};
use assize_core::gate::Handling;
use assize_core::globs::Glob;
use assize_core::overrule::Exception;
use assize_core::{Locale, say};
use assize_scan::RulePack;
pub(super) use list::Loosening;
use list::Loosenings;

pub(super) fn between(before: &Setup, after: &Setup, locale: Locale) -> Vec<Loosening> {
    let mut found = Loosenings { locale, items: Vec::new() };
    let old = before.config();
    let new = after.config();
    compare_gate(&mut found, old, new);
    compare_exceptions(&mut found, &old.exceptions, &new.exceptions);
    compare_paths(&mut found, old, new);
    compare_severities(&mut found, &old.rules, &new.rules);
    compare_severities(&mut found, &old.raising_rules, &new.raising_rules);
    compare_review(&mut found, old, new);
    compare_deliberation(&mut found, old, new);
    compare_profiles(&mut found, before, after);
    compare_scanners(&mut found, &before.scanners, &after.scanners);
    compare_rules(&mut found, before, after);
    compare_skills(&mut found, before, after);
    found.items
}

fn compare_gate(found: &mut Loosenings, before: &Config, after: &Config) {
    let old = &before.gate;
    let new = &after.gate;
    found.report_if_raised("gate.fail_on", old.fail_on, new.fail_on);
    found.report_if_raised("gate.waivers", old.waivers, new.waivers);
    let mut newly_tolerated = Vec::new();
    for (reason, handling) in &new.inconclusive {
        if *handling == Handling::Warn && old.inconclusive.get(reason) != Some(handling) {
            newly_tolerated.push(reason.as_str());
        }
    }
    if !newly_tolerated.is_empty() {
        found.report("inconclusive", say!(found.locale, "loosened-tolerates", reasons = newly_tolerated.join(", ")));
    }
}

fn compare_exceptions(found: &mut Loosenings, old: &[Exception], new: &[Exception]) {
    for exception in new {
        if old.iter().any(|old| includes_exception(old, exception)) {
            continue;
        }
        let Exception { rule, path, fingerprint, sha256, .. } = exception;
        let fields = [rule.as_deref(), pattern_of(path), fingerprint.as_deref(), sha256.as_deref()];
        let values: Vec<&str> = fields.into_iter().flatten().collect();
        let description = say!(found.locale, "loosened-gains", key = "exceptions", value = values.join(" "));
        found.report(values.last().copied().unwrap_or_default(), description);
    }
}

fn compare_paths(found: &mut Loosenings, before: &Config, after: &Config) {
    found.report_added("ignore", &[], &wider_patterns(&before.ignore, &after.ignore));
    // Moving a path from `ignore` to `scan_only` checks it more, not less.
    let unread = [before.ignore.clone(), before.scan_only.clone()].concat();
    found.report_added("scan_only", &[], &wider_patterns(&unread, &after.scan_only));

    // Adding a secret path keeps files from the model, and removing one may send it secrets.
    let old = secret_patterns(before);
    let new = secret_patterns(after);
    found.report_added("deliberation.secret_paths", &old, &new);
    found.report_removed("deliberation.secret_paths", &old, &new);
}

/// Compares two lists of rule severities. The last entry that matches a finding wins, so their order matters.
///
/// Adding an entry at `error` loosens nothing, and neither does removing one that was `off`.
fn compare_severities(found: &mut Loosenings, old: &[RuleSetting], new: &[RuleSetting]) {
    let mut unmatched = new;
    let mut added = Vec::new();
    for setting in old {
        if let Some(index) = unmatched.iter().position(|new| is_at_least_as_strict(new, setting)) {
            added.extend(&unmatched[..index]);
            unmatched = &unmatched[index + 1..];
        } else if setting.severity > Level::Off {
            found.report_one_removed("rules", &describe_setting(setting));
        }
    }
    added.extend(unmatched);
    for setting in added.into_iter().filter(|setting| setting.severity < Level::Error) {
        let description = say!(found.locale, "loosened-gains", key = "rules", value = describe_setting(setting));
        found.report(&setting.rule, description);
    }
}

fn compare_review(found: &mut Loosenings, before: &Config, after: &Config) {
    let old = &before.review;
    let new = &after.review;
    found.report_if_lowered("review.require_model", old.require_model, new.require_model);
    found.report_if_lowered("review.max_prompt_tokens", old.max_prompt_tokens, new.max_prompt_tokens);
    found.report_if_lowered("review.max_batches", old.max_batches, new.max_batches);
    if !old.tests.command.is_empty() && new.tests.command.is_empty() {
        found.report_one_removed("review.tests.command", &old.tests.command.join(" "));
    }
    // A verifier can only remove findings, so more verification blocks less.
    found.report_if_raised("review.verification.enabled", old.verification.enabled, new.verification.enabled);
    found.report_if_raised("review.verification.max_calls", old.verification.max_calls, new.verification.max_calls);
}

fn compare_deliberation(found: &mut Loosenings, before: &Config, after: &Config) {
    let old = &before.deliberation;
    let new = &after.deliberation;
    found.report_if_lowered("deliberation.enabled", old.enabled, new.enabled);
    found.report_if_lowered("deliberation.max_rounds", old.max_rounds, new.max_rounds);
    found.report_if_lowered("deliberation.max_cost_tokens", old.max_cost_tokens, new.max_cost_tokens);
    found.report_if_lowered("deliberation.max_read_bytes", old.max_read_bytes, new.max_read_bytes);
    let timeout_key = "deliberation.per_tool_timeout_seconds";
    found.report_if_lowered(timeout_key, old.per_tool_timeout_seconds, new.per_tool_timeout_seconds);
}

fn compare_profiles(found: &mut Loosenings, before: &Setup, after: &Setup) {
    let old = &before.guidance;
    let new = &after.guidance;
    if old.has_general_review && !new.has_general_review {
        found.report("profiles", say!(found.locale, "loosened-profiles"));
    }
    // Going from profiles alone to the general review is not a loosening, whatever happens to the profiles.
    if !old.has_general_review && new.has_general_review {
        return;
    }
    for profile in &old.profiles {
        match new.profiles.iter().find(|kept| kept.name == profile.name) {
            None => found.report_one_removed("review.profiles", &profile.name),
            Some(kept) if kept.text != profile.text => {
                found.report_rewritten(Some(&format!(".assize/profiles/{}.md", profile.name)), &profile.name);
            }
            Some(_) => {}
        }
    }
}

fn compare_scanners(found: &mut Loosenings, before: &[OutsideScanner], after: &[OutsideScanner]) {
    for old in before {
        match after.iter().find(|new| new.name == old.name) {
            Some(new) => {
                compare_scanner_settings(found, old, new);
                compare_rule_packs(found, old, new);
            }
            None => found.report_one_removed("quality_gates.scanners", &old.name),
        }
    }
}

fn compare_scanner_settings(found: &mut Loosenings, before: &OutsideScanner, after: &OutsideScanner) {
    let key = |name: &str| format!("{}.{name}", before.name);
    found.report_if_lowered(&key("required"), before.required, after.required);
    found.report_if_lowered(&key("timeout_seconds"), before.settings.timeout_seconds, after.settings.timeout_seconds);
    found.report_added(&key("exclude"), &excluded_patterns(before), &excluded_patterns(after));

    let old = &before.settings.options;
    let new = &after.settings.options;
    // An empty `files` means every file.
    if !new.files.is_empty() {
        let old_files = if old.files.is_empty() { vec!["**".to_owned()] } else { patterns(&old.files) };
        found.report_removed(&key("files"), &old_files, &patterns(&new.files));
    }
    found.report_added(&key("ok_exit_codes"), &ok_exit_codes(before), &ok_exit_codes(after));
    found.report_if_raised(&key("network"), old.network, new.network);
    if before.settings.engine != after.settings.engine {
        found.report_setting(&key("engine"), before.settings.engine, after.settings.engine);
    }
    // Nothing shows what another command checks, so any edit counts.
    let old_command = old.command.join(" ");
    let new_command = new.command.join(" ");
    if old_command != new_command {
        found.report_setting(&key("command"), old_command, new_command);
    }
}

fn compare_rule_packs(found: &mut Loosenings, old: &OutsideScanner, new: &OutsideScanner) {
    let new_rules: Vec<_> = new.packs().iter().flat_map(RulePack::rules_by_id).collect();
    for pack in old.packs().iter().filter(|pack| pack.parse_error().is_none()) {
        let file = if let RulePack::File { path, .. } = pack { Some(path.as_str()) } else { None };
        for (id, _) in pack.rules_by_id().into_iter().filter(|rule| !new_rules.contains(rule)) {
            if new_rules.iter().any(|(new_id, _)| *new_id == id) {
                found.report_rewritten(file, &id);
            } else {
                found.report_rule_removed(file, &id);
            }
        }
    }
}

/// Compares the project's structural rules.
fn compare_rules(found: &mut Loosenings, before: &Setup, after: &Setup) {
    for old in before.rules.scopes() {
        let Some(new) = after.rules.scopes().find(|new| new.id == old.id) else {
            found.report_rule_removed(Some(old.file), old.id);
            continue;
        };
        if new.severity < old.severity {
            found.report_lower_severity(new.file, old.id, Some(old.severity), Some(new.severity));
        } else if new.matching != old.matching {
            found.report_rewritten(Some(new.file), old.id);
        }
    }
}

fn compare_skills(found: &mut Loosenings, before: &Setup, after: &Setup) {
    for (old_skill, old) in before.guidance.sections() {
        let Some((new_skill, new)) = after.guidance.section(&old.id) else {
            found.report_rule_removed(Some(&old_skill.file), &old.id);
            continue;
        };
        // Applying a skill to every file loosens nothing, and neither does adding to its text.
        let has_other_scope = !new_skill.scope().is_empty() && new_skill.scope() != old_skill.scope();
        if new.min_severity < old.min_severity {
            found.report_lower_severity(&new_skill.file, &old.id, old.min_severity, new.min_severity);
        } else if has_other_scope || !new.text.contains(&old.text) {
            found.report_rewritten(Some(&new_skill.file), &old.id);
        }
    }
}

fn pattern_of(path: &Option<Glob>) -> Option<&str> {
    path.as_ref().map(Glob::as_str)
}

fn patterns(globs: &[Glob]) -> Vec<String> {
    globs.iter().map(|glob| glob.as_str().to_owned()).collect()
}

fn secret_patterns(config: &Config) -> Vec<String> {
    [patterns(&config.deliberation.secret_paths), patterns(&config.deliberation.untrusted_secret_paths)].concat()
}

fn excluded_patterns(scanner: &OutsideScanner) -> Vec<String> {
    scanner.settings.exclude.iter().map(|exclusion| exclusion.path.as_str().to_owned()).collect()
}

fn ok_exit_codes(scanner: &OutsideScanner) -> Vec<String> {
    scanner.settings.options.ok_exit_codes.as_deref().unwrap_or(&[0]).iter().map(i32::to_string).collect()
}

/// Returns the `new` patterns that may match a path which no `old` pattern matches.
fn wider_patterns(old: &[Glob], new: &[Glob]) -> Vec<String> {
    patterns(new).into_iter().filter(|new| !old.iter().any(|old| includes_pattern(old, new))).collect()
}

/// Whether `old` certainly matches every path that the pattern `new` matches.
fn includes_pattern(old: &Glob, new: &str) -> bool {
    if old.as_str() == new {
        return true;
    }
    // The test below reads `new` as a literal path. That is unsound if `old` could match a `*` as one character, or if
    // `new` has alternatives.
    if old.as_str().contains(['?', '[']) || new.contains('{') {
        return false;
    }
    let path = new.trim_matches('/');
    // A pattern that is not anchored matches at any depth, so `old` has to match it in a subfolder too.
    let is_anchored = new.trim_end_matches('/').contains('/');
    old.matches(path) && (is_anchored || old.matches(&format!("any/{path}")))
}

/// Whether `old` covers the same findings as `new`, for at least as long.
fn includes_exception(old: &Exception, new: &Exception) -> bool {
    let lasts_as_long = old.expires.is_none_or(|last_day| new.expires.is_some_and(|day| day <= last_day));
    old.rule == new.rule
        && old.fingerprint == new.fingerprint
        && old.sha256 == new.sha256
        && pattern_of(&old.path) == pattern_of(&new.path)
        && lasts_as_long
}

/// Whether `new` is for the same rule and path as `old`, with at least its severity.
fn is_at_least_as_strict(new: &RuleSetting, old: &RuleSetting) -> bool {
    new.rule == old.rule && pattern_of(&new.path) == pattern_of(&old.path) && new.severity >= old.severity
}

/// Writes a rule's severity as `RULE: SEVERITY` or `RULE PATH: SEVERITY`.
fn describe_setting(RuleSetting { rule, path, severity, .. }: &RuleSetting) -> String {
    match pattern_of(path) {
        Some(path) => format!("{rule} {path}: {severity}"),
        None => format!("{rule}: {severity}"),
    }
}
