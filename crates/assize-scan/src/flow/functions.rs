//! The interpreter's methods for running the functions that the file defines, with the arguments of each caller.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter::successors;
use std::mem::replace;

use super::interpreter::{EvalResult, Interpreter};
use super::naming::RESOLVE;
use super::program::{Function, FunctionId};
use super::state::{Frame, Returned, State};
use super::value::{Items, Value};
use super::vulnerability::SafeFor;
use crate::gap::Gap;

/// How many calls deep request data is followed. A file that goes deeper is reported as unchecked.
const MAX_CALL_DEPTH: usize = 200;
/// Deeper calls that pass no request data are skipped. Their functions are still analysed later, on their own.
const MAX_CALL_DEPTH_WITHOUT_DATA: usize = 24;
/// The units of work that running a function takes, besides its expressions.
const WORK_PER_CALL: usize = 20;

type Arguments = [(Option<String>, Value)];

impl<'p> Interpreter<'p> {
    /// Finds the method with this dotted name. Of several overloads, it picks the closest number of parameters.
    pub fn find_method(&self, name: &str, argument_count: usize) -> Option<FunctionId> {
        let overloads = match name.strip_prefix("self.") {
            Some(method) => self.function_table.methods.get(&format!("{}.{method}", self.current_class()?))?,
            None => self.function_table.methods.get(name)?,
        };
        overloads.iter().copied().min_by_key(|id| self.functions[*id].parameters.len().abs_diff(argument_count))
    }

    fn current_class(&self) -> Option<&'p str> {
        let functions = self.functions;
        successors(Some(self.frame.function), |id| functions[*id].parent).find_map(|id| functions[id].owner.as_deref())
    }

    /// Runs the function of the current frame, and then each function inside it that has not been analysed yet.
    pub fn run_body(&mut self) -> EvalResult<()> {
        let function = &self.functions[self.frame.function];
        self.spend(WORK_PER_CALL + function.nested.len())?;
        // Nested functions are hoisted, so that code can call one that is defined further down.
        for &id in &function.nested {
            if let Function { name: Some(name), owner: None, .. } = &self.functions[id] {
                self.set_variable(name, Value::of_function(id), true);
            }
        }
        self.eval(&function.body)?;
        self.frame.record_return(Value::literal(""));
        for &id in &function.nested {
            if self.function_table.analysed.insert(id) {
                self.run_function(id, &[])?;
            }
        }
        Ok(())
    }

    /// Evaluates a direct call. The facts that hold when the function returns then hold in the caller.
    pub fn call_function(&mut self, id: FunctionId, arguments: &Items) -> EvalResult {
        if self.is_running(id) {
            return Ok(Value::default());
        }
        let arguments: Items =
            arguments.iter().map(|(key, value)| (key.clone(), value.clone().without_splices())).collect();
        let passes_data = arguments.iter().any(|(_, value)| value.is_tainted() || value.is_request_or_response());
        if !passes_data && self.callers.len() > MAX_CALL_DEPTH_WITHOUT_DATA {
            return Ok(Value::default());
        }
        // Calls that pass no request data can share one cached run with unknown arguments.
        let mut returned = self.run_cached(id, if passes_data { &arguments } else { &[] })?;
        // If the function reads the request itself, the arguments may say which part it reads or what text it adds.
        if !passes_data && returned.as_ref().is_some_and(|returned| returned.value.is_tainted()) {
            returned = self.run_cached(id, &arguments)?;
        }
        let Some(Returned { value, facts }) = returned else {
            // The function always raises or exits.
            return Ok(Value { rest_safe_for: SafeFor::NOTHING, ..self.end_path() });
        };
        self.assume(&facts);
        Ok(value.without_splices())
    }

    /// Calls a function that a promise or a task was given. What it has checked holds in the steps after it.
    pub fn call_passed_function(&mut self, id: FunctionId, arguments: &Items) -> EvalResult {
        if !self.is_inline(id) {
            return self.call_function(id, arguments);
        }
        self.function_table.analysed.insert(id);
        let Some(Returned { value, facts }) = self.run_function(id, arguments)? else { return Ok(Value::default()) };
        self.assume(&facts);
        Ok(value)
    }

    /// Whether a function has no name, and is written in the one that is running.
    fn is_inline(&self, id: FunctionId) -> bool {
        self.functions[id].parent == Some(self.frame.function) && self.functions[id].name.is_none()
    }

    /// Runs a function that is passed to a call. An inline function sees the current variables, so it is not cached.
    pub fn run_callback(&mut self, id: FunctionId, arguments: &Items) -> EvalResult {
        let is_inline = self.is_inline(id);
        let has_new_context = is_inline || !arguments.is_empty();
        if self.is_running(id) || !has_new_context {
            return Ok(Value::default());
        }
        self.function_table.analysed.insert(id);
        let returned = if is_inline { self.run_function(id, arguments)? } else { self.run_cached(id, arguments)? };
        Ok(returned.map(|returned| returned.value).unwrap_or_default())
    }

    /// Runs a function as one of a route's handlers.
    pub fn run_handler(&mut self, id: FunctionId, arguments: &Items) -> EvalResult<()> {
        self.function_table.analysed.insert(id);
        if !self.is_running(id) {
            self.run_function(id, arguments)?;
        }
        Ok(())
    }

    /// Whether the function is on the call stack. Recursive calls are not followed.
    fn is_running(&self, id: FunctionId) -> bool {
        self.callers.iter().chain([&self.frame]).any(|frame| frame.function == id)
    }

    fn run_cached(&mut self, id: FunctionId, arguments: &Arguments) -> EvalResult<Option<Returned>> {
        self.spend(self.frame.state.facts.len())?;
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one((id, arguments, &self.frame.state.facts));
        if let Some(cached) = self.function_table.results.get(&key) {
            return Ok(cached.clone());
        }
        if arguments.is_empty() {
            self.function_table.analysed.insert(id);
        }
        let returned = self.run_function(id, arguments)?;
        self.function_table.results.insert(key, returned.clone());
        Ok(returned)
    }

    /// Runs a function in a new frame. Returns `None` if no path through the function returns.
    fn run_function(&mut self, id: FunctionId, arguments: &Arguments) -> EvalResult<Option<Returned>> {
        if self.callers.len() > MAX_CALL_DEPTH {
            return Err(Gap::TooCostly);
        }
        self.spend(self.frame.state.facts.len())?;
        let function = &self.functions[id];
        let route = self.route_decorator(function);
        let state = State { facts: self.frame.state.facts.clone(), ..State::default() };
        let frame = Frame { function: id, state, is_route: route.is_some(), ..Frame::default() };
        self.callers.push(replace(&mut self.frame, frame));
        self.bind_parameters(function, route, arguments)?;
        self.run_body()?;
        let caller = self.callers.pop().unwrap_or_default();
        Ok(replace(&mut self.frame, caller).returned)
    }

    fn bind_parameters(
        &mut self,
        function: &'p Function,
        route: Option<&str>,
        arguments: &Arguments,
    ) -> EvalResult<()> {
        if let Some(receiver) = &function.receiver {
            let value = self.with_declared_type(&receiver.declared_type, Value::named("self"));
            self.assign(&receiver.target, value, true)?;
        }
        let mut positional = arguments.iter().filter(|(key, _)| key.is_none());
        for (position, parameter) in function.parameters.iter().enumerate() {
            let assumed = self
                .parameter_by_convention(function, position)
                .unwrap_or_else(|| self.parameter_by_declaration(parameter, route));
            let by_name = || arguments.iter().find(|(key, _)| key.as_deref() == parameter.target.name());
            let value = match positional.next().or_else(by_name) {
                Some((_, passed)) => combine_argument(passed, assumed),
                None => assumed,
            };
            self.assign(&parameter.target, value, true)?;
        }
        Ok(())
    }
}

/// Chooses between the argument that was `passed` and the value that is `assumed` from the parameter's declaration.
fn combine_argument(passed: &Value, assumed: Value) -> Value {
    let has_known_role = passed.is_request_or_response() || passed.name.as_deref() == Some(RESOLVE);
    if passed.is_tainted() || passed.text.is_some() || has_known_role {
        passed.clone()
    } else if assumed.is_tainted() {
        assumed
    } else {
        Value { name: assumed.name, ..passed.clone() }
    }
}
