//! The intermediate representation: code of any language, reduced to the constructs that move values.

use std::collections::{HashMap, HashSet};

/// An index into [`Program::functions`].
pub(super) type FunctionId = usize;

/// The key of items that are spread into a collection, or that are stored under a key that is not known.
pub(super) const ANY_KEY: &str = "*";

#[derive(Default)]
pub(super) struct Program {
    /// The first function is the top level of the file.
    pub functions: Vec<Function>,
    /// The declarations of the fields of the file's classes, by field name in lower case.
    pub fields: HashMap<String, Vec<String>>,
    /// The names of all the functions and methods that the file calls, without their receivers.
    pub called: HashSet<String>,
    /// How many places in the file declare or assign a variable or a member of each name.
    pub assignments: HashMap<String, usize>,
    /// Whether the file uses a framework that passes parts of the URL as parameters after `request`, as Django does.
    pub has_views: bool,
}

pub(super) struct Expr {
    pub line: u32,
    pub kind: ExprKind,
}

pub(super) enum ExprKind {
    Unknown,
    Name(String),
    /// An imported module or member, by its dotted name.
    Module(String),
    Text(String),
    /// A number, a boolean or a null, as it is written. It is empty for a computed number.
    Constant(String),
    /// `object.name`
    Member(Box<Expr>, String),
    /// `object[key]`
    Index(Box<Expr>, Box<Expr>),
    /// Any one item of a collection, as a loop variable is.
    Element(Box<Expr>),
    Call(Box<Call>),
    /// A list, a record, or a pattern that destructures one.
    Items(Vec<Item>),
    /// The concatenation of strings or lists.
    Join(Vec<Expr>),
    /// `template % arguments`
    Format(Box<Expr>, Box<Expr>),
    /// A value with a declared type, or a cast.
    Typed(String, Box<Expr>),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Equal(Box<Expr>, Box<Expr>),
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
        /// Whether this declares a variable, and so cannot change one of an enclosing function.
        is_local: bool,
    },
    /// Expressions that run in order. The value is that of the last.
    Sequence(Vec<Expr>),
    /// Each condition with its branch, and then the `else` branch.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// Anything that `break` can leave: a loop or a `switch`.
    Loop {
        body: Box<Expr>,
        may_be_skipped: bool,
    },
    /// The body and the exception handlers.
    Try(Box<Expr>, Vec<Expr>),
    /// A condition that holds from here on, as after `assert`.
    Assume(Box<Expr>),
    Return(Box<Expr>),
    Raise,
    Break,
    Function(FunctionId),
}

pub(super) struct Call {
    pub callee: Expr,
    pub arguments: Vec<Item>,
    pub last_line: u32,
}

/// An item of a collection, or an argument of a call.
pub(super) struct Item {
    /// `None` for an item that is known by its position.
    pub key: Option<String>,
    pub value: Expr,
}

pub(super) struct Function {
    pub name: Option<String>,
    /// The class or type of a method, in lower case.
    pub owner: Option<String>,
    /// The function in which this one is defined.
    pub parent: Option<FunctionId>,
    /// The functions that are defined directly in this one.
    pub nested: Vec<FunctionId>,
    /// The source text of its decorators or annotations.
    pub decorators: Vec<String>,
    /// Python's `self`, or the receiver of a method in Go.
    pub receiver: Option<Parameter>,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
}

pub(super) struct Parameter {
    /// The name or the pattern that receives the argument.
    pub target: Expr,
    /// The source text of the type, or an empty string.
    pub declared_type: String,
    /// The source text of its decorators and of its default value, which in FastAPI acts as one: `= Query()`.
    pub decorators: Vec<String>,
}

impl Function {
    pub fn empty(parent: Option<FunctionId>) -> Self {
        Self {
            name: None,
            owner: None,
            parent,
            nested: Vec::new(),
            decorators: Vec::new(),
            receiver: None,
            parameters: Vec::new(),
            body: Expr { line: 1, kind: ExprKind::Unknown },
        }
    }
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }
}
