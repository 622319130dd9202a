//! The core of the abstract interpreter, which runs a program on what is known about its values.
//!
//! Every branch and every loop body runs exactly once, and the states are merged afterwards. Other files of this folder
//! add the methods for variables, calls, sources and sinks.

use std::mem::{replace, take};

use super::conditions::{equal, negated};
use super::facts::{Facts, Implications};
use super::hits::SinkHits;
use super::naming::REQUEST;
use super::program::{ANY_KEY, Expr, ExprKind, Function, Item, Program};
use super::search::Search;
use super::spec::Spec;
use super::state::{Frame, FunctionTable, State};
use super::text::Placeholders;
use super::value::{Items, Value};
use super::vulnerability::SafeFor;
use crate::Job;
use crate::code::MAX_DEPTH;
use crate::gap::Gap;

// The work limit. One unit is evaluating an expression, or copying a variable for a branch.
const WORK_PER_BYTE: usize = 40;
const EXTRA_WORK: usize = 1_000_000;
const WORK_PER_DEADLINE_CHECK: usize = 1 << 12;

/// Evaluation fails only when it exceeds a limit or the deadline.
pub(super) type EvalResult<T = Value> = Result<T, Gap>;

pub(super) struct Interpreter<'p> {
    pub spec: &'p Spec,
    pub search: &'p Search<'p>,
    pub program: &'p Program,
    pub functions: &'p [Function],
    job: &'p Job<'p>,
    /// The function that is running.
    pub frame: Frame<'p>,
    /// The call stack, without the running function. The first frame is the top level of the file.
    pub callers: Vec<Frame<'p>>,
    pub function_table: FunctionTable,
    pub hits: SinkHits,
    /// The facts that held where the running middleware called the next handler.
    pub facts_at_next: Option<Facts>,
    /// What has been passed to `resolve` in the promise that is being made.
    pub resolved: Option<Value>,
    /// What request data starts out safe for. It is `PERHAPS` if the file may validate requests before its handlers
    /// run.
    pub initial_safety: SafeFor,
    work_left: usize,
    depth: usize,
}

/// Runs the top level of a program and every function in it. `text` is the program's source.
pub(super) fn run<'p>(
    job: &'p Job<'p>,
    spec: &'p Spec,
    search: &'p Search<'p>,
    program: &'p Program,
    text: &str,
) -> EvalResult<SinkHits> {
    let may_validate = spec.inputs.validators.iter().any(|word| text.contains(word));
    let mut interpreter = Interpreter {
        spec,
        search,
        program,
        functions: &program.functions,
        job,
        frame: Frame::default(),
        callers: Vec::new(),
        function_table: FunctionTable::new(&program.functions),
        hits: SinkHits::default(),
        facts_at_next: None,
        resolved: None,
        initial_safety: if may_validate { SafeFor::PERHAPS } else { SafeFor::NOTHING },
        work_left: EXTRA_WORK + text.len() * WORK_PER_BYTE,
        depth: 0,
    };
    interpreter.run_body()?;
    interpreter.check_markup();
    Ok(interpreter.hits)
}

impl<'p> Interpreter<'p> {
    /// Counts `work` against the limit, and checks the deadline from time to time.
    pub fn spend(&mut self, work: usize) -> EvalResult<()> {
        let before = self.work_left;
        self.work_left = before.checked_sub(work).ok_or(Gap::TooCostly)?;
        let is_check_due = before / WORK_PER_DEADLINE_CHECK != self.work_left / WORK_PER_DEADLINE_CHECK;
        if is_check_due && self.job.is_overdue() { Err(Gap::Overdue) } else { Ok(()) }
    }

    /// Adds facts to the current path.
    pub fn assume(&mut self, facts: &Facts) {
        self.frame.state.facts = take(&mut self.frame.state.facts).and(facts);
    }

    pub fn eval(&mut self, expr: &'p Expr) -> EvalResult {
        self.depth += 1;
        if self.depth > 2 * MAX_DEPTH {
            return Err(Gap::TooCostly);
        }
        let mut value = self.eval_kind(&expr.kind, expr.line)?;
        value.line = expr.line;
        self.depth -= 1;
        self.spend(1 + value.taints.len() + value.items().len())?;
        Ok(value.with_facts(&self.frame.state.facts))
    }

    fn eval_kind(&mut self, kind: &'p ExprKind, line: u32) -> EvalResult {
        Ok(match kind {
            ExprKind::Unknown => Value::default(),
            ExprKind::Name(name) => self.read_variable(name, line),
            ExprKind::Module(name) if self.spec.inputs.imported_request.has(&name.to_ascii_lowercase()) => {
                Value::named(REQUEST)
            }
            ExprKind::Module(name) => Value { is_external: true, ..self.value_named(name) },
            ExprKind::Text(text) => Value::literal(text),
            ExprKind::Constant(text) if text.is_empty() => Value::harmless(),
            ExprKind::Constant(text) => Value::literal(text),
            ExprKind::Member(object, name) => {
                let object = self.eval(object)?;
                self.read_member(&object, name, line)
            }
            ExprKind::Index(object, key) => {
                let object = self.eval(object)?;
                let key = self.eval(key)?;
                self.read_index(&object, &key, line)
            }
            ExprKind::Element(collection) => self.eval(collection)?.element(),
            ExprKind::Call(call) => self.eval_call(call, line)?,
            ExprKind::Items(items) => Value::collection(self.eval_items(items, None)?),
            ExprKind::Join(parts) => self.eval_join(parts)?,
            ExprKind::Format(template, arguments) => {
                let template = self.eval(template)?;
                let mut arguments = self.eval(arguments)?;
                if arguments.items.is_none() {
                    arguments = Value::collection([(None, arguments)]);
                }
                template.format(&arguments, Placeholders::Percent)
            }
            ExprKind::Typed(declared_type, value) => {
                let value = self.eval(value)?;
                self.with_declared_type(declared_type, value)
            }
            ExprKind::Not(operand) => negated(&self.eval(operand)?),
            ExprKind::And(left, right) => self.eval_short_circuit(left, right, true)?,
            ExprKind::Or(left, right) => self.eval_short_circuit(left, right, false)?,
            ExprKind::Equal(left, right) => equal(&self.eval(left)?, &self.eval(right)?),
            ExprKind::Assign { target, value, is_local } => {
                let value = self.eval(value)?;
                self.assign(target, value.clone(), *is_local)?;
                value
            }
            ExprKind::Sequence(exprs) => {
                let mut last = Value::literal("");
                for expr in exprs {
                    last = self.eval(expr)?;
                }
                last
            }
            ExprKind::If(arms, otherwise) => self.eval_if(arms, otherwise)?,
            ExprKind::Loop { body, may_be_skipped } => self.eval_loop(body, *may_be_skipped)?,
            ExprKind::Try(body, handlers) => self.eval_try(body, handlers)?,
            ExprKind::Assume(condition) => {
                let condition = self.eval(condition)?;
                self.assume(&condition.facts_if(true));
                Value::default()
            }
            ExprKind::Return(value) => self.eval_return(value, line)?,
            ExprKind::Raise => self.end_path(),
            ExprKind::Break => {
                let state = self.copy_state()?;
                self.frame.after_break = Some(state.merge_into(self.frame.after_break.take()));
                self.end_path()
            }
            ExprKind::Function(id) => Value::of_function(*id),
        })
    }

    /// Marks the current path as one that does not continue.
    pub fn end_path(&mut self) -> Value {
        self.frame.state.has_ended = true;
        Value::harmless()
    }

    fn eval_return(&mut self, result: &'p Expr, line: u32) -> EvalResult {
        let mut value = self.eval(result)?;
        // An error value is truthy, so a caller's `if err != nil` tells the failing paths from the others.
        if value.name.as_deref().is_some_and(|name| self.spec.inputs.failures.has(name)) {
            value.truth = Some(true);
        }
        if self.frame.is_route {
            // In a result such as `body, 200`, the first item is the response.
            self.check_implicit_sink("<return>", "return", value.item("0").unwrap_or(&value), line);
        }
        self.spend(self.frame.state.facts.len())?;
        self.frame.record_return(value);
        Ok(Value::harmless())
    }

    /// Evaluates the items of a collection or the arguments of a call, and expands those that are spread.
    ///
    /// `call` is the line and the label of the call, if these are arguments.
    pub fn eval_items(&mut self, items: &'p [Item], call: Option<(u32, &str)>) -> EvalResult<Items> {
        let mut values = Items::new();
        for Item { key, value: written } in items {
            let mut value = self.eval(written)?;
            match (call, key) {
                // An argument on a line of its own gets a trace step, so that an edit of only that line counts as part
                // of the flow.
                (Some((line, label)), _) if written.line != line => value = value.with_trace_step(written.line, label),
                (None, Some(key)) if value.has_url_data() => {
                    self.check_implicit_sink(&format!("{}:", key.to_ascii_lowercase()), key, &value, written.line);
                }
                _ => {}
            }
            match &value.items {
                Some(spread) if key.as_deref() == Some(ANY_KEY) => values.extend(spread.iter().cloned()),
                _ => values.push((key.clone(), value)),
            }
        }
        Ok(values)
    }

    /// Evaluates `+` or a template string. The result is a list if lists are being joined, and otherwise a string.
    fn eval_join(&mut self, parts: &'p [Expr]) -> EvalResult {
        let mut whole = Value::literal("");
        for (position, part) in parts.iter().enumerate() {
            let value = self.eval(part)?;
            whole = match &value.items {
                // list + …
                Some(_) if position == 0 && parts.len() > 1 => value,
                // list + list
                Some(more) if whole.items.is_some() => Value::collection(whole.items().iter().chain(&**more).cloned()),
                // unknown + list
                Some(more) if position == 1 && parts.len() == 2 && !whole.has_known_text() => {
                    Value::collection([(None, whole)].into_iter().chain(more.iter().cloned()))
                }
                // list + unknown
                None if whole.items.is_some() && value.text.is_none() => whole.with_item(None, value),
                _ => whole.flattened().concat(&value.flattened()),
            };
        }
        whole.truth = whole.exact_text().and_then(|text| Value::literal(text).truth);
        Ok(whole)
    }

    /// Evaluates `left && right` or `left || right`. `right` runs only if `left` is `continue_on`: true for `&&`.
    fn eval_short_circuit(&mut self, left: &'p Expr, right: &'p Expr, continue_on: bool) -> EvalResult {
        let left = self.eval(left)?;
        self.spend(self.frame.state.facts.len() + left.implies.if_false.len() + left.implies.if_true.len())?;
        let facts_before = self.frame.state.facts.clone();
        let had_ended = self.frame.state.has_ended;
        let if_continued = left.facts_if(continue_on);
        let if_stopped = left.facts_if(!continue_on);
        self.assume(&if_continued);
        let right = self.eval(right)?;
        // If `right` ends the path, as in `is_known(name) or abort(400)`, then only the short circuit goes on.
        self.frame.state.facts = if self.frame.state.has_ended { facts_before.and(&if_stopped) } else { facts_before };
        self.frame.state.has_ended = had_ended;

        // The result is `continue_on` only if both operands are. Otherwise either operand may have decided it.
        let if_either_decided = if_stopped.common(&if_continued.clone().and(&right.facts_if(!continue_on)));
        let if_both = if_continued.and(&right.facts_if(continue_on));
        let implies = if continue_on {
            Implications { if_false: if_either_decided, if_true: if_both }
        } else {
            Implications { if_false: if_both, if_true: if_either_decided }
        };
        Ok(Value { implies, ..left.with_facts(&if_stopped).merge(&right) })
    }

    fn copy_state(&mut self) -> EvalResult<State<'p>> {
        self.spend(self.frame.state.size())?;
        Ok(self.frame.state.clone())
    }

    fn eval_if(&mut self, arms: &'p [(Expr, Expr)], otherwise: &'p Expr) -> EvalResult {
        let mut after_arms = None;
        let mut values = Vec::new();
        for (condition, branch) in arms {
            let condition = self.eval(condition)?;
            let not_taken = self.copy_state()?;
            self.assume(&condition.facts_if(true));
            values.push(self.eval(branch)?);
            let taken = replace(&mut self.frame.state, not_taken);
            after_arms = Some(taken.merge_into(after_arms));
            self.assume(&condition.facts_if(false));
        }
        let last = self.eval(otherwise)?;
        self.frame.state = take(&mut self.frame.state).merge_into(after_arms);
        Ok(values.iter().fold(last, |all, value| value.merge(&all)))
    }

    fn eval_loop(&mut self, body: &'p Expr, may_be_skipped: bool) -> EvalResult {
        let mut skipped = if may_be_skipped { Some(self.copy_state()?) } else { None };
        let outer_breaks = self.frame.after_break.take();
        let value = self.eval(body)?;
        let breaks = replace(&mut self.frame.after_break, outer_breaks);
        let after = take(&mut self.frame.state).merge_into(breaks);
        // What the body checked for each item is also true when there are no items.
        if let Some(skipped) = &mut skipped
            && !after.has_ended
        {
            skipped.facts = after.facts.clone();
        }
        self.frame.state = after.merge_into(skipped);
        Ok(value)
    }

    fn eval_try(&mut self, body: &'p Expr, handlers: &'p [Expr]) -> EvalResult {
        let before = self.copy_state()?;
        self.eval(body)?;
        let mut after = self.copy_state()?;
        // The body may raise at any point, so a handler starts from a mix of the states before and after the body.
        let at_raise = State { has_ended: before.has_ended, ..take(&mut self.frame.state) }.merge(before);
        for handler in handlers {
            self.spend(at_raise.size())?;
            self.frame.state = at_raise.clone();
            self.eval(handler)?;
            after = after.merge(take(&mut self.frame.state));
        }
        self.frame.state = after;
        Ok(Value::default())
    }
}
