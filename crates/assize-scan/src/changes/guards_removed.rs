//! Reports guards, such as `@login_required`, that a change removes from code that it keeps.

use std::collections::{BTreeMap, HashSet};
use std::iter::successors;

use assize_core::finding::Side;
use assize_core::{Finding, Locale};

use super::Changed;
use super::guards::{EXEMPTIONS, GuardedUnit};

const RULE: &str = "code/guard-removed";

type UnitsByKey<'c> = BTreeMap<&'c str, Vec<&'c GuardedUnit>>;

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let comparison = Comparison::new(files);
    let mut findings = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (old, new) in comparison.unit_pairs(file_index) {
            let removed = old.guards.iter().find(|(guard, _)| !new.guards.contains_key(*guard));
            if let Some((guard, &line)) = removed {
                if comparison.may_be_replaced(file_index, old, new, guard) {
                    continue;
                }
                let subject =
                    if new.name.is_empty() { format!("`{guard}`") } else { format!("`{guard}`, `{}`", new.name) };
                findings.push(file.finding(RULE, &subject, Side::Old, line, locale));
            } else if let Some(exemption) = added_exemption(old, new) {
                let subject = format!("`{exemption}`, `{}`", new.name);
                findings.push(file.finding(RULE, &subject, Side::New, new.line, locale));
            }
        }
    }
    findings
}

fn added_exemption(old: &GuardedUnit, new: &GuardedUnit) -> Option<&'static str> {
    EXEMPTIONS.into_iter().find(|word| new.tokens.contains(*word) && !old.tokens.contains(*word))
}

/// The guards of all changed files, before and after the change.
struct Comparison<'c> {
    files: &'c [Changed<'c>],
    /// The old units of each file, in the order of `files`.
    old_units: Vec<UnitsByKey<'c>>,
    /// The guards at the top level of the files that gained one there, as with `app.use(requireAuth)`.
    top_level_guards: HashSet<&'c str>,
    /// The names of the units that use a guard after the change.
    guarded_names: HashSet<&'c str>,
}

impl<'c> Comparison<'c> {
    fn new(files: &'c [Changed<'c>]) -> Self {
        let mut comparison = Self {
            files,
            old_units: files.iter().map(|file| by_key(&file.facts.old.guarded_units)).collect(),
            top_level_guards: HashSet::new(),
            guarded_names: HashSet::new(),
        };
        for (file_index, unit) in new_units(files) {
            if unit.parent.is_none() && comparison.gained_guard(file_index, unit) {
                comparison.top_level_guards.extend(unit.guards.keys().map(String::as_str));
            }
            if !unit.guards.is_empty() {
                comparison.guarded_names.insert(&unit.name);
            }
        }
        comparison
    }

    /// Pairs a file's old and new units. Units that share a key are paired in order, if their number did not change.
    fn unit_pairs(&self, file_index: usize) -> Vec<(&'c GuardedUnit, &'c GuardedUnit)> {
        let mut pairs = Vec::new();
        for (key, new_units) in by_key(&self.files[file_index].facts.new.guarded_units) {
            if let Some(old_units) = self.old_units[file_index].get(key)
                && old_units.len() == new_units.len()
            {
                pairs.extend(old_units.iter().copied().zip(new_units));
            }
        }
        pairs
    }

    /// Whether a new unit has a guard that its old version did not have.
    fn gained_guard(&self, file_index: usize, unit: &GuardedUnit) -> bool {
        let old_units = self.old_units[file_index].get(unit.key.as_str()).map_or(&[][..], Vec::as_slice);
        unit.guards.keys().any(|guard| !old_units.iter().any(|old| old.guards.contains_key(guard)))
    }

    /// Whether the change may have moved the check of a removed guard elsewhere.
    fn may_be_replaced(&self, file_index: usize, old: &GuardedUnit, new: &GuardedUnit, guard: &str) -> bool {
        // The unit now calls a guarded function, or one that is named like a guard.
        let may_guard =
            |name: &str| self.guarded_names.contains(name) || name.ends_with("_only") || name.ends_with("_required");
        if new.tokens.difference(&old.tokens).any(|name| may_guard(name)) {
            return true;
        }
        // The guard moved to a router or an application, in any file.
        if self.top_level_guards.contains(guard) {
            return true;
        }
        // A decorator's work may have moved to middleware of another name.
        let was_decorator = old.guards[guard] < old.line;
        if was_decorator && new.guards.is_empty() && !self.top_level_guards.is_empty() {
            return true;
        }
        // The guard moved from the top level of this file to any other unit.
        let received_guard =
            |(index, unit): (usize, &GuardedUnit)| unit.guards.contains_key(guard) && self.gained_guard(index, unit);
        if new.parent.is_none() && new_units(self.files).any(received_guard) {
            return true;
        }
        // The unit, or a unit around it, gained another guard.
        let units = &self.files[file_index].facts.new.guarded_units;
        successors(Some(new), |unit| units.get(unit.parent?)).any(|unit| self.gained_guard(file_index, unit))
    }
}

/// Returns every unit after the change, with the index of its file.
fn new_units<'c>(files: &'c [Changed<'c>]) -> impl Iterator<Item = (usize, &'c GuardedUnit)> {
    files
        .iter()
        .enumerate()
        .flat_map(|(index, file)| file.facts.new.guarded_units.iter().map(move |unit| (index, unit)))
}

fn by_key(units: &[GuardedUnit]) -> UnitsByKey<'_> {
    let mut by_key = UnitsByKey::new();
    for unit in units {
        by_key.entry(&unit.key).or_default().push(unit);
    }
    by_key
}
