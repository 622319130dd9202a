//! What the checks in a program have shown about parts of a request.
//!
//! After `if not request.args["id"].isdigit(): abort(400)`, it is a fact that `request.args.id` is safe for everything.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::vulnerability::SafeFor;

/// What each origin is known to be safe for. A fact about `request.args` also holds for `request.args.id`.
#[derive(Clone, Default, PartialEq, Hash)]
pub(super) struct Facts(BTreeMap<Rc<str>, SafeFor>);

impl Facts {
    pub fn add(&mut self, origin: &Rc<str>, safe_for: SafeFor) {
        let known = self.0.entry(Rc::clone(origin)).or_default();
        *known = *known | safe_for;
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns what is known when both sets of facts hold.
    pub fn and(mut self, more: &Self) -> Self {
        for (origin, safe_for) in &more.0 {
            self.add(origin, *safe_for);
        }
        self
    }

    /// Returns what is known when either set of facts holds.
    pub fn common(&self, other: &Self) -> Self {
        let origins = self.0.keys().chain(other.0.keys());
        let shared = origins.map(|origin| (Rc::clone(origin), self.safe_for(origin) & other.safe_for(origin)));
        Self(shared.filter(|(_, safe_for)| *safe_for != SafeFor::NOTHING).collect())
    }

    /// Combines the facts about `origin` with those about each object that it is a part of.
    pub fn safe_for(&self, origin: &str) -> SafeFor {
        let prefixes = origin.match_indices('.').map(|(end, _)| &origin[..end]).chain([origin]);
        prefixes.filter_map(|prefix| self.0.get(prefix)).fold(SafeFor::NOTHING, |all, safe_for| all | *safe_for)
    }
}

/// The facts that follow from the result of a condition.
#[derive(Clone, Default)]
pub(super) struct Implications {
    pub if_false: Facts,
    pub if_true: Facts,
}

impl Implications {
    pub fn when_true(facts: Facts) -> Self {
        Self { if_false: Facts::default(), if_true: facts }
    }

    pub fn when_false(facts: Facts) -> Self {
        Self { if_false: facts, if_true: Facts::default() }
    }

    pub fn get(&self, truth: bool) -> &Facts {
        if truth { &self.if_true } else { &self.if_false }
    }
}
