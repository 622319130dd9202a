//! The methods of [`Value`] for lists and records.

use std::rc::Rc;

use super::naming::dotted;
use super::program::ANY_KEY;
use super::value::{Items, TraceStep, Value};
use super::vulnerability::SafeFor;

// These limits keep a value small, however often it is put into others.
const MAX_ITEMS: usize = 32;
const MAX_NESTING: u8 = 3;

impl Value {
    /// Builds a list or a record.
    ///
    /// Only the first half of [`MAX_ITEMS`] is open to any item. The second half is kept for request data and
    /// functions, and any more of those are merged into the last item.
    pub fn collection(all: impl IntoIterator<Item = (Option<String>, Self)>) -> Self {
        let mut whole = Self::harmless();
        let mut items = Items::new();
        for (key, mut item) in all {
            if item.nesting >= MAX_NESTING {
                item = item.flattened();
            }
            whole.rest_safe_for = whole.rest_safe_for & item.rest_safe_for;
            whole.nesting = whole.nesting.max(item.nesting + 1);
            let matters = item.is_tainted() || item.function.is_some();
            let limit = if matters { MAX_ITEMS } else { MAX_ITEMS / 2 };
            if items.len() < limit {
                items.push((key, item));
            } else if matters && let Some((last_key, last)) = items.last_mut() {
                *last = last.merge(&item);
                *last_key = key.is_some().then(|| ANY_KEY.to_owned());
            }
        }
        if items.is_empty() {
            whole.truth = Some(false);
        }
        whole.items = Some(Rc::new(items));
        whole
    }

    /// Returns an object whose fields were parsed from this value, as by a JSON binding.
    pub fn decoded(self) -> Self {
        let fields = self.flattened().map_taints(&|taint| taint.may_be_number = true);
        Self::collection([(Some(ANY_KEY.to_owned()), fields)])
    }

    /// Whether the value is an object that [`Self::decoded`] made from request data.
    pub fn is_decoded(&self) -> bool {
        self.item(ANY_KEY).is_some_and(|fields| fields.taints.iter().any(|taint| taint.may_be_number))
    }

    pub fn items(&self) -> &[(Option<String>, Self)] {
        self.items.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn positional_items(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().filter(|(key, _)| key.is_none()).map(|(_, item)| item)
    }

    /// Returns the item that is stored under `key`, or at that position if `key` is a number.
    pub fn item(&self, key: &str) -> Option<&Self> {
        if let Some((_, item)) = self.items().iter().rfind(|(stored, _)| stored.as_deref() == Some(key)) {
            return Some(item);
        }
        match self.items().get(key.parse::<usize>().ok()?)? {
            (None, item) => Some(item),
            (Some(_), _) => None,
        }
    }

    /// Returns a copy with `item` stored under `key`, or appended if there is no key.
    pub fn with_item(&self, key: Option<&str>, item: Self) -> Self {
        let overwrites = key.is_some_and(|key| key != ANY_KEY);
        let kept = self.items().iter().filter(|(stored, _)| !overwrites || stored.as_deref() != key).cloned();
        let grown = Self::collection(kept.chain([(key.map(str::to_owned), item)]));
        Self {
            items: grown.items,
            nesting: grown.nesting,
            rest_safe_for: self.rest_safe_for & grown.rest_safe_for,
            text: None,
            truth: Some(true),
            ..self.clone()
        }
    }

    /// Returns what reading a field or an index may give. `key` is `None` if it is not known.
    pub fn lookup(&self, key: Option<&str>) -> Self {
        if let Some(item) = key.and_then(|key| self.item(key)) {
            return item.clone();
        }
        let mut found = self.only_taints();
        // A collection that is read while it seems empty was filled by code that is not followed.
        if self.items.as_ref().is_some_and(|items| items.is_empty()) {
            found.rest_safe_for = SafeFor::NOTHING;
        }
        for (stored, item) in self.items() {
            if key.is_none() || stored.as_deref() == Some(ANY_KEY) {
                found = found.merge(item);
            }
        }
        let is_field = key.is_some_and(|key| key.parse::<usize>().is_err());
        found.map_taints(&|taint| {
            taint.origin = dotted(&taint.origin, key.unwrap_or("[]"));
            // The trace should start with the full name, such as `request.args.id`, and not with `request.args`.
            if is_field && let [source] = taint.trace.as_slice() {
                taint.trace = Rc::new(vec![TraceStep { line: source.line, label: taint.origin.to_string() }]);
            }
        })
    }

    /// Returns what a loop over the value sees. A loop over a record sees only its keys, which the program chose.
    pub fn element(&self) -> Self {
        self.positional_items().fold(self.only_taints(), |found, item| found.merge(item))
    }

    /// Returns a value with this value's own taints and safety, but without its items, name or text.
    fn only_taints(&self) -> Self {
        Self { taints: self.taints.clone(), rest_safe_for: self.rest_safe_for, line: self.line, ..Self::default() }
    }

    /// Joins the items of a list into one string. Any other value stays as it is.
    pub fn flattened(&self) -> Self {
        if self.items.is_none() {
            return self.clone();
        }
        let start = Self { text: Some("".into()), ..self.only_taints() };
        self.positional_items().fold(start, |whole, item| whole.concat(&item.flattened()))
    }

    /// Returns the items for [`Self::merge`]. Items with the same key, or at the same position, are merged.
    pub fn merge_items(&self, other: &Self) -> Option<Rc<Items>> {
        let (Some(ours), Some(theirs)) = (&self.items, &other.items) else {
            return self.items.clone().or_else(|| other.items.clone());
        };
        if Rc::ptr_eq(ours, theirs) {
            return self.items.clone();
        }
        let mut items = Items::clone(ours);
        for (position, (key, item)) in theirs.iter().enumerate() {
            let counterpart = match key {
                Some(_) => items.iter_mut().find(|(stored, _)| stored == key),
                None => items.get_mut(position).filter(|(stored, _)| stored.is_none()),
            };
            match counterpart {
                Some((_, stored)) => *stored = stored.merge(item),
                None => items.push((key.clone(), item.clone())),
            }
        }
        Self::collection(items).items
    }
}
