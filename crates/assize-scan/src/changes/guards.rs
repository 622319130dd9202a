//! Finds the guards in a script. A guard is a check of who is calling, such as `@login_required` or `requireAuth`.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use assize_core::text::Lines;
use assize_syntax::Content;
use ast_grep_language::SupportLang;

use super::unit_pairs::unit_key;
use super::units::{Token, Unit, UnitKind, plain_name};
use crate::code::{Code, words};
use crate::names::Names;

/// The names of guards, in lower case and without underscores.
static GUARDS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*{login,auth,authentication,admin,staff,member,superuser,permission,permissions,role,roles,jwt,token}required{,mixin,middleware} \
        {admin,admins,authed,staff}only \
        {require,requires,ensure,check,verify,needs,mustbe}{auth*,login,loggedin,admin*,role*,permission*,scope*,owner*,jwt,token,user} \
        {has,hasany}{role*,authority,perm,permission*} is{authenticated*,authorized,admin,adminuser,superuser,staff,loggedin} \
        authenticate{,d,user,token,jwt} authorize{,d} {pre,post}authorize secured rolesallowed userpassestest \
        *auth{,n,z}{middleware,guard} {admin,roles,jwt}{middleware,guard} getcurrent{,active}{,super}user currentuser denyall",
    )
});
/// The calls and arguments that put a guard before many routes.
static MOUNTS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "use group mount layer routelayer addhook addmiddleware includerouter apirouter useglobalguards before{,app}request",
    )
});
/// The names of the functions, decorators and classes that run before many routes.
static HOOKS: LazyLock<Names> = LazyLock::new(|| {
    Names::new("before{,app}request *middleware *interceptor *filterchain dofilter* prehandle processview addhook")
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
    pub kind: UnitKind,
    /// The index of the enclosing unit, among the units of all the file's scripts.
    pub parent: Option<usize>,
    pub line: u32,
    /// The application, router or blueprint on which a route is defined.
    pub router: Option<String>,
    /// The uses of each guard, by the guard's name.
    pub guards: BTreeMap<String, Vec<GuardUse>>,
    /// All of the unit's tokens outside strings.
    pub tokens: HashSet<String>,
}

pub(super) struct GuardUse {
    pub line: u32,
    /// Whether the guard runs before other units, as in middleware or on a router.
    pub is_shared: bool,
    /// The router, if the guard is known to cover all of its routes.
    pub covered_router: Option<String>,
}

pub(super) fn is_guard(word: &str) -> bool {
    let word = plain_name(word);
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

/// Appends every unit of a script, with its guards, to the units of the file's earlier scripts.
pub(super) fn collect(code: &Code<'_>, units: &[Unit<'_>], guarded_units: &mut Vec<GuardedUnit>) {
    let first_index = guarded_units.len();
    for unit in units {
        let all_tokens: Vec<&Token<'_>> = unit.head.iter().chain(&unit.body).collect();
        let tokens: Vec<&Token<'_>> = all_tokens.iter().copied().filter(|token| !token.is_in_string).collect();
        let is_hook = is_hook(unit, units);
        let mut guards: BTreeMap<String, Vec<GuardUse>> = BTreeMap::new();
        let in_code = (0..tokens.len()).filter(|index| uses_guard(&tokens, *index, unit, code.target().text));
        let in_code = in_code.map(|index| (tokens[index].text, tokens[index].offset));
        let in_strings = (0..all_tokens.len()).filter_map(|index| guard_in_string(&all_tokens, index));
        for (name, offset) in in_code.chain(in_strings) {
            let before = line_before(code.text(), offset);
            let is_mounted = words(before).any(|word| MOUNTS.has(&plain_name(word)));
            guards.entry(name.to_owned()).or_default().push(GuardUse {
                line: code.file_line(offset),
                is_shared: unit.parent.is_none() || is_hook || is_mounted,
                covered_router: if is_hook { router(unit) } else { covered_router(before) },
            });
        }
        guarded_units.push(GuardedUnit {
            key: unit_key(unit, units),
            name: unit.name.to_owned(),
            kind: unit.kind,
            parent: unit.parent.map(|parent| first_index + parent),
            line: code.file_line(unit.offset),
            router: router(unit),
            guards,
            tokens: tokens.iter().map(|token| token.text.to_owned()).collect(),
        });
    }
}

/// Whether a unit runs before the handlers of requests, by its name, its decorators or the name of its class.
pub(super) fn is_hook(unit: &Unit<'_>, units: &[Unit<'_>]) -> bool {
    let class = unit.parent.map(|parent| &units[parent]).filter(|parent| parent.kind == UnitKind::Class);
    let mut names = unit.head.iter().map(|token| token.text).chain([unit.name]).chain(class.map(|class| class.name));
    names.any(|name| !is_guard(name) && HOOKS.has(&plain_name(name))) || plain_name(unit.name).ends_with("middleware")
}

/// Returns the `bp` of `@bp.get(…)` or of `bp.get(…)`.
fn router(unit: &Unit<'_>) -> Option<String> {
    let head: Vec<&str> = unit.head.iter().map(|token| token.text).collect();
    match head.as_slice() {
        ["@", router, ".", ..] | [router, ".", ..] => Some((*router).to_owned()),
        _ => None,
    }
}

/// Returns the router that a line starts with, given the line up to a guard, as in `router.use(` or `r = APIRouter(`.
fn covered_router(before: &str) -> Option<String> {
    let mut names = words(before).filter(|word| !["const", "let", "var"].contains(word));
    let (router, call) = (names.next()?, names.next()?);
    let has_path = before.contains(['"', '\'', '`']);
    let covers_all = call == "APIRouter" || (call.eq_ignore_ascii_case("use") && !has_path);
    covers_all.then(|| router.to_owned())
}

/// Returns the text between the start of a line and `offset`, or the end of it if it is long.
fn line_before(text: &str, offset: usize) -> &str {
    const MAX_BYTES: usize = 200;
    let before = &text[text.floor_char_boundary(offset.saturating_sub(MAX_BYTES))..offset];
    before.rsplit('\n').next().unwrap_or_default()
}

/// Finds a guard that is named in a string: a class in Django's settings, or Laravel's `middleware('auth')`.
fn guard_in_string<'c>(tokens: &[&Token<'c>], index: usize) -> Option<(&'c str, usize)> {
    let token = tokens[index];
    if !token.is_in_string || token.text.contains(' ') {
        return None;
    }
    if let Some((_, class)) = token.text.rsplit_once('.') {
        return (class.starts_with(char::is_uppercase) && is_guard(class)).then_some((class, token.offset));
    }
    let is_middleware = tokens[index.saturating_sub(4)..index].iter().any(|earlier| earlier.text == "middleware");
    (is_middleware && token.text.split(':').next() == Some("auth")).then_some(("auth", token.offset))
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
    let is_type = neighbour(-1) == ":" && token.text.starts_with(char::is_uppercase);
    let is_injected = is_type || ["Depends", "Security"].contains(&neighbour(-2));
    if token.text.to_ascii_lowercase().contains("current") && !is_injected {
        return false;
    }
    let is_key = neighbour(1) == ":" && neighbour(-1) != ".";
    let is_definition = token.offset == unit.offset || neighbour(1) == "=" || is_key;
    let line = lines.line(lines.line_at(token.offset));
    let is_import = line.len() < MAX_IMPORT_BYTES && line.contains("require(");
    !is_definition && !is_import
}
