//! What the analysis knows about a value: which request data is in it, and what that data is safe for.
//!
//! `collections.rs` has the methods for lists and records, and `text.rs` those for building strings.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use assize_core::text::clip;

use super::facts::{Facts, Implications};
use super::naming::{MAX_NAME_BYTES, REQUEST, RESPONSE};
use super::program::FunctionId;
use super::splices::Splice;
use super::vulnerability::SafeFor;

/// Stands for a part of a string that is not known.
pub(super) const HOLE: char = '\u{fffc}';

// These limits keep a value small, however often it is combined with others.
const MAX_TAINTS: usize = 24;
const MAX_TRACE_STEPS: usize = 12;
/// Of a long string, this much of the start and of the end is kept.
const KEPT_TEXT_BYTES: usize = 400;

/// The members of a parsed URL that name its host. A check of one of them also checks where the whole URL leads.
const HOST_MEMBERS: [&str; 6] = ["host", "hostname", "netloc", "origin", "gethost", "isabs"];

/// A variable or a call that request data passes through. A finding's message lists these steps.
#[derive(Clone)]
pub(super) struct TraceStep {
    pub line: u32,
    pub label: String,
}

/// A piece of request data somewhere in a value.
#[derive(Clone)]
pub(super) struct Taint {
    /// The part of the request that the data is, such as `request.args.name`. [`Facts`] are stored under this name.
    pub origin: Rc<str>,
    pub safe_for: SafeFor,
    /// The data is a field of a type that is declared in another file, so it may be a number and not text.
    pub may_be_number: bool,
    /// The data is a part of the browser's URL, and not of a request that a server handles.
    pub is_from_url: bool,
    pub trace: Rc<Vec<TraceStep>>,
}

impl Taint {
    /// Two taints with the same key differ only in their traces.
    fn key(&self) -> (&str, SafeFor, bool) {
        (&self.origin, self.safe_for, self.may_be_number)
    }
}

/// The items of a collection, or the arguments of a call. An item without a key is known by its position.
pub(super) type Items = Vec<(Option<String>, Value)>;

/// The default is a value about which nothing is known.
#[derive(Clone, Default)]
pub(super) struct Value {
    /// How the value was obtained, in lower case and with imports and types resolved: `sqlite3.connect.cursor`.
    pub name: Option<Rc<str>>,
    pub taints: Vec<Taint>,
    /// What the rest of the value, apart from its taints, is known to be safe for.
    pub rest_safe_for: SafeFor,
    /// The value as a string, with a [`HOLE`] for each part that is not known.
    pub text: Option<Rc<str>>,
    /// The variables that were pasted into the string.
    pub splices: Vec<Splice>,
    /// The line of the expression that last gave the value, or 0.
    pub line: u32,
    /// The value is imported or global, so as a receiver it is a module or a class, and not data.
    pub is_external: bool,
    /// The items, if the value is a list or a record.
    pub items: Option<Rc<Items>>,
    /// How many levels of collections the value has.
    pub nesting: u8,
    /// Set if the value is one of the file's functions.
    pub function: Option<FunctionId>,
    /// Whether the value is truthy, if that is certain.
    pub truth: Option<bool>,
    /// What follows when the value is used as a condition.
    pub implies: Implications,
}

/// Replaces the middle of a long string with a [`HOLE`].
pub(super) fn shortened(text: &str) -> Rc<str> {
    if text.len() <= 3 * KEPT_TEXT_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(KEPT_TEXT_BYTES)];
    let tail = &text[text.floor_char_boundary(text.len() - KEPT_TEXT_BYTES)..];
    format!("{head} {HOLE} {tail}").into()
}

impl Value {
    /// A value that is safe for everything, such as a number.
    pub fn harmless() -> Self {
        Self { rest_safe_for: SafeFor::ALL, ..Self::default() }
    }

    /// A string or another constant that is written in the code.
    pub fn literal(text: &str) -> Self {
        let truth = match text {
            "true" | "True" => Some(true),
            "" | "false" | "False" | "None" | "null" | "nil" | "undefined" | "0" | "-1" => Some(false),
            _ => None,
        };
        Self { text: Some(shortened(text)), truth, ..Self::harmless() }
    }

    /// The result of a test.
    pub fn condition(implies: Implications) -> Self {
        Self { implies, ..Self::harmless() }
    }

    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_ascii_lowercase().into()), ..Self::default() }
    }

    pub fn of_function(id: FunctionId) -> Self {
        Self { function: Some(id), ..Self::default() }
    }

    pub fn from_request(origin: &str, line: u32, safe_for: SafeFor) -> Self {
        let trace = Rc::new(vec![TraceStep { line, label: origin.to_owned() }]);
        Self {
            taints: vec![Taint { origin: origin.into(), safe_for, may_be_number: false, is_from_url: false, trace }],
            ..Self::harmless()
        }
    }

    pub fn from_url(origin: &str, line: u32) -> Self {
        Self::from_request(origin, line, SafeFor::NOTHING).map_taints(&|taint| taint.is_from_url = true)
    }

    pub fn has_url_data(&self) -> bool {
        self.taints.iter().any(|taint| taint.is_from_url) || self.items().iter().any(|(_, item)| item.has_url_data())
    }

    pub fn is_tainted(&self) -> bool {
        !self.taints.is_empty() || self.items().iter().any(|(_, item)| item.is_tainted())
    }

    /// Whether the value is the request or the response object, or was obtained from one of them.
    pub fn is_request_or_response(&self) -> bool {
        self.name.as_deref().is_some_and(|name| matches!(name.split('.').next(), Some(REQUEST | RESPONSE)))
    }

    /// Returns the value's text if all of it is known.
    pub fn exact_text(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| !text.contains(HOLE))
    }

    pub fn may_be(&self, truth: bool) -> bool {
        self.truth.is_none_or(|known| known == truth)
    }

    /// Applies `change` to every taint, including those in items.
    pub fn map_taints(mut self, change: &impl Fn(&mut Taint)) -> Self {
        for taint in &mut self.taints {
            change(taint);
        }
        if self.items().iter().any(|(_, item)| item.is_tainted()) {
            let items = self.items().iter().map(|(key, item)| (key.clone(), item.clone().map_taints(change)));
            self.items = Some(Rc::new(items.collect()));
        }
        self
    }

    pub fn sanitized(mut self, safe_for: SafeFor) -> Self {
        self.rest_safe_for = self.rest_safe_for | safe_for;
        for splice in &mut self.splices {
            splice.safe_for = splice.safe_for | safe_for;
        }
        self.map_taints(&|taint| taint.safe_for = taint.safe_for | safe_for)
    }

    /// Adds a step to each taint's trace. A long trace keeps its start and its latest step.
    pub fn with_trace_step(self, line: u32, label: &str) -> Self {
        self.map_taints(&|taint| {
            let trace = Rc::make_mut(&mut taint.trace);
            trace.truncate(MAX_TRACE_STEPS - 1);
            if trace.last().is_none_or(|last| last.line != line || last.label != label) {
                trace.push(TraceStep { line, label: clip(label, MAX_NAME_BYTES).into() });
            }
        })
    }

    /// Adds the taints that the value does not have yet. Above the limit, the most dangerous ones are kept.
    pub fn add_taints(&mut self, more: impl IntoIterator<Item = Taint>) {
        for taint in more {
            if !self.taints.iter().any(|known| known.key() == taint.key()) {
                self.taints.push(taint);
            }
        }
        if self.taints.len() > MAX_TAINTS {
            self.taints.sort_by_key(|taint| (taint.safe_for != SafeFor::NOTHING, taint.may_be_number));
            self.taints.truncate(MAX_TAINTS);
        }
    }

    /// Returns a value that stands for either of the two, as after an `if` that assigns one on each branch.
    pub fn merge(&self, other: &Self) -> Self {
        let implied_by = |truth: bool| {
            if !self.may_be(truth) {
                other.implies.get(truth).clone()
            } else if !other.may_be(truth) {
                self.implies.get(truth).clone()
            } else {
                self.implies.get(truth).common(other.implies.get(truth))
            }
        };
        let mut merged = Self {
            name: self.name.clone().or_else(|| other.name.clone()),
            taints: self.taints.clone(),
            rest_safe_for: self.rest_safe_for & other.rest_safe_for,
            text: self.merge_text(other),
            splices: self.splices.clone(),
            line: self.line.max(other.line),
            is_external: self.is_external && other.is_external,
            items: self.merge_items(other),
            nesting: self.nesting.max(other.nesting),
            function: self.function.or(other.function),
            truth: if self.truth == other.truth { self.truth } else { None },
            implies: Implications { if_false: implied_by(false), if_true: implied_by(true) },
        };
        merged.add_taints(other.taints.iter().cloned());
        merged.add_splices(other.splices.iter().cloned());
        merged
    }

    /// Of two different strings, keeps the longer one, with a [`HOLE`] so that it is not taken as exact.
    fn merge_text(&self, other: &Self) -> Option<Rc<str>> {
        if self.text == other.text {
            return self.text.clone();
        }
        let longer = [&self.text, &other.text].into_iter().flatten().max_by_key(|text| text.len())?;
        Some(if longer.contains(HOLE) { Rc::clone(longer) } else { format!("{longer}{HOLE}").into() })
    }

    /// Returns the facts that hold once a check has shown the request data in this value to be `safe_for`.
    pub fn checked_for(&self, safe_for: SafeFor) -> Facts {
        let mut facts = Facts::default();
        for taint in &self.flattened().taints {
            facts.add(&taint.origin, safe_for);
            if let Some((url, member)) = taint.origin.rsplit_once('.')
                && HOST_MEMBERS.iter().any(|host| host.eq_ignore_ascii_case(member))
            {
                facts.add(&url.into(), safe_for & SafeFor::HOST);
            }
        }
        facts
    }

    /// Returns the facts that hold where this value has turned out to be `truth`. A falsy value is empty, and so safe.
    pub fn facts_if(&self, truth: bool) -> Facts {
        let implied = self.implies.get(truth).clone();
        if truth { implied } else { implied.and(&self.checked_for(SafeFor::ALL)) }
    }

    /// Marks each taint as safe for what `facts` say about its origin.
    pub fn with_facts(self, facts: &Facts) -> Self {
        if facts.is_empty() {
            return self;
        }
        self.map_taints(&|taint| taint.safe_for = taint.safe_for | facts.safe_for(&taint.origin))
    }

    /// Returns the value as it leaves a branch on which `facts` hold.
    ///
    /// The value then also implies the facts. So after `if is_safe(x): ok = True`, a later test of `ok` checks `x`.
    pub fn leaving_branch(&self, facts: &Facts) -> Self {
        let Implications { if_false, if_true } = self.implies.clone();
        let implies = Implications { if_false: if_false.and(facts), if_true: if_true.and(facts) };
        Self { implies, ..self.clone().with_facts(facts) }
    }

    /// Returns the value's length: a number that is zero only when the value is empty.
    pub fn length(&self) -> Self {
        Self::condition(Implications::when_false(self.facts_if(false)))
    }
}

/// The hash is the key of the cache of function results. It covers all that can change what a function does with a
/// value.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, self.rest_safe_for, &self.text, &self.items, self.function).hash(state);
        for taint in &self.taints {
            taint.key().hash(state);
        }
    }
}
