//! The interpreter's methods for sources of request data: the request object, and parameters that a framework fills.

use super::interpreter::Interpreter;
use super::naming::{REQUEST, RESPONSE, dotted, field_name, first_dotted_name};
use super::program::{Function, Parameter};
use super::value::Value;
use super::vulnerability::SafeFor;
use crate::code::words;
use crate::names::Names;

/// The endings of the converters in a Flask route that give no free text: `<int:id>`, or `<any(a, b):page>`.
const SAFE_ROUTE_CONVERTERS: [&str; 4] = ["int", "float", "uuid", ")"];

/// Whether `code` has one of the words outside its strings.
fn mentions(code: &str, names: &Names) -> bool {
    code.to_ascii_lowercase().split(['"', '\'']).step_by(2).flat_map(words).any(|word| names.has(word))
}

fn has_decorator(parameter: &Parameter, names: &Names) -> bool {
    parameter.decorators.iter().any(|decorator| names.has(&first_dotted_name(decorator).to_ascii_lowercase()))
}

impl<'p> Interpreter<'p> {
    /// Returns a value of which only the name is known. Each alias of the request or the response gets the standard
    /// name.
    pub fn value_named(&self, name: &str) -> Value {
        let name = name.to_ascii_lowercase();
        if self.spec.inputs.request.has(&name) {
            Value::named(REQUEST)
        } else if self.spec.inputs.response.has(&name) {
            Value::named(RESPONSE)
        } else {
            Value::named(&name)
        }
    }

    /// Returns new data if `name` is the full name of a source. `key` is its last part, as the code writes it.
    pub fn source_data(&self, name: Option<&str>, key: &str, line: u32) -> Option<Value> {
        let name = name?;
        let origin = || name.rsplit_once('.').map_or_else(|| key.into(), |(object, _)| dotted(object, key));
        if self.spec.inputs.sources.has(name) {
            Some(Value::from_request(&origin(), line, self.initial_safety))
        } else if self.search.urls && self.spec.inputs.url.has(name) {
            Some(Value::from_url(&origin(), line))
        } else {
            None
        }
    }

    /// Names a value after its declared type, unless the type says nothing or the value comes from the request or
    /// response.
    pub fn with_declared_type(&self, declared_type: &str, value: Value) -> Value {
        let name = first_dotted_name(declared_type);
        if value.is_request_or_response() || ["", "var", "any"].contains(&name) {
            return value;
        }
        if self.spec.inputs.numbers.has(&name.to_ascii_lowercase()) && !value.is_tainted() {
            return Value { rest_safe_for: SafeFor::ALL, ..value };
        }
        // The first part of the type may be an import, whose full name is known.
        let (head, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let import = self.find_variable(head).and_then(|import| import.name);
        let full_name = [import.as_deref().unwrap_or(head), rest].concat();
        Value { name: self.value_named(&full_name).name, ..value }
    }

    /// Returns the decorator that makes a function a request handler, if it has one.
    pub fn route_decorator(&self, function: &'p Function) -> Option<&'p str> {
        function.decorators.iter().map(String::as_str).find(|decorator| {
            let name = first_dotted_name(decorator).to_ascii_lowercase();
            let path = decorator.split(['"', '\'']).nth(1).unwrap_or_default();
            // `@app.patch("/a")` is a route, and `@mock.patch("a")` is not.
            let may_be_route = !name.contains('.') || path.is_empty() || path.starts_with(['/', '<']);
            may_be_route && self.spec.inputs.routes.has(&name)
        })
    }

    /// Refines the `value` of a decoded object's field, by the types that the file declares for fields of that name.
    pub fn with_field_type(&self, field: &str, value: Value) -> Value {
        let Some(declarations) = self.program.fields.get(&field_name(field)) else { return value };
        let is_trusted = |declaration: &String| mentions(declaration, &self.spec.inputs.trusted);
        let is_text = |declaration: &String| mentions(declaration, &self.spec.inputs.text) && !is_trusted(declaration);
        if declarations.iter().all(is_text) {
            value.map_taints(&|taint| taint.may_be_number = false)
        } else if declarations.iter().any(is_text) {
            value
        } else if declarations.iter().all(is_trusted) {
            Value::harmless()
        } else {
            // The field is itself an object.
            value.decoded()
        }
    }

    /// Returns a parameter's value if the function is a handler only by convention: by its name or its first parameter.
    pub fn parameter_by_convention(&self, function: &Function, position: usize) -> Option<Value> {
        let name = function.name.as_deref()?;
        // A function that the file itself calls is a helper, not a handler.
        if self.program.called.contains(name) {
            return None;
        }
        // Next.js and similar frameworks call functions that are named `GET`, `POST` and so on.
        let is_free_and_upper_case = function.owner.is_none() && name == name.to_ascii_uppercase();
        if is_free_and_upper_case && self.spec.inputs.handlers.has(&name.to_ascii_lowercase()) {
            return Some(Value::named(REQUEST));
        }
        let is_view =
            self.program.has_views && function.parameters[0].target.name() == Some(REQUEST) && !name.starts_with('_');
        if is_view && position > 0 { self.view_parameter(&function.parameters[position]) } else { None }
    }

    /// Returns the value of a parameter that gets a part of the URL's path, as `slug` in `def view(request, slug)`.
    fn view_parameter(&self, parameter: &Parameter) -> Option<Value> {
        let name = parameter.target.name()?;
        let is_text = mentions(&parameter.declared_type, &self.spec.inputs.text);
        if !is_text && !parameter.declared_type.is_empty() {
            return None;
        }
        let is_key = name == "pk" || name.ends_with("id");
        let safe_for = if is_key { SafeFor::PERHAPS } else { self.initial_safety };
        // A part of the path has no slash, so it cannot name another host.
        let data = Value::from_request(name, parameter.target.line, safe_for).sanitized(SafeFor::HOST);
        // The route, which is in another file, may have converted it to a number.
        Some(data.map_taints(&|taint| taint.may_be_number = !is_text))
    }

    /// Returns a parameter's value as its type and decorators suggest. `route` is the function's route decorator.
    pub fn parameter_by_declaration(&self, parameter: &Parameter, route: Option<&str>) -> Value {
        let inputs = &self.spec.inputs;
        let declared_type = &parameter.declared_type;
        let name = parameter.target.name().unwrap_or("?");
        // A typed `request` is often a job or a request body, so its type decides. A `req` or a `res` often has a type
        // that the project defines, so its name decides.
        let is_untyped = ["", "any"].contains(&first_dotted_name(declared_type));
        let is_req_or_res = route.is_none() && ["req", "res"].contains(&name);
        let by_name = if is_untyped || is_req_or_res { self.value_named(name) } else { Value::default() };
        let object = self.with_declared_type(declared_type, by_name);

        let is_decorated = has_decorator(parameter, &inputs.parameters);
        let is_filled_by_framework = is_decorated || route.is_some();
        if self.is_trusted_parameter(parameter, name, route) {
            let rest_safe_for = if is_filled_by_framework { SafeFor::ALL } else { object.rest_safe_for };
            return Value { rest_safe_for, ..object };
        }
        if !is_filled_by_framework {
            return object;
        }
        let is_text = mentions(declared_type, &inputs.text);
        if !is_decorated && !is_text && object.is_request_or_response() {
            return object;
        }

        let is_validated = has_decorator(parameter, &inputs.validating);
        let safe_for = if is_validated { SafeFor::PERHAPS } else { self.initial_safety };
        let data = Value::from_request(name, parameter.target.line, safe_for);
        if !declared_type.is_empty() {
            return if is_text { data } else { data.decoded() };
        }
        let is_in_path =
            route.is_some_and(|route| route.contains(&format!("{name}>")) || route.contains(&format!("{{{name}")));
        // If the route does not name the parameter, another decorator may supply it.
        if is_decorated || is_in_path { data } else { data.sanitized(SafeFor::PERHAPS) }
    }

    /// Whether the route's converter, or the parameter's type or decorators, keep the sender from choosing any text.
    fn is_trusted_parameter(&self, parameter: &Parameter, name: &str, route: Option<&str>) -> bool {
        let is_converted = route.is_some_and(|route| {
            SAFE_ROUTE_CONVERTERS.iter().any(|converter| route.contains(&format!("{converter}:{name}>")))
        });
        let mut declaration = parameter.decorators.iter().chain([&parameter.declared_type]);
        is_converted || declaration.any(|code| mentions(code, &self.spec.inputs.trusted))
    }
}
