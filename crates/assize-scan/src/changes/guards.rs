//! Finds the guards in a script. A guard is a check of who is calling, such as `@login_required` or `requireAuth`.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use assize_core::text::Lines;
use assize_syntax::Content;
use ast_grep_language::SupportLang;

use super::units::{Token, Unit, UnitKind, compact};
use crate::code::{Code, words};
use crate::names::Names;

/// The names of guards, in lower case and without underscores.
static GUARDS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*{login,auth,authentication,admin,staff,member,superuser,permission,permissions,role,roles,jwt,token}required{,mixin} \
        {admin,admins,authed,staff}only \
        {require,requires,ensure,check,verify,needs,mustbe}{auth*,login,loggedin,admin*,role*,permission*,scope*,owner*,jwt,token,user} \
        {has,hasany}{role*,authority,perm,permission*} is{authenticated*,authorized,admin,adminuser,superuser,staff,loggedin} \
        authenticate{,d,user,token,jwt} authorize{,d} {pre,post}authorize secured rolesallowed userpassestest \
        *auth{,n,z}{middleware,guard} {admin,roles,jwt}{middleware,guard} getcurrent{,active}{,super}user currentuser denyall",
    )
});
/// The names that exempt code from the guard of a class or of a whole application.
pub(super) const EXEMPTIONS: [&str; 5] =
    ["AllowAnonymous", "AllowAny", "PermitAll", "login_not_required", "skip_authorization"];
/// Every name in [`GUARDS`] contains one of these. Testing them first is faster than matching the patterns.
const STEMS: [&str; 16] = [
    "auth", "login", "logged", "admin", "staff", "user", "perm", "role", "jwt", "token", "scope", "owner", "secured",
    "member", "denyall", "guard",
];

/// A function, a class, a route or the top level of a file, with the guards that it uses, if any.
pub(super) struct GuardedUnit {
    /// Identifies the unit in both versions of the file.
    pub key: String,
    pub name: String,
    /// The index of the enclosing unit.
    pub parent: Option<usize>,
    pub line: u32,
    /// The name of each guard, with the line of its first use.
    pub guards: BTreeMap<String, u32>,
    /// All of the unit's tokens outside strings.
    pub tokens: HashSet<String>,
}

fn is_guard(word: &str) -> bool {
    let word = word.to_ascii_lowercase().replace(['_', '!', '?', ':'], "");
    STEMS.iter().any(|stem| word.contains(stem)) && GUARDS.has(&word)
}

/// A quick test on the text, so that most files need not be parsed.
pub(super) fn may_contain_guards(code: &Code<'_>) -> bool {
    let is_program = code.unwrapped.script.file_type.content() == Content::Code;
    let has_grammar = code.grammar().is_some() || code.language == SupportLang::Kotlin;
    if !is_program || !has_grammar {
        return false;
    }
    let distinct_words: HashSet<&str> = words(code.text()).collect();
    let has_guard =
        distinct_words.into_iter().any(|word| word == "auth" || EXEMPTIONS.contains(&word) || is_guard(word));
    has_guard && !code.target().is_test()
}

/// Returns every unit of a script with its guards, in the same order.
pub(super) fn find(code: &Code<'_>, units: &[Unit<'_>]) -> Vec<GuardedUnit> {
    let mut guarded_units = Vec::new();
    for unit in units {
        let tokens: Vec<&Token<'_>> = unit.head.iter().chain(&unit.body).filter(|token| !token.is_in_string).collect();
        let mut guards = BTreeMap::new();
        for (index, token) in tokens.iter().enumerate() {
            if uses_guard(&tokens, index, unit, code.target().text) {
                guards.entry(token.text.to_owned()).or_insert_with(|| code.file_line(token.offset));
            }
        }
        guarded_units.push(GuardedUnit {
            key: unit_key(unit, units),
            name: unit.name.to_owned(),
            parent: unit.parent,
            line: code.file_line(unit.offset),
            guards,
            tokens: tokens.iter().map(|token| token.text.to_owned()).collect(),
        });
    }
    guarded_units
}

/// Whether the token at `index` uses a guard, as opposed to defining or importing one.
fn uses_guard(tokens: &[&Token<'_>], index: usize, unit: &Unit<'_>, lines: &Lines) -> bool {
    const MAX_IMPORT_BYTES: usize = 400;
    let token = tokens[index];
    let neighbour = |distance: isize| {
        index.checked_add_signed(distance).and_then(|at| tokens.get(at)).map_or("", |token| token.text)
    };
    if token.text == "auth" {
        // The bare name is a guard only as middleware: an argument of a route or of `use`.
        let is_argument = ["(", ","].contains(&neighbour(-1)) && [",", ")"].contains(&neighbour(1));
        let takes_middleware = unit.kind == UnitKind::TitledCall || neighbour(-2).eq_ignore_ascii_case("use");
        if !is_argument || !takes_middleware {
            return false;
        }
    } else if !is_guard(token.text) {
        return false;
    }
    // The current user is a guard where it is injected as a dependency. Anywhere else it is only data.
    let is_injected = neighbour(-1) == ":" || ["Depends", "Security"].contains(&neighbour(-2));
    if token.text.to_ascii_lowercase().contains("current") && !is_injected {
        return false;
    }
    let is_key = neighbour(1) == ":" && neighbour(-1) != ".";
    let is_definition = token.offset == unit.offset || neighbour(1) == "=" || is_key;
    let line = lines.line(lines.line_at(token.offset));
    let is_import = line.len() < MAX_IMPORT_BYTES && line.contains("require(");
    !is_definition && !is_import
}

/// Builds a key from the enclosing unit's name, the method of a call such as `app.post(…)`, and the route or the name.
fn unit_key(unit: &Unit<'_>, units: &[Unit<'_>]) -> String {
    let outer = unit.parent.map_or("", |parent| units[parent].name);
    let method = if unit.kind == UnitKind::TitledCall {
        compact(&unit.head).rsplit('.').next().unwrap_or_default().replace(['"', '\''], "")
    } else {
        String::new()
    };
    let name = route_decorator(unit).unwrap_or_else(|| unit.name.to_owned());
    format!("{outer} {method} {name}")
}

/// Returns a handler's decorator with its path, such as `@app.post(/refunds`. It stays when the handler is renamed.
fn route_decorator(unit: &Unit<'_>) -> Option<String> {
    let path = unit.head.iter().position(|token| token.is_in_string && token.text.starts_with('/'))?;
    let start = unit.head[..path].iter().rposition(|token| token.text == "@")?;
    let end = path + unit.head[path..].iter().position(|token| token.text == ")")?;
    Some(unit.head[start..end].iter().map(|token| token.text.trim_matches(['"', '\''])).collect())
}
