//! Finds the conditions that keep code to the records of one owner or tenant, in SQL, in an ORM's calls or in an `if`.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::protections::{Found, Kind, Subject, Tokens};
use super::units::plain_name;
use crate::code::located_words;
use crate::names::Names;

const OWNERS: [&str; 14] = [
    "user",
    "owner",
    "tenant",
    "org",
    "organization",
    "organisation",
    "account",
    "customer",
    "company",
    "workspace",
    "team",
    "author",
    "creator",
    "createdby",
];
/// The calls that select records, in the form that `plain_name` returns.
pub(super) static QUERIES: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "filter filterby {,and}where* find* get get{object,list}or404 {first,single}{,ordefault}{,async} count* exists* \
        delete{,one,many} destroy{,all} update{one,many} all eq",
    )
});
/// The keys under which a query's argument holds values to store or to return, and not conditions.
const VALUE_KEYS: [&str; 6] = ["data", "set", "select", "include", "attributes", "defaults"];
const COMPARISONS: [&str; 4] = ["==", "!=", "===", "!=="];
/// How many tokens one side of a comparison may have.
const MAX_SIDE_TOKENS: usize = 10;

/// Whether a word may be part of an owner's filter.
pub(super) fn is_hint(word: &str) -> bool {
    let word = plain_name(word);
    OWNERS.iter().any(|owner| word.contains(owner))
}

/// Returns the owner that a column such as `user_id`, `TenantID` or Django's `project__owner` refers to.
fn owner_of(column: &str) -> Option<&'static str> {
    let column = plain_name(column.strip_suffix("__id").unwrap_or(column).rsplit("__").next()?);
    let name = column.strip_suffix("id").unwrap_or(&column);
    OWNERS.into_iter().find(|owner| *owner == name)
}

fn is_caller(name: &str) -> bool {
    let name = plain_name(name);
    ["user", "current", "tenant"].iter().any(|word| name.contains(word))
}

fn is_id(column: &str) -> bool {
    plain_name(column).ends_with("id")
}

/// An open bracket.
#[derive(Clone, Copy)]
struct Bracket<'t> {
    text: &'t str,
    /// The index of the name of the query whose conditions stand in this bracket.
    query: Option<usize>,
}

pub(super) fn find(tokens: Tokens<'_>) -> Vec<Found> {
    let mut found = Vec::new();
    let mut brackets: Vec<Bracket<'_>> = Vec::new();
    let mut table = None;
    // `{ userId: userId }` is one filter.
    let mut counted = HashSet::new();
    for (index, token) in tokens.all.iter().enumerate() {
        let query = brackets.last().and_then(|bracket| bracket.query);
        match tokens.text(index, 0) {
            text @ ("(" | "{" | "[" | "${") => {
                brackets.push(Bracket { text, query: query_of_bracket(tokens, index, query) })
            }
            ")" | "}" | "]" => drop(brackets.pop()),
            _ => {}
        }
        let mut add = |name: &str, offset, subject| {
            found.push(Found { kind: Kind::OwnerFilter, name: name.to_owned(), index, offset, subject });
        };
        if let Some(query) = query
            && let Some(column) = condition_column(tokens, index, query, brackets.last())
        {
            if counted.insert((query, owner_of(column))) {
                add(column, token.offset, query_subject(tokens, query));
            }
        } else if token.is_in_string {
            for (offset, column) in sql_conditions(token.text, &mut table) {
                add(column, token.offset + offset, table.map(|table| Subject { word: table.to_owned(), own_uses: 0 }));
            }
        } else if is_finder_by_owner(tokens, index) {
            add(token.text, token.offset, query_subject(tokens, index));
        } else if let Some(method) = query_through_caller(tokens, index) {
            add(token.text, token.offset, Some(Subject { word: method.to_owned(), own_uses: 0 }));
        } else if query.is_none()
            && let Some(column) = compared_with_caller(tokens, index)
        {
            add(column, token.offset, None);
        }
    }
    found
}

/// Returns the query whose conditions stand in the bracket at `index`. `outer` is that of the bracket around it.
fn query_of_bracket(tokens: Tokens<'_>, index: usize, outer: Option<usize>) -> Option<usize> {
    let previous = tokens.text(index, -1);
    if tokens.text(index, 0) == "(" {
        return outer.or_else(|| QUERIES.has(&plain_name(previous)).then(|| index - 1));
    }
    let key = if [":", "="].contains(&previous) { plain_name(tokens.text(index, -2)) } else { String::new() };
    if key == "where" {
        return outer.or(Some(index - 2));
    }
    let is_callback_body = [")", "=>"].contains(&previous);
    if is_callback_body || VALUE_KEYS.contains(&key.as_str()) { None } else { outer }
}

/// Inside a query, returns the owner's column if the token at `index` names one as the left side of a condition.
fn condition_column<'t>(
    tokens: Tokens<'t>,
    index: usize,
    query: usize,
    bracket: Option<&Bracket<'_>>,
) -> Option<&'t str> {
    let token = tokens.all[index];
    let takes_column = plain_name(tokens.text(query, 0)).contains("where") || tokens.text(query, 0) == "eq";
    if token.is_in_string {
        // `where("orders.user_id", id)`, `Where("user_id = ?", id)` and `find({"user_id": id})`.
        let column = token.text.split([' ', '=']).next()?.rsplit('.').next()?;
        let is_key = [":", "=>"].contains(&tokens.text(index, 2));
        return (owner_of(column).is_some() && (takes_column || is_key)).then_some(column);
    }
    owner_of(token.text)?;
    let next = tokens.text(index, 1);
    let is_key = ["=", ":", "==", "==="].contains(&next);
    let is_compared = next == "." && ["eq", "equals", "in"].contains(&plain_name(tokens.text(index, 2)).as_str());
    let is_shorthand =
        bracket.is_some_and(|bracket| bracket.text == "{") && ["{", ","].contains(&tokens.text(index, -1));
    let is_argument = is_id(token.text) && [",", "}"].contains(&next) && (is_shorthand || takes_column);
    (is_key || is_compared || is_argument).then_some(token.text)
}

/// A query stays if the name at the start of its chain does.
fn query_subject(tokens: Tokens<'_>, query: usize) -> Option<Subject> {
    let start = tokens.chain_start(query);
    let word = tokens.text(start, 0);
    let narrows_builder = start + 2 == query && plain_name(tokens.text(query, 0)).contains("where");
    let own_uses = if tokens.assigned_variable(start) == Some(word) {
        2
    } else {
        usize::from(narrows_builder && tokens.starts_line(start) && !word.starts_with(char::is_uppercase))
    };
    Some(Subject { word: word.to_owned(), own_uses })
}

/// Returns the owners' columns that a piece of SQL compares with a value. Keeps the latest table's name in `table`.
fn sql_conditions<'t>(sql: &'t str, table: &mut Option<&'t str>) -> Vec<(usize, &'t str)> {
    let mut conditions = Vec::new();
    let mut keyword = String::new();
    for (offset, word) in located_words(sql) {
        let after = sql[offset + word.len()..].trim_start_matches(['"', '`', ' ']);
        // The `e` of `e.user_id` only names the table.
        if after.starts_with('.') {
            continue;
        }
        if keyword == "from" || keyword == "update" {
            *table = Some(word);
        }
        let is_condition = ["where", "and"].contains(&keyword.as_str()) && owner_of(word).is_some();
        if is_condition && after.strip_prefix('=').is_some_and(|value| !is_column(value)) {
            conditions.push((offset, word));
        }
        keyword = word.to_ascii_lowercase();
    }
    conditions
}

/// Whether SQL starts with a column such as `f.user_id`, so that comparing with it only joins two tables.
fn is_column(sql: &str) -> bool {
    sql.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('.')
}

/// Finds a method such as Spring Data's `findByIdAndOwnerId`.
fn is_finder_by_owner(tokens: Tokens<'_>, index: usize) -> bool {
    if !tokens.is_member(index) || tokens.text(index, 1) != "(" {
        return false;
    }
    let name = tokens.text(index, 0).replace("_by_", "By").replace("_and_", "And");
    name.split_once("By").is_some_and(|(_, columns)| columns.split("And").any(|column| owner_of(column).is_some()))
}

/// For `current_user.orders.find` or `request.user.orders.get`, returns the last name.
fn query_through_caller<'t>(tokens: Tokens<'t>, index: usize) -> Option<&'t str> {
    if tokens.text(index, 1) != "." || tokens.text(index, 3) != "." {
        return None;
    }
    let name = plain_name(tokens.text(index, 0));
    let is_current = name.strip_prefix("current").is_some_and(|owner| OWNERS.contains(&owner))
        || (name == "user" && tokens.text(index, -2) == "request");
    let method = tokens.text(index, 4);
    (is_current && QUERIES.has(&plain_name(method))).then_some(method)
}

/// For the operator in `order.owner_id != current_user.id`, returns the record's column.
fn compared_with_caller<'t>(tokens: Tokens<'t>, operator: usize) -> Option<&'t str> {
    if !COMPARISONS.contains(&tokens.text(operator, 0)) {
        return None;
    }
    let side = |direction: isize| -> Vec<usize> {
        let indexes = (1..=MAX_SIDE_TOKENS as isize).map_while(|step| operator.checked_add_signed(step * direction));
        let is_operand = |at: &usize| {
            let is_name = tokens.all.get(*at).is_some_and(|token| token.is_name());
            let text = tokens.text(*at, 0);
            !["if", "unless", "and", "or", "return"].contains(&text)
                && (is_name || [".", "->", "?.", "$", "(", ")"].contains(&text))
        };
        indexes.take_while(is_operand).collect()
    };
    let column = |side: &[usize]| {
        let mut members = side.iter().filter(|at| tokens.is_member(**at)).map(|at| tokens.text(*at, 0));
        members.find(|member| owner_of(member.strip_prefix("get").unwrap_or(member)).is_some())
    };
    let names_caller = |side: &[usize]| side.iter().any(|at| is_caller(tokens.text(*at, 0)));
    let (left, right) = (side(-1), side(1));
    if names_caller(&right)
        && let Some(found) = column(&left)
    {
        return Some(found);
    }
    if names_caller(&left) { column(&right) } else { None }
}
