//! The interpreter's methods for reading and writing variables, members and items.

use std::iter::successors;
use std::rc::Rc;

use super::facts::{Facts, Implications};
use super::interpreter::{EvalResult, Interpreter};
use super::naming::{dotted, field_name};
use super::program::{ANY_KEY, Expr, ExprKind, Item};
use super::value::Value;
use super::vulnerability::{SafeFor, Vulnerability};

impl<'p> Interpreter<'p> {
    /// Finds the innermost enclosing function that has a variable `name`, and returns its index in `callers`.
    fn enclosing_frame_with(&self, name: &str) -> Option<usize> {
        let enclosing = successors(self.functions[self.frame.function].parent, |id| self.functions[*id].parent);
        let mut frames = enclosing.filter_map(|id| self.callers.iter().rposition(|frame| frame.function == id));
        frames.find(|index| self.callers[*index].state.variables.contains_key(name))
    }

    /// Looks up a variable in the running function and then in the functions that enclose it.
    pub fn find_variable(&self, name: &str) -> Option<Value> {
        if let Some(local) = self.frame.state.variables.get(name) {
            return Some(Value::clone(local));
        }
        let mut outer = Value::clone(&self.callers[self.enclosing_frame_with(name)?].state.variables[name]);
        // Another function may have assigned anything to the variable in the meantime.
        let is_fixed_text = outer.text.is_some() && self.program.assignments.get(name) == Some(&1);
        let is_assumed_unchanged =
            is_constant_name(name) || is_fixed_text || outer.items.is_some() || !outer.taints.is_empty();
        if !is_assumed_unchanged {
            outer.rest_safe_for = SafeFor::NOTHING;
        }
        Some(outer)
    }

    /// Evaluates a name. A variable that the file does not define is known only by its name.
    pub fn read_variable(&self, name: &str, line: u32) -> Value {
        let mut value = match self.find_variable(name) {
            Some(variable) => variable,
            None if name == "this" || name == "self" => self.value_named("self"),
            None => {
                let global = self.value_named(name);
                let data = self.source_data(global.name.as_deref(), name, line);
                Value { name: global.name, is_external: true, ..data.unwrap_or_default() }
            }
        };
        if self.is_constant(name) {
            value.rest_safe_for = SafeFor::ALL;
        }
        value
    }

    /// Whether a variable or a member is taken for a constant because of its name.
    fn is_constant(&self, name: &str) -> bool {
        is_constant_name(name) || self.spec.inputs.constants.has(&name.to_ascii_lowercase())
    }

    /// Evaluates `object.key`.
    pub fn read_member(&self, object: &Value, key: &str, line: u32) -> Value {
        if self.is_harmless_member(object, key) {
            return object.length();
        }
        let value = self.read_key(object, key, line);
        if value.has_url_data() && self.spec.inputs.url_without_markup.has(&key.to_ascii_lowercase()) {
            value.sanitized(SafeFor::only(Vulnerability::Dom))
        } else if value.name.as_deref().is_some_and(|name| self.spec.inputs.file_names.has(name)) {
            value.sanitized(SafeFor::only(Vulnerability::Path))
        } else if value.taints.iter().any(|taint| taint.may_be_number) {
            self.with_field_type(key, value)
        } else {
            value
        }
    }

    /// Whether `key` is a built-in member such as `length`, which cannot hold text, and not a field of the same name.
    fn is_harmless_member(&self, object: &Value, key: &str) -> bool {
        if object.item(key).is_some() {
            return false;
        }
        if object.is_decoded() && self.program.fields.contains_key(&field_name(key)) {
            return false;
        }
        let holds_data = object.is_tainted() || object.items.is_some();
        holds_data && self.spec.inputs.harmless.has(&key.to_ascii_lowercase())
    }

    /// Reads a member or an item whose key is known. The result is new request data if its name is that of a source.
    fn read_key(&self, object: &Value, key: &str, line: u32) -> Value {
        let mut value = object.lookup(Some(key));
        value.is_external |= object.is_external;
        if self.is_constant(key) {
            value.rest_safe_for = SafeFor::ALL;
        }
        if object.item(key).is_none() {
            let name = dotted(object.name.as_deref().unwrap_or("?"), &key.to_ascii_lowercase());
            value.name = self.value_named(&name).name;
        }
        match self.source_data(value.name.as_deref(), key, line) {
            Some(data) => Value { name: value.name, ..data },
            None => value,
        }
    }

    /// Evaluates `object[key]`.
    pub fn read_index(&self, object: &Value, key: &Value, line: u32) -> Value {
        if let Some(key) = key.exact_text() {
            return self.read_key(object, key, line);
        }
        // A key that is found in the program's own table is one of the program's own keys, and so is safe.
        let if_found = if object.is_tainted() { Facts::default() } else { key.checked_for(SafeFor::ALL) };
        Value { name: None, implies: Implications::when_true(if_found), ..object.lookup(None) }
    }

    /// Assigns to a variable, a member, an item or a destructuring pattern.
    pub fn assign(&mut self, target: &'p Expr, value: Value, is_local: bool) -> EvalResult<()> {
        match &target.kind {
            ExprKind::Name(name) => self.set_variable(name, value.with_trace_step(target.line, name), is_local),
            ExprKind::Sequence(targets) => {
                for target in targets {
                    self.assign(target, value.clone(), is_local)?;
                }
            }
            ExprKind::Items(targets) => self.destructure(targets, &value, is_local)?,
            ExprKind::Member(object, key) => self.store_member(object, key, value)?,
            ExprKind::Index(object, key) => {
                let key = self.eval(key)?;
                self.store_member(object, key.exact_text().unwrap_or(ANY_KEY), value)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn destructure(&mut self, targets: &'p [Item], value: &Value, is_local: bool) -> EvalResult<()> {
        for (position, Item { key, value: target }) in targets.iter().enumerate() {
            let part = match key.as_deref() {
                Some(ANY_KEY) => value.clone(),
                Some(key) => self.read_member(value, key, target.line),
                // In `db, err := sql.Open(…)`, the first target gets the call's result.
                None if position == 0 && value.items.is_none() && value.name.is_some() => value.clone(),
                None => Value { implies: value.implies.clone(), ..value.lookup(Some(&position.to_string())) },
            };
            self.assign(target, part, is_local)?;
        }
        Ok(())
    }

    /// Evaluates `object.key = value`. The data files name such a sink with a trailing `=`.
    pub fn store_member(&mut self, object: &'p Expr, key: &str, value: Value) -> EvalResult<()> {
        let whole = self.eval(object)?;
        let sink = format!("{}.{}=", whole.name.as_deref().unwrap_or("?"), key.to_ascii_lowercase());
        self.check_implicit_sink(&sink, key, &value, object.line);
        self.write_back(object, whole.with_item(Some(key), value.with_trace_step(object.line, key)))
    }

    /// Stores an object that was changed in place back into the variable or the member that it came from.
    pub fn write_back(&mut self, target: &'p Expr, value: Value) -> EvalResult<()> {
        match &target.kind {
            ExprKind::Name(name) => self.set_variable(name, value, false),
            ExprKind::Member(object, key) => {
                let whole = self.eval(object)?;
                self.write_back(object, whole.with_item(Some(key), value))?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn set_variable(&mut self, name: &'p str, mut value: Value, is_local: bool) {
        // When nothing else is known, the variable's name, such as `cursor`, says what the value is.
        if value.name.is_none() && value.text.is_none() && !value.is_tainted() {
            value.name = Value::named(name).name;
        }
        let may_be_outer = !is_local && !self.frame.state.variables.contains_key(name);
        // Globals, in frame 0, are not updated: handlers do not run in the order in which the file defines them.
        // A page's URL is the same for all of its functions, so that is stored.
        if may_be_outer
            && let Some(index) = self.enclosing_frame_with(name)
            && (index > 0 || value.has_url_data())
        {
            let variables = &mut self.callers[index].state.variables;
            variables.insert(name, Rc::new(variables[name].merge(&value)));
        }
        self.frame.state.variables.insert(name, Rc::new(value));
    }
}

/// Whether a name is in capitals, such as `BASE_DIR`.
fn is_constant_name(name: &str) -> bool {
    name.len() > 1 && name.contains(|c: char| c.is_ascii_uppercase()) && !name.contains(char::is_lowercase)
}
