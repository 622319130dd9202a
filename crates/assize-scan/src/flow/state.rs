//! The state of the interpreter: the variables and facts on one path through a function, and the call frames.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::Facts;
use super::program::{Function, FunctionId};
use super::value::Value;

/// What is known on one path through a function.
#[derive(Clone, Default)]
pub(super) struct State<'p> {
    pub variables: HashMap<&'p str, Rc<Value>>,
    pub facts: Facts,
    /// The path has returned or raised, so it does not affect the code after the branch.
    pub has_ended: bool,
}

impl State<'_> {
    /// Returns the units of work that copying or merging the state takes.
    pub fn size(&self) -> usize {
        self.variables.len() + self.facts.len()
    }

    /// Returns the state at the point where two paths meet.
    pub fn merge(mut self, other: Self) -> Self {
        if self.has_ended != other.has_ended {
            return if self.has_ended { other } else { self };
        }
        for (name, theirs) in other.variables {
            let merged = match self.variables.get(name) {
                Some(ours) if Rc::ptr_eq(ours, &theirs) => continue,
                // Each path's facts are applied first, so a value that one path checks and the other replaces is safe.
                Some(ours) => ours.leaving_branch(&self.facts).merge(&theirs.leaving_branch(&other.facts)),
                None => Value::clone(&theirs).with_facts(&other.facts),
            };
            self.variables.insert(name, Rc::new(merged));
        }
        self.facts = self.facts.common(&other.facts);
        self
    }

    /// Merges this state into `earlier`, if there is an earlier state.
    pub fn merge_into(self, earlier: Option<Self>) -> Self {
        match earlier {
            Some(earlier) => earlier.merge(self),
            None => self,
        }
    }
}

/// One run of a function.
#[derive(Default)]
pub(super) struct Frame<'p> {
    pub function: FunctionId,
    pub state: State<'p>,
    /// The merged state of the paths that have left the innermost loop with `break`.
    pub after_break: Option<State<'p>>,
    /// The merged result of the paths that have returned.
    pub returned: Option<Returned>,
    /// Whether the function's result is sent as the HTTP response.
    pub is_route: bool,
}

/// A function's result, and the facts that hold once it has returned.
#[derive(Clone)]
pub(super) struct Returned {
    pub value: Value,
    pub facts: Facts,
}

impl Frame<'_> {
    /// Ends the current path with `value` as its result, unless the path has already ended.
    pub fn record_return(&mut self, value: Value) {
        if self.state.has_ended {
            return;
        }
        self.state.has_ended = true;
        let facts = self.state.facts.clone();
        let value = value.leaving_branch(&facts);
        self.returned = Some(match &self.returned {
            Some(earlier) => Returned { value: earlier.value.merge(&value), facts: earlier.facts.common(&facts) },
            None => Returned { value, facts },
        });
    }
}

/// What the interpreter keeps about the functions that the file defines.
pub(super) struct FunctionTable {
    /// The overloads of each method, by `owner.name` in lower case.
    pub methods: HashMap<String, Vec<FunctionId>>,
    /// Cached results, by a hash of the function, its arguments and the facts. `None` means that it never returns.
    pub results: HashMap<u64, Option<Returned>>,
    /// The functions that have run with unknown arguments or as a callback, and so need no run of their own.
    pub analysed: HashSet<FunctionId>,
}

impl FunctionTable {
    pub fn new(functions: &[Function]) -> Self {
        let mut methods: HashMap<String, Vec<FunctionId>> = HashMap::new();
        for (id, function) in functions.iter().enumerate() {
            if let (Some(owner), Some(name)) = (&function.owner, &function.name) {
                methods.entry(format!("{owner}.{}", name.to_ascii_lowercase())).or_default().push(id);
            }
        }
        Self { methods, results: HashMap::new(), analysed: HashSet::new() }
    }
}
