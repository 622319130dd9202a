//! The format of the `syntax` and `operators` tables in a data file, which say how to lower a language's syntax tree.

use serde::Deserialize;
use serde::de::IntoDeserializer;

/// How to lower one kind of node. It is written as a role and then its parts: `attribute: member object attribute`.
///
/// A part is the name of a tree-sitter field, the number of a child, `a|b` for the first of them that is present, or
/// `-` for a part that the language does not have.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct NodeSpec {
    pub role: Role,
    pub parts: Vec<String>,
}

impl TryFrom<String> for NodeSpec {
    type Error = serde::de::value::Error;

    fn try_from(row: String) -> Result<Self, Self::Error> {
        let mut words = row.split_whitespace();
        let role = Role::deserialize(words.next().unwrap_or_default().into_deserializer());
        role.map(|role| Self { role, parts: words.map(str::to_owned).collect() })
    }
}

/// What a kind of node means. The lowering refers to a role's parts by their index in the lists below.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// A node that is ignored, such as a quotation mark.
    Skip,
    Name,
    /// Literal text inside a string.
    Text,
    Constant,
    /// A string, whose children are concatenated.
    Template,
    /// A wrapper that stands for its content. Parts: the content.
    Inner,
    /// Parts: object, name.
    Member,
    /// Parts: object, key.
    Index,
    /// Parts: function, arguments, receiver (if the grammar keeps it apart from the function).
    Call,
    /// A list, a record or a list of arguments.
    Items,
    /// A list of expressions in which a single item stands for itself, as on either side of Go's `a, b = c, d`.
    Several,
    /// The arguments of a macro, which the grammar leaves as tokens.
    Tokens,
    /// Java's `object::method`. Parts: object, name.
    Reference,
    /// Parts: key, value.
    Pair,
    /// A name that is its own key, as in `{name}`.
    Shorthand,
    /// `*items` or `...items`.
    Spread,
    /// Parts: left, operator, right.
    Binary,
    /// Parts: operator (`not` if there is none), operand.
    Unary,
    /// Parts: type, value.
    Typed,
    /// Parts: target, value, operator.
    Assign,
    /// Parts: target, value, type.
    Declare,
    /// Parts: type, the declarations that share the type.
    Declarations,
    /// Parts: condition, branch, the other branches, a statement that runs first.
    If,
    /// Parts: loop variable, collection.
    Loop,
    /// A `for` clause without a body of its own. Parts: loop variable, collection.
    Each,
    /// Go's `key, item := range collection`. Parts: loop variables, collection.
    Range,
    /// Parts: the expression for each item.
    Comprehension,
    /// Parts: subject, body.
    Switch,
    Case,
    Try,
    Catch,
    /// A condition that holds afterwards, as in `assert`. Parts: condition.
    Assume,
    Return,
    Raise,
    Break,
    /// Parts: name, parameters, body, receiver.
    Function,
    /// Parts: name or pattern, type, default value.
    Parameter,
    /// Parts: name, body.
    Class,
    /// The body of an anonymous class.
    Members,
    /// A decorator or an annotation.
    Decorator,
    /// A node that groups decorators, such as Java's modifiers.
    Decorators,
    /// Parts: module.
    Import,
    /// An imported name. Parts: name, alias.
    Alias,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operator {
    /// Concatenates strings or lists.
    Join,
    /// Fills a template, as Python's `%` does.
    Format,
    And,
    Or,
    Equal,
    Unequal,
    In,
    NotIn,
    /// True if a search succeeded, as `>` is in `indexOf(x) > -1`.
    Found,
    /// True if a search failed, as `<` is in `indexOf(x) < 0`.
    NotFound,
    Not,
    /// Gives its first operand, or a part of it.
    Same,
    /// Acts as a call of a function with the operator's name, as `typeof` does.
    Call,
}
