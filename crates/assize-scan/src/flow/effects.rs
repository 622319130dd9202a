//! The interpreter's methods for the library calls that a data file describes under `calls`.

use super::call_site::CallSite;
use super::conditions::{contains, equal, type_of};
use super::facts::Implications;
use super::interpreter::{EvalResult, Interpreter};
use super::naming::{dotted, module_name};
use super::program::{ANY_KEY, Call, Expr, ExprKind};
use super::spec::{CallSpec, Effect};
use super::text::Placeholders;
use super::value::{Items, Taint, Value};
use super::vulnerability::SafeFor;

impl<'p> Interpreter<'p> {
    /// Runs the functions that are passed to the call, and returns the call's result.
    pub fn apply_effect(&mut self, spec: &CallSpec, call: &'p Call, site: &CallSite<'p>) -> EvalResult {
        let receiver = &site.receiver.clone().unwrap_or_default();
        let first = site.positional_arguments().next().cloned().unwrap_or_default();
        let callback_result = match spec.does {
            Effect::Each | Effect::Find | Effect::Filter => {
                let element = if receiver.is_decoded() { receiver.clone() } else { receiver.element() };
                self.run_callbacks(site, &vec![(None, element)])?
            }
            // These run their functions themselves.
            Effect::Then | Effect::Task | Effect::Promise => Value::default(),
            _ => self.run_callbacks(site, &Items::new())?,
        };
        Ok(match spec.does {
            Effect::Pass => site.passed_on().sanitized(spec.cleans),
            Effect::Make => Value::harmless(),
            Effect::Measure => first.length(),
            Effect::TypeOf => type_of(&first),
            Effect::Require => {
                let operands = site.merged_operands();
                self.assume(&operands.checked_for(spec.cleans));
                operands.sanitized(spec.cleans)
            }
            Effect::Assert => {
                self.assume(&first.facts_if(true));
                Value::harmless()
            }
            // `next(error)` reports an error, and does not run the next handler.
            Effect::Next if !site.arguments.is_empty() => Value::default(),
            Effect::Next => {
                let facts = &self.frame.state.facts;
                self.facts_at_next = Some(match &self.facts_at_next {
                    Some(earlier) => earlier.common(facts),
                    None => facts.clone(),
                });
                Value::default()
            }
            Effect::Each => Value { truth: None, ..callback_result },
            Effect::Find => Value { truth: None, rest_safe_for: receiver.rest_safe_for, ..callback_result },
            Effect::Filter if first.function.is_some() => {
                receiver.element().with_facts(&callback_result.implies.if_true)
            }
            Effect::Filter if first.name.as_deref() == Some("boolean") => receiver.element(),
            Effect::Filter => Value::default(),
            Effect::Test => match first.items().first() {
                Some((_, condition)) => Value::condition(condition.implies.clone()),
                None => Value::harmless(),
            },
            Effect::Read if site.arguments.is_empty() => self.read_member(receiver, site.label, site.line),
            Effect::Read => {
                let mut found = self.read_index(receiver, &first, site.line);
                for default in site.positional_arguments().skip(1) {
                    found = Value { implies: found.implies.clone(), ..found.merge(default) };
                }
                found
            }
            Effect::Join => {
                let joined = site.operands().fold(Value::literal(""), |whole, part| whole.concat(&part.flattened()));
                site.with_unknown_receiver(joined)
            }
            Effect::List => Value::collection(site.arguments.iter().cloned()),
            Effect::Format => self.formatted(site, 0, spec.placeholders),
            Effect::Print => {
                let printed = self.formatted(site, 1, spec.placeholders);
                if let Some(writer) = call.arguments.first()
                    && !first.is_request_or_response()
                {
                    self.write_back(&writer.value, first.as_builder().concat(&printed))?;
                }
                printed
            }
            Effect::Grow => self.append_text(call, site, receiver)?,
            Effect::Push => self.push_items(call, site, receiver)?,
            Effect::Chain => self.extend_chain(call, site, receiver)?,
            Effect::Put => {
                if let (ExprKind::Member(object, _), Some(value)) = (&call.callee.kind, site.argument("1")) {
                    self.store_member(object, first.exact_text().unwrap_or(ANY_KEY), value.clone())?;
                }
                Value::default()
            }
            Effect::Decode => site.merged_operands().decoded(),
            Effect::Fill => self.fill_last_argument(call, site.merged_operands())?,
            Effect::Accept => predicate_result(site, SafeFor::NOTHING, spec.cleans),
            Effect::Reject => predicate_result(site, spec.cleans, SafeFor::NOTHING),
            Effect::Match => match_result(site),
            Effect::Contain => match site.argument("1") {
                Some(item) => contains(&first, item),
                None => contains(receiver, &first),
            },
            Effect::Equal => equal(site.argument("1").unwrap_or(receiver), &first),
            Effect::Import => {
                let module = first.exact_text().map(|path| Value::named(&module_name(path)));
                Value { is_external: true, ..module.unwrap_or_default() }
            }
            Effect::Wrap => first,
            Effect::Keep => Value { is_external: false, ..receiver.clone() },
            Effect::Hold if first.function.is_some() => callback_result.merge(&Value::default()),
            Effect::Hold => first.merge(&Value::default()),
            Effect::Then => self.call_then(spec, site)?,
            Effect::Task => self.call_task(spec, site)?,
            Effect::Promise => self.make_promise(site)?,
            Effect::Exit => self.end_path(),
        })
    }

    /// Evaluates a call such as `builder.append(text)`.
    fn append_text(&mut self, call: &'p Call, site: &CallSite<'p>, receiver: &Value) -> EvalResult {
        let mut longer = receiver.as_builder();
        for part in site.positional_arguments() {
            longer = longer.flattened().concat(&part.flattened().with_trace_step(site.line, site.label));
        }
        longer.name = receiver.name.clone();
        if let ExprKind::Member(object, _) = &call.callee.kind
            && !receiver.is_request_or_response()
        {
            self.write_back(start_of_chain(object, site.label), longer.clone())?;
        }
        Ok(longer)
    }

    /// Evaluates `list.append(item)`, which changes the list, or Go's `append(list, item)`, which returns a longer one.
    fn push_items(&mut self, call: &'p Call, site: &CallSite<'p>, receiver: &Value) -> EvalResult {
        let mut operands = site.receiver.iter().chain(site.positional_arguments());
        let original = operands.next().unwrap_or(receiver);
        let mut list =
            if original.items.is_some() { original.clone() } else { Value::collection([(None, original.clone())]) };
        for item in operands {
            list = list.with_item(None, item.clone().with_trace_step(site.line, site.label));
        }
        let ExprKind::Member(object, _) = &call.callee.kind else { return Ok(list) };
        self.write_back(object, Value { name: original.name.clone(), ..list })?;
        Ok(Value::harmless())
    }

    /// Evaluates a call such as `command.arg(word)` or `command.args(words)`.
    fn extend_chain(&mut self, call: &'p Call, site: &CallSite<'p>, receiver: &Value) -> EvalResult {
        let mut list = receiver.clone();
        for argument in site.positional_arguments() {
            if argument.items.is_none() {
                list = list.with_item(None, argument.clone());
            }
            for item in argument.positional_items() {
                list = list.with_item(None, item.clone());
            }
        }
        if let ExprKind::Member(object, _) = &call.callee.kind {
            self.write_back(start_of_chain(object, site.label), list.clone())?;
        }
        Ok(list)
    }

    /// Fills the template, which is the operand at `template_position`, with the later operands and the named arguments.
    fn formatted(&self, site: &CallSite<'_>, template_position: usize, style: Placeholders) -> Value {
        let mut operands = site.operands().skip(template_position);
        let template = operands.next().cloned().unwrap_or_default();
        let mut arguments: Items = operands.map(|value| (None, value.clone())).collect();
        arguments.extend(site.arguments.iter().filter(|(key, _)| key.is_some()).cloned());
        // Rust's `format!("{name}")` reads a variable that is not among the arguments.
        for name in template.placeholder_names(style) {
            if !arguments.iter().any(|(key, _)| key.as_deref().is_some_and(|key| key == name || key == ANY_KEY)) {
                arguments
                    .push((Some(name.to_owned()), Value { line: site.line, ..self.read_variable(name, site.line) }));
            }
        }
        template.format(&Value { line: site.line, ..Value::collection(arguments) }, style)
    }

    /// Evaluates a call such as `json.Unmarshal(data, &target)`.
    pub fn fill_last_argument(&mut self, call: &'p Call, data: Value) -> EvalResult {
        if let Some(target) = call.arguments.last()
            && data.is_tainted()
        {
            self.assign(&target.value, data.decoded(), false)?;
        }
        Ok(Value::default())
    }
}

/// Returns the result of a test such as `name.isalnum()`, given what each result shows the operands to be safe for.
fn predicate_result(site: &CallSite<'_>, if_false: SafeFor, if_true: SafeFor) -> Value {
    let operands = site.merged_operands();
    Value::condition(Implications { if_false: operands.checked_for(if_false), if_true: operands.checked_for(if_true) })
}

/// Returns the result of matching a regular expression. Its groups are parts of the text, and so no constants.
fn match_result(site: &CallSite<'_>) -> Value {
    let mut result = predicate_result(site, SafeFor::PERHAPS, SafeFor::ALL);
    result.rest_safe_for = SafeFor::NOTHING;
    // A group such as `(.*)` or `([^&]*)` cuts a URL into parts, and checks nothing.
    let mut patterns = site.operands().filter_map(|operand| operand.text.as_deref());
    if patterns.any(|pattern| pattern.contains("(.") || pattern.contains("([^")) {
        let url_parts = site.merged_operands().taints.into_iter().filter(|taint| taint.is_from_url);
        // With an origin of its own, the group is not covered by what the match shows about the whole text.
        result.add_taints(url_parts.map(|taint| Taint { origin: dotted("<match>", &taint.origin), ..taint }));
    }
    result
}

/// Returns the `builder` in `builder.append(a).append(b)`.
fn start_of_chain<'p>(mut object: &'p Expr, method: &str) -> &'p Expr {
    while let ExprKind::Call(inner) = &object.kind
        && let ExprKind::Member(earlier, name) = &inner.callee.kind
        && name == method
    {
        object = earlier;
    }
    object
}
