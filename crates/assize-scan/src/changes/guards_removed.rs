//! Reports guards, such as `@login_required`, that a change removes from code that it keeps.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use assize_core::finding::Side;
use assize_core::{Finding, Locale};

use super::Changed;
use super::guards::{EXEMPTIONS, GuardedUnit};
use super::unit_pairs::{self, UnitsByKey, by_key};
use super::units::UnitKind;

const RULE: &str = "code/guard-removed";

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let comparison = Comparison::new(files);
    let mut findings = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (old, new) in unit_pairs::pairs(&file.facts.old.guarded_units, &file.facts.new.guarded_units, key) {
            let removed = old.guards.iter().find(|(guard, _)| !new.guards.contains_key(*guard));
            if let Some((guard, uses)) = removed {
                if comparison.may_be_replaced(file_index, old, new, guard) {
                    continue;
                }
                let subject =
                    if new.name.is_empty() { format!("`{guard}`") } else { format!("`{guard}`, `{}`", new.name) };
                findings.push(file.finding(RULE, &subject, Side::Old, uses[0].line, locale));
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
    old_units: Vec<UnitsByKey<'c, GuardedUnit>>,
    /// The guards that the change puts before many routes, as with `app.use(requireAuth)`.
    shared_guards: HashSet<&'c str>,
    /// The guards that any unit gained.
    gained_guards: HashSet<&'c str>,
    /// The names of the classes that gained a guard.
    guarded_classes: HashSet<&'c str>,
    /// The names of the units that use a guard after the change.
    guarded_names: HashSet<&'c str>,
    /// The first line on which a guard covers a router, by the file's index, the router and the guard.
    covered_routers: HashMap<(usize, &'c str, &'c str), u32>,
}

impl<'c> Comparison<'c> {
    fn new(files: &'c [Changed<'c>]) -> Self {
        let mut comparison = Self {
            files,
            old_units: files.iter().map(|file| by_key(&file.facts.old.guarded_units, key)).collect(),
            shared_guards: HashSet::new(),
            gained_guards: HashSet::new(),
            guarded_classes: HashSet::new(),
            guarded_names: HashSet::new(),
            covered_routers: HashMap::new(),
        };
        for (file_index, unit) in new_units(files) {
            for (guard, uses) in &unit.guards {
                comparison.guarded_names.insert(&unit.name);
                for usage in uses {
                    if let Some(router) = &usage.covered_router {
                        comparison.covered_routers.entry((file_index, router, guard)).or_insert(usage.line);
                    }
                }
                if !comparison.gained(file_index, unit, guard) {
                    continue;
                }
                comparison.gained_guards.insert(guard);
                if uses.iter().any(|usage| usage.is_shared) {
                    comparison.shared_guards.insert(guard);
                }
                if unit.kind == UnitKind::Class {
                    comparison.guarded_classes.insert(&unit.name);
                }
            }
        }
        comparison
    }

    /// Whether a new unit uses one of its guards more often than its old version did.
    fn gained(&self, file_index: usize, unit: &GuardedUnit, guard: &str) -> bool {
        let old_units = self.old_units[file_index].get(unit.key.as_str()).map_or(&[][..], Vec::as_slice);
        let count = |unit: &GuardedUnit| unit.guards.get(guard).map_or(0, Vec::len);
        old_units.iter().all(|old| count(old) < count(unit))
    }

    /// Whether the change may have moved the check of a removed guard elsewhere.
    fn may_be_replaced(&self, file_index: usize, old: &GuardedUnit, new: &GuardedUnit, guard: &str) -> bool {
        // The unit now calls a guarded function, or one that is named like a guard.
        let may_guard =
            |name: &str| self.guarded_names.contains(name) || name.ends_with("_only") || name.ends_with("_required");
        if new.tokens.difference(&old.tokens).any(|name| may_guard(name)) {
            return true;
        }
        // The guard moved to a router, an application or middleware, in any file.
        if self.shared_guards.contains(guard) {
            return true;
        }
        // The work of a decorator or of a check in a function may have moved to middleware of another name.
        if new.kind == UnitKind::Function && new.guards.is_empty() && !self.shared_guards.is_empty() {
            return true;
        }
        // The guard moved from the top level of this file to any other unit.
        if new.parent.is_none() && self.gained_guards.contains(guard) {
            return true;
        }
        // The route's router has the guard, whether since this change or from before.
        if let Some(router) = &new.router
            && self.covered_routers.get(&(file_index, router, guard)).is_some_and(|line| *line < new.line)
        {
            return true;
        }
        let units = &self.files[file_index].facts.new.guarded_units;
        successors(Some(new), |unit| units.get(unit.parent?)).any(|unit| self.takes_over(file_index, unit, guard))
    }

    /// Whether a unit gained another guard, or is a class that has this guard or whose base class gained one.
    fn takes_over(&self, file_index: usize, unit: &GuardedUnit, guard: &str) -> bool {
        if unit.guards.keys().any(|other| self.gained(file_index, unit, other)) {
            return true;
        }
        let has_guarded_base = || self.guarded_classes.iter().any(|class| unit.tokens.contains(*class));
        unit.kind == UnitKind::Class
            && (unit.guards.get(guard).is_some_and(|uses| uses[0].line < unit.line) || has_guarded_base())
    }
}

fn key(unit: &GuardedUnit) -> &str {
    &unit.key
}

/// Returns every unit after the change, with the index of its file.
fn new_units<'c>(files: &'c [Changed<'c>]) -> impl Iterator<Item = (usize, &'c GuardedUnit)> {
    files
        .iter()
        .enumerate()
        .flat_map(|(index, file)| file.facts.new.guarded_units.iter().map(move |unit| (index, unit)))
}
