//! Reports the sanitisers, signature checks and owners' filters that a change takes out of code that it keeps.

use std::sync::LazyLock;

use assize_core::finding::Side;
use assize_core::{Finding, Locale};

use super::Changed;
use super::owner_filters::{self, QUERIES};
use super::protections::{Kind, ProtectedUnit, Protection};
use super::unit_pairs::{self, by_key};
use super::units::plain_name;
use crate::counts::Counts;
use crate::names::Names;

const RULES: [(Kind, &str); 3] = [
    (Kind::Sanitiser, "code/sanitiser-removed"),
    (Kind::Verification, "code/verification-removed"),
    (Kind::OwnerFilter, "code/owner-filter-removed"),
];

// These patterns are for names in the form that `plain_name` returns.
/// A new name of this form may do the work of a removed protection.
static PROTECTIVE: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*verif{y,ier,ied}* *validat* *authori{z,s}* *authenticat* check* ensure* requires* *required *scope* *permi* \
        *polic* *guard* safe* *own{ed,er}* *tenant* clean* textcontent innertext createtextnode",
    )
});
/// Calls that are known to protect nothing.
static HARMLESS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "str string tostring tos valueof format sprintf trim strip markup marksafe htmlsafe raw html *unverified* \
        *unsafe* decode parse loads unmarshal equal{,s} log debug info warn* print* select",
    )
});
/// If a protection has no subject, the code that it protected counts as gone when the unit loses more words than this.
const MAX_LOST_WORDS: usize = 40;

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kind, rule) in RULES {
        let gainers = units_that_gained(files, kind);
        for file in files {
            for (old, new) in unit_pairs::pairs(&file.facts.old.protected_units, &file.facts.new.protected_units, key) {
                if count(new, kind) >= count(old, kind) || gainers.iter().any(|gainer| may_cover(gainer, new)) {
                    continue;
                }
                if let Some(removed) = removed_protection(old, new, kind) {
                    let mut subject = format!("`{}`", removed.name);
                    if !new.name.is_empty() {
                        subject += &format!(", `{}`", new.name);
                    }
                    findings.push(file.finding(rule, &subject, Side::Old, removed.line, locale));
                }
            }
        }
    }
    findings
}

fn key(unit: &ProtectedUnit) -> &str {
    &unit.key
}

fn of_kind(unit: &ProtectedUnit, kind: Kind) -> impl Iterator<Item = &Protection> {
    unit.protections.iter().filter(move |protection| protection.kind == kind)
}

fn count(unit: &ProtectedUnit, kind: Kind) -> usize {
    of_kind(unit, kind).count()
}

/// Returns the units that have more protections of a kind than before the change.
fn units_that_gained<'c>(files: &'c [Changed<'c>], kind: Kind) -> Vec<&'c ProtectedUnit> {
    let total = |units: &[&ProtectedUnit]| units.iter().map(|unit| count(unit, kind)).sum::<usize>();
    let mut gainers = Vec::new();
    for file in files {
        let old = by_key(&file.facts.old.protected_units, key);
        for (key, units) in by_key(&file.facts.new.protected_units, key) {
            if total(&units) > old.get(key).map_or(0, |units| total(units)) {
                gainers.extend(units);
            }
        }
    }
    gainers
}

/// Whether a protection may have moved from `unit` to `gainer`: to shared code, to a callee or to a caller.
fn may_cover(gainer: &ProtectedUnit, unit: &ProtectedUnit) -> bool {
    let is_default_scope = ["getqueryset", "defaultscope"].contains(&plain_name(&gainer.name).as_str());
    gainer.is_shared
        || unit.is_shared
        || is_default_scope
        || unit.names.contains_key(&gainer.name)
        || gainer.names.contains_key(&unit.name)
}

/// Returns a protection that the unit lost, although the protected code stays and nothing new takes its place.
fn removed_protection<'u>(old: &'u ProtectedUnit, new: &ProtectedUnit, kind: Kind) -> Option<&'u Protection> {
    let gained_names = new.names.iter().filter(|(name, _)| !old.names.contains_key(*name));
    let gained_names: Vec<_> = gained_names.filter(|(name, _)| !is_harmless(name)).collect();
    if gained_names.iter().any(|(name, _)| PROTECTIVE.has(&plain_name(name))) {
        return None;
    }
    // A value needs no escaping once it is bound as a parameter, or once no shell reads it.
    let lost_shell = old.names.contains_key("shell") && !new.names.contains_key("shell");
    if kind == Kind::Sanitiser && (new.placeholders > old.placeholders || lost_shell) {
        return None;
    }
    let mut kept: Counts<_> = of_kind(new, kind).map(|protection| (&protection.name, &protection.subject)).collect();
    let mut protections: Vec<&Protection> = of_kind(old, kind).collect();
    protections.sort_by_key(|protection| protection.is_on_changed_line);
    protections.retain(|protection| {
        let is_kept = kept.take(&(&protection.name, &protection.subject));
        !is_kept && protection.is_on_changed_line
    });

    let uses = |unit: &ProtectedUnit, word: &str| unit.word_counts.get(word).copied().unwrap_or(0);
    let lost_words: usize = old.word_counts.iter().map(|(word, count)| count.saturating_sub(uses(new, word))).sum();
    protections.into_iter().find(|protection| {
        let code_stays = match &protection.subject {
            Some(subject) => {
                uses(new, &subject.word) >= uses(old, &subject.word).saturating_sub(subject.own_uses).max(1)
            }
            None => lost_words <= MAX_LOST_WORDS,
        };
        // A new call on the same values may be the protection under another name.
        code_stays && gained_names.iter().all(|(_, nearby)| nearby.is_disjoint(&protection.nearby))
    })
}

/// A query's method is harmless too, unless its name says whose records it selects.
fn is_harmless(name: &str) -> bool {
    let name = plain_name(name);
    HARMLESS.has(&name) || (QUERIES.has(&name) && !owner_filters::is_hint(&name))
}
