//! A call whose receiver and arguments have been evaluated.

use std::rc::Rc;

use super::facts::Implications;
use super::program::ANY_KEY;
use super::spec::ArgumentCondition;
use super::value::{Items, Value};

pub(super) struct CallSite<'p> {
    /// The full dotted name of the callee, in lower case.
    pub name: Rc<str>,
    /// The last part of the name as the code writes it, for traces.
    pub label: &'p str,
    pub receiver: Option<Value>,
    pub arguments: Items,
    pub line: u32,
    pub last_line: u32,
}

impl CallSite<'_> {
    pub fn positional_arguments(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().filter(|(key, _)| key.is_none()).map(|(_, value)| value)
    }

    /// Looks up an argument by position or by name. A name may also be a key of the first argument, as in `f({url})`.
    pub fn argument(&self, selector: &str) -> Option<&Value> {
        if let Ok(position) = selector.parse() {
            return self.positional_arguments().nth(position);
        }
        match self.arguments.iter().find(|(key, _)| key.as_deref() == Some(selector)) {
            Some((_, value)) => Some(value),
            None => self.positional_arguments().next()?.item(selector),
        }
    }

    /// Looks up a named option in any argument, as `shell` in `spawn(command, args, {shell: true})`.
    fn option(&self, name: &str) -> Option<&Value> {
        if name.parse::<usize>().is_ok() {
            return None;
        }
        self.positional_arguments().find_map(|options| options.item(name))
    }

    pub fn meets(&self, condition: &ArgumentCondition) -> bool {
        let mut values = condition.at.split(' ').filter_map(|at| self.argument(at).or_else(|| self.option(at)));
        let Some(accepted) = &condition.is else { return values.next().is_some() };
        let mut spellings = values.flat_map(|value| [value.exact_text(), value.name.as_deref()]).flatten();
        spellings.any(|spelling| accepted.has(&spelling.to_ascii_lowercase()))
    }

    /// Returns the receiver and the positional arguments. A receiver that is only a module or a class is left out.
    pub fn operands(&self) -> impl Iterator<Item = &Value> {
        let receiver = self.receiver.as_ref().filter(|receiver| self.is_operand(receiver));
        receiver.into_iter().chain(self.positional_arguments())
    }

    fn is_operand(&self, receiver: &Value) -> bool {
        let holds_data = receiver.is_tainted() || receiver.text.is_some() || receiver.items.is_some();
        holds_data || self.arguments.is_empty()
    }

    /// Adds an unknown variable to the `result` of the operands, if it is the receiver: `ids.join(",")` is no constant.
    pub fn with_unknown_receiver(&self, result: Value) -> Value {
        // An import with only literals after it, as in `process.argv.slice(2)`, is the data and not a module.
        let has_only_literals = self.positional_arguments().all(|argument| argument.exact_text().is_some());
        match &self.receiver {
            Some(receiver) if !self.is_operand(receiver) && (!receiver.is_external || has_only_literals) => {
                Value { name: None, ..result.merge(receiver) }
            }
            _ => result,
        }
    }

    /// Returns the result of a call that passes its operands on.
    pub fn passed_on(&self) -> Value {
        let operands = self.with_unknown_receiver(self.merged_operands());
        Value { name: None, truth: None, implies: Implications::default(), is_external: false, ..operands }
    }

    /// Returns one value with the request data of all operands, and the text of the first.
    pub fn merged_operands(&self) -> Value {
        let contents = self.operands().map(|operand| match operand.item(ANY_KEY) {
            Some(fields) if operand.is_decoded() => fields.clone(),
            _ => operand.flattened(),
        });
        contents
            .reduce(|all, value| Value { text: all.text.clone(), truth: None, ..all.merge(&value) })
            .unwrap_or_default()
    }
}
