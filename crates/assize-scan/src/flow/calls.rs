//! The interpreter's methods for calls: finding out what is called, and handing the call to the right code.

use super::call_site::CallSite;
use super::interpreter::{EvalResult, Interpreter};
use super::naming::{REQUEST, RESOLVE, RESPONSE, dotted};
use super::program::{Call, ExprKind, FunctionId};
use super::spec::{CallSpec, Effect};
use super::value::{Items, Value};
use super::vulnerability::SafeFor;

impl<'p> Interpreter<'p> {
    pub fn eval_call(&mut self, call: &'p Call, line: u32) -> EvalResult {
        let (receiver, callee, label) = match &call.callee.kind {
            ExprKind::Member(object, key) => {
                let object = self.eval(object)?;
                let name = dotted(object.name.as_deref().unwrap_or("?"), &key.to_ascii_lowercase());
                let callee = object.item(key).cloned().unwrap_or_else(|| Value::named(&name));
                (Some(object), callee, key.as_str())
            }
            ExprKind::Name(name) => {
                (None, self.find_variable(name).unwrap_or_else(|| Value::named(name)), name.as_str())
            }
            _ => (None, self.eval(&call.callee)?, "call"),
        };
        let name = callee.name.unwrap_or_else(|| label.to_ascii_lowercase().into());
        let arguments = self.eval_items(&call.arguments, Some((line, label)))?;
        let site = CallSite { name, label, receiver, arguments, line, last_line: call.last_line };
        self.spend(site.arguments.len() + self.spec.calls.len() / 4)?;
        if &*site.name == RESOLVE {
            return Ok(self.resolve(&site));
        }

        let spec = self.call_spec(&site);
        let mut value = match callee.function.or_else(|| self.called_method(&site)) {
            Some(id) => self.call_local(id, &site, spec)?,
            None => {
                let value = self.call_external(call, &site, spec)?;
                self.check_sinks(&site, &value);
                value
            }
        };
        // A string is reported once, by the inner call of `execute(text(query))`.
        if self.check_built_strings(&site, &value) {
            value = value.without_splices();
        }
        if self.spec.inputs.constants.has(&label.to_ascii_lowercase()) {
            value.rest_safe_for = SafeFor::ALL;
        }
        if value.name.is_none() && ![REQUEST, RESPONSE].contains(&&*site.name) {
            value.name = Some(site.name);
        }
        Ok(value)
    }

    /// Returns the first entry of the data file that describes the call.
    pub fn call_spec(&self, site: &CallSite<'_>) -> Option<&'p CallSpec> {
        let describes_call =
            |spec: &&CallSpec| spec.names.has(&site.name) && spec.with.as_ref().is_none_or(|with| site.meets(with));
        self.spec.calls.iter().find(describes_call)
    }

    /// Returns the method of this file that the call refers to, if any.
    fn called_method(&self, site: &CallSite<'_>) -> Option<FunctionId> {
        if let Some(id) = self.find_method(&site.name, site.arguments.len()) {
            return Some(id);
        }
        // Java leaves out `this`.
        let id = self.find_method(&format!("self.{}", site.name), site.arguments.len())?;
        if self.is_sink(&site.name) { None } else { Some(id) }
    }

    /// Calls a function that the file defines.
    fn call_local(&mut self, id: FunctionId, site: &CallSite<'p>, spec: Option<&CallSpec>) -> EvalResult {
        let arguments = site
            .arguments
            .iter()
            .map(|(key, value)| (key.clone(), value.clone().with_trace_step(site.line, site.label)));
        let value = self.call_function(id, &arguments.collect())?;
        self.run_callbacks(site, &Items::new())?;
        // A function that is named like a check or a sanitiser may work in a way that the analysis does not understand.
        let Some(spec) = spec else { return Ok(value) };
        match spec.does {
            Effect::Require | Effect::Accept => {
                self.assume(&site.merged_operands().checked_for(SafeFor::PERHAPS));
                Ok(value)
            }
            Effect::Pass if spec.cleans != SafeFor::NOTHING => {
                Ok(Value { rest_safe_for: value.rest_safe_for | spec.cleans, ..value }.sanitized(SafeFor::PERHAPS))
            }
            _ => Ok(value),
        }
    }

    /// Calls a function that the file does not define, as far as the data file describes it.
    fn call_external(&mut self, call: &'p Call, site: &CallSite<'p>, spec: Option<&CallSpec>) -> EvalResult {
        let effect = spec.map(|spec| spec.does);
        if let Some(data) = self.source_data(Some(&site.name), site.label, site.line) {
            return self.call_source(call, site, effect, data);
        }
        if self.registers_route(site) {
            self.run_route(site)?;
            return Ok(Value::default());
        }
        if let Some(spec) = spec {
            return self.apply_effect(spec, call, site);
        }
        self.run_callbacks(site, &Items::new())?;
        Ok(match &site.receiver {
            // This is a getter of an object that was filled from the request.
            Some(object) if site.arguments.is_empty() && object.is_decoded() => {
                self.read_member(object, site.label, site.line)
            }
            _ => Value::default(),
        })
    }

    /// Evaluates a call that reads request `data`, such as `request.getParameter("id")`.
    fn call_source(
        &mut self,
        call: &'p Call,
        site: &CallSite<'p>,
        effect: Option<Effect>,
        mut data: Value,
    ) -> EvalResult {
        if let Some(key) = site.positional_arguments().next().and_then(Value::exact_text) {
            data = data.lookup(Some(key));
        }
        self.run_callbacks(site, &vec![(None, data.clone())])?;
        Ok(match effect {
            Some(Effect::Decode) => data.decoded(),
            Some(Effect::Fill) => self.fill_last_argument(call, data)?,
            Some(Effect::Make) => Value::harmless(),
            _ => data,
        })
    }

    /// Whether the call is one such as `app.get("/path", handler)`.
    fn registers_route(&self, site: &CallSite<'_>) -> bool {
        let has_handler = site.positional_arguments().any(|argument| argument.function.is_some());
        let path = site.positional_arguments().next().and_then(Value::exact_text);
        has_handler && path.is_some_and(|path| path.starts_with('/')) && self.spec.inputs.routers.has(&site.name)
    }

    /// Runs a route's handlers in order. What a handler has checked before it calls `next` holds in the later ones.
    fn run_route(&mut self, site: &CallSite<'p>) -> EvalResult<()> {
        let facts_before = self.frame.state.facts.clone();
        let handler_arguments = vec![(None, Value::named(REQUEST)), (None, Value::named(RESPONSE))];
        for (position, argument) in site.positional_arguments().enumerate() {
            if let Some(id) = argument.function {
                self.facts_at_next = None;
                self.run_handler(id, &handler_arguments)?;
                if let Some(facts) = self.facts_at_next.take() {
                    self.assume(&facts);
                }
                continue;
            }
            let is_path_with_pattern =
                position == 0 && argument.exact_text().is_some_and(|path| path.contains(['(', '{']));
            if is_path_with_pattern || self.is_validator(argument) {
                self.assume(&Value::from_request(REQUEST, 0, SafeFor::NOTHING).checked_for(SafeFor::PERHAPS));
            }
        }
        self.frame.state.facts = facts_before;
        Ok(())
    }

    /// Whether a route's argument is validating middleware, or a list or a set of options that includes validation.
    fn is_validator(&self, argument: &Value) -> bool {
        let item_names = argument.items().iter().filter_map(|(key, item)| key.as_deref().or(item.name.as_deref()));
        item_names.chain(argument.name.as_deref()).any(|name| self.spec.inputs.validating.has(name))
    }

    /// Runs each function that is passed to the call, and returns the result of the last.
    pub fn run_callbacks(&mut self, site: &CallSite<'p>, arguments: &Items) -> EvalResult {
        let mut result = Value::default();
        for id in site.arguments.iter().filter_map(|(_, value)| value.function) {
            result = self.run_callback(id, arguments)?;
        }
        Ok(result)
    }
}
