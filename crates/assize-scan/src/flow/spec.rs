//! The format of the data files in `flows/`, which hold all that the analysis knows about a language and its libraries.
//!
//! A field of type [`Names`] is a list of patterns for dotted names, such as `os.{system,popen} *.execute`.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::syntax_table::{NodeSpec, Operator};
use super::text::Placeholders;
use super::vulnerability::{SafeFor, Vulnerability};
use crate::names::Names;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    /// How to lower each kind of syntax node. A kind that is not listed is lowered as the sequence of its children.
    pub syntax: HashMap<String, NodeSpec>,
    /// Whether a function returns the value of its last expression, as in Rust.
    #[serde(default)]
    pub returns_last_expression: bool,
    /// What each operator does. A unary operator is listed with `_` after it. An unlisted operator gives a number.
    pub operators: HashMap<String, Operator>,
    /// For each kind of node that declares a field of a class: the node's fields that hold the name and the type.
    pub fields: HashMap<String, [String; 2]>,
    pub inputs: Inputs,
    /// What library calls do. The first entry that matches a call is used. An unlisted call returns an unknown value.
    pub calls: Vec<CallSpec>,
    pub sinks: BTreeMap<Vulnerability, SinkRule>,
}

/// Where request data comes in.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Inputs {
    /// The variables and types that are the request object. All other lists refer to them as `request`.
    pub request: Names,
    /// The imports that are the request object too, as when a project re-exports its framework's.
    pub imported_request: Names,
    /// The variables and types that are the response object. All other lists refer to them as `response`.
    pub response: Names,
    /// The members and calls that return text which the sender chooses.
    pub sources: Names,
    /// The variables, members and calls that give a part of the browser's URL.
    pub url: Names,
    /// The members of a URL that cannot hold markup, such as `origin`.
    pub url_without_markup: Names,
    /// The types that cannot hold text.
    pub numbers: Names,
    /// The variables, members and calls that are taken for constants, as names in capitals are.
    pub constants: Names,
    /// The members of request data that cannot hold text, such as `length`.
    pub harmless: Names,
    /// The members of a path object that hold only the file's name.
    pub file_names: Names,
    /// The return values that stand for an error.
    pub failures: Names,
    /// The calls that take a path and then its handlers, such as `app.get`.
    pub routers: Names,
    /// The functions that a framework finds by name, such as `GET`. Each of their parameters counts as the request.
    pub handlers: Names,
    /// In a file that contains one of these texts, the parameters that follow `request` get parts of the URL's path.
    pub views: Vec<String>,
    /// The middleware, route options and decorators that validate a request, by rules that the analysis does not read.
    pub validating: Names,
    /// The decorators of a function whose parameters are filled from the request.
    pub routes: Names,
    /// The decorators of a single parameter that is filled from the request.
    pub parameters: Names,
    /// The words in a type or a decorator that show that a parameter or a field is text.
    pub text: Names,
    /// The words in a type or a decorator that show that the sender cannot choose the value freely.
    pub trusted: Names,
    /// A file that contains one of these texts may validate its requests before a handler sees them.
    pub validators: Vec<String>,
}

/// What some library calls do.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CallSpec {
    pub names: Names,
    pub does: Effect,
    /// What the call makes data safe for, or checks it for: names of vulnerabilities, `all` or `perhaps`.
    #[serde(default)]
    pub cleans: SafeFor,
    /// If this is set, the entry applies only to calls that meet it.
    pub with: Option<ArgumentCondition>,
    /// For `format` and `print`: the form of the template's placeholders.
    #[serde(default)]
    pub placeholders: Placeholders,
    /// For `then` and `task`: the position of the function among the arguments.
    #[serde(default)]
    pub function_at: usize,
}

/// What a call does. Its operands are its receiver and its positional arguments.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    /// Returns its operands, made safe for `cleans`: `shlex.quote(x)`, `x.strip()`.
    Pass,
    /// Returns a harmless value: `hash(x)`.
    Make,
    /// Returns the length of its argument: `len(x)`.
    Measure,
    /// Returns the type of its argument: `type(x)`.
    TypeOf,
    /// Fails unless its operands are safe for `cleans`: `int(x)`.
    Require,
    /// Fails unless its argument is true.
    Assert,
    /// Passes the request on to the next handler: `next()`.
    Next,
    /// Returns an item of its receiver, by key: `x.get("id")`.
    Read,
    /// Concatenates its operands: `os.path.join(a, b)`.
    Join,
    /// Returns its arguments as a list.
    List,
    /// Fills a template: `"{}".format(x)`.
    Format,
    /// Fills a template, and appends the result to its first argument: `fmt.Fprintf(w, "%s", x)`.
    Print,
    /// Appends its arguments to the string that is its receiver: `builder.append(x)`.
    Grow,
    /// Appends its arguments to a list: `list.append(x)`.
    Push,
    /// Appends its arguments to the list that is its receiver, and returns the list: `command.arg(x)`.
    Chain,
    /// Sets a key of its receiver: `map.put(key, x)`.
    Put,
    /// Parses its operands into the fields of its result.
    Decode,
    /// Parses its operands into the fields of its last argument: `json.Unmarshal(x, &target)`.
    Fill,
    /// Calls a function with each item of its receiver: `list.map(f)`.
    Each,
    /// Returns the first item for which a function is true: `list.find(f)`.
    Find,
    /// Returns the items for which a function is true: `list.filter(f)`.
    Filter,
    /// Tests a list of conditions: `all(…)`, `any(…)`.
    Test,
    /// Returns true only for operands that are safe for `cleans`: `x.isdigit()`.
    Accept,
    /// Returns false only for operands that are safe for `cleans`.
    Reject,
    /// Matches a regular expression. A match counts as safe. No match counts as perhaps safe, since the pattern may be
    /// one of forbidden text.
    Match,
    /// Tests whether its receiver contains its argument.
    Contain,
    /// Compares its two operands: `a.equals(b)`.
    Equal,
    /// Returns the module that it names: `require("fs")`.
    Import,
    /// Returns its first argument, or something that stands for it: `promisify(f)`, `Promise.all(list)`.
    Wrap,
    /// Returns its receiver, or something that stands for it: `promise.catch(f)`, `future.get()`.
    Keep,
    /// Returns state that starts as its argument, or as that function's result, and may change: `useState(x)`.
    Hold,
    /// Calls a function with its receiver, and returns the result: `promise.then(f)`.
    Then,
    /// Calls a function with the arguments after it, and returns the result: `pool.submit(f, x)`.
    Task,
    /// Returns what a function passes to its first parameter: `new Promise((resolve) => resolve(x))`.
    Promise,
    /// Never returns: `abort(400)`.
    Exit,
}

/// Requires a call to have an argument, such as `{at: shell, is: "true"}`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ArgumentCondition {
    /// The positions and names under which the argument may be passed, separated by spaces.
    pub at: String,
    /// If this is set, the argument's text or its dotted name has to match.
    pub is: Option<Names>,
}

/// One data-flow rule: a language's sinks for one vulnerability.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SinkRule {
    /// The rule's id.
    pub rule: String,
    pub calls: Vec<Sink>,
    pub fires_on: String,
    pub silent_on: String,
}

/// The `built` key of a file in `rules/`: the calls that must not get a string that is built from a variable.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BuiltSinks {
    pub(super) into: Vulnerability,
    pub(super) calls: Vec<Sink>,
    /// Whether a variable alone is reported too, with no text around it.
    #[serde(default)]
    pub(super) even_alone: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sink {
    /// The calls. `<return>` stands for the result of a route's handler, `a.b=` for an assignment to `a.b`, `b:` for the
    /// key `b` of a record, and `<markup>` for raw HTML in the markup of a Vue or Svelte component.
    pub names: Names,
    /// The values that must not hold request data, separated by spaces. The default is the first argument.
    ///
    /// | word | selects |
    /// |---|---|
    /// | a position or a name | that argument |
    /// | a name with `[]` after it | that argument, with a list joined into one string |
    /// | `receiver`, `result` | the call's receiver or its result |
    /// | `any` | every positional argument |
    /// | `text` | the first argument that is a string or request data |
    /// | `argv` | in a command line, the program and the script after `sh -c` |
    pub at: Option<String>,
    /// If any conditions are listed, the value has to meet one of them.
    #[serde(default)]
    pub needs: Vec<TextCondition>,
    /// If this is set, only calls that meet it are sinks.
    pub with: Option<ArgumentCondition>,
    /// If this is set, calls that meet it are not sinks.
    pub unless: Option<ArgumentCondition>,
}

/// A condition on the known text around the request data in a value.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TextCondition {
    /// The text looks like SQL, HTML or a redirect, whichever the vulnerability is about.
    Language,
    /// There is some known text.
    Joined,
    /// There is no known text.
    Alone,
}
