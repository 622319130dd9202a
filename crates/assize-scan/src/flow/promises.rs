//! The interpreter's methods for promises, futures and tasks. A promise is treated as the value that it will have.

use std::mem::replace;

use super::call_site::CallSite;
use super::interpreter::{EvalResult, Interpreter};
use super::naming::RESOLVE;
use super::spec::{CallSpec, Effect};
use super::value::{Items, Value};

impl<'p> Interpreter<'p> {
    /// Evaluates `promise.then(f)`. Any argument before `f` is another promise, whose value `f` gets too.
    pub fn call_then(&mut self, spec: &CallSpec, site: &CallSite<'p>) -> EvalResult {
        let promises = site.receiver.iter().chain(site.positional_arguments().take(spec.function_at));
        let arguments = promises.map(|value| (None, value.clone())).collect();
        let Some(function) = site.positional_arguments().nth(spec.function_at) else { return Ok(Value::default()) };
        let result = self.call_value(function, arguments, site)?;
        // These handle errors, and do not get the value.
        for id in site.positional_arguments().skip(spec.function_at + 1).filter_map(|handler| handler.function) {
            self.run_callback(id, &Items::new())?;
        }
        Ok(result)
    }

    /// Evaluates `pool.submit(f, a, b)`.
    pub fn call_task(&mut self, spec: &CallSpec, site: &CallSite<'p>) -> EvalResult {
        match site.arguments.get(spec.function_at..) {
            Some([(_, function), arguments @ ..]) => self.call_value(function, arguments.to_vec(), site),
            _ => Ok(Value::default()),
        }
    }

    /// Evaluates `new Promise((resolve) => …)`.
    pub fn make_promise(&mut self, site: &CallSite<'p>) -> EvalResult {
        let outer = self.resolved.take();
        self.run_callbacks(site, &vec![(None, Value::named(RESOLVE))])?;
        let value = replace(&mut self.resolved, outer).unwrap_or_default();
        Ok(Value { truth: None, ..value })
    }

    /// Evaluates `resolve(value)`.
    pub fn resolve(&mut self, site: &CallSite<'p>) -> Value {
        if let Some(value) = site.positional_arguments().next() {
            let value = value.clone().with_trace_step(site.line, site.label);
            self.resolved = Some(match self.resolved.take() {
                Some(earlier) => earlier.merge(&value),
                None => value,
            });
        }
        Value::default()
    }

    /// Calls a function that was passed to the call at `outer`: one of the file's, or a library's such as `JSON.parse`.
    fn call_value(&mut self, function: &Value, arguments: Items, outer: &CallSite<'p>) -> EvalResult {
        let name = function.name.clone().unwrap_or_default();
        if let Some(id) = function.function.or_else(|| self.find_method(&name, arguments.len())) {
            return self.call_passed_function(id, &arguments);
        }
        let site = CallSite { name, receiver: None, arguments, ..*outer };
        if &*site.name == RESOLVE {
            return Ok(self.resolve(&site));
        }
        // Any other value may be named after the call that made it, and is not that call.
        if !function.is_external {
            return Ok(Value::default());
        }
        let result = match self.call_spec(&site) {
            Some(spec) if spec.does == Effect::Pass => site.passed_on().sanitized(spec.cleans),
            _ => Value::default(),
        };
        self.check_sinks(&site, &result);
        self.check_built_strings(&site, &result);
        Ok(result)
    }
}
