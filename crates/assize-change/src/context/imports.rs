//! What each name that a file imports stands for.

use std::collections::HashMap;

use assize_syntax::{Language, extension};

use super::module::{Module, Root};
use super::reading::{import_statements, words};
use super::source::folder;

const SCRIPT_ENDINGS: [&str; 9] = [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte", ".astro"];
const SCRIPT_KEYWORDS: [&str; 8] = ["import", "from", "type", "as", "const", "let", "var", "require"];
/// The packages of Go's standard library that have others inside them.
const GO_STANDARD: &str = "archive compress container crypto database debug encoding go hash html image io log math \
    mime net os path regexp runtime sync testing text time unicode";
/// How deep the braces of one `use` are followed.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Import {
    pub module: Module,
    /// Its name in the module; none if it is the module itself, or the module's default export.
    pub name: Option<String>,
}

/// By the name that the file uses.
pub(super) type Imports = HashMap<String, Import>;

pub(super) fn read(path: &str, text: &str) -> Imports {
    let read: fn(&str, &str, &mut Imports) -> Option<()> = match Language::of_path(path) {
        Some(Language::Python) => python,
        Some(Language::Go) => go,
        Some(Language::Rust) => rust,
        Some(Language::Java | Language::Php) => dotted,
        _ if SCRIPT_ENDINGS.iter().any(|ending| ending[1..] == extension(path)) => script,
        _ => return Imports::new(),
    };
    let mut imports = Imports::new();
    for statement in import_statements(text) {
        let code = statement.lines().filter_map(|line| line.split(" #").next()?.split(" //").next());
        let code: Vec<&str> = code.filter(|line| !line.starts_with("//") && !line.starts_with('#')).collect();
        read(path, &code.join("\n"), &mut imports);
    }
    imports
}

/// Binds each of `a, b as c`, or of `a, b: c`.
fn bind_list(list: &str, module: &Module, imports: &mut Imports) {
    for item in list.split(',') {
        let mut names = words(item).filter(|word| !matches!(*word, "as" | "type"));
        let Some(name) = names.next() else { continue };
        let local = names.next().unwrap_or(name).to_owned();
        imports.insert(
            local,
            Import { module: module.clone(), name: Some(name.to_owned()).filter(|name| name != "default") },
        );
    }
}

fn top_or_beside(path: &str) -> Root {
    Root::TopOr(Module::new(Root::Top, folder(path).split('/')).parts)
}

fn python(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    if let Some((from, list)) = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import")) {
        let name = from.trim().trim_start_matches('.');
        let module = match from.trim().len() - name.len() {
            0 => Module::new(top_or_beside(path), name.split('.')),
            dots => {
                Module::new(Root::Top, folder(path).split('/').chain([".."].repeat(dots - 1)).chain(name.split('.')))
            }
        };
        bind_list(list, &module, imports);
        return Some(());
    }
    for item in statement.strip_prefix("import ")?.split(',') {
        let module = Module::new(top_or_beside(path), item.split_whitespace().next()?.split('.'));
        imports.insert(words(item).next_back()?.to_owned(), Import { module, name: None });
    }
    Some(())
}

fn script(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    let mut pieces = statement.split(['"', '\'']);
    let (clause, from) = (pieces.next()?, pieces.next()?);
    let from = SCRIPT_ENDINGS.iter().find_map(|ending| from.strip_suffix(ending)).unwrap_or(from);
    let module = match from.strip_prefix(['@', '~', '#', '$']) {
        Some(aliased) => Module::new(Root::Anywhere, aliased.split('/')),
        None if from.starts_with('.') => Module::new(Root::Top, folder(path).split('/').chain(from.split('/'))),
        None => Module::new(Root::TopOr(Vec::new()), from.split('/')),
    };
    let (outside, inside) = clause.split_once('{').unwrap_or((clause, ""));
    bind_list(inside.split('}').next()?, &module, imports);
    for local in words(outside).filter(|word| !SCRIPT_KEYWORDS.contains(word)) {
        imports.insert(local.to_owned(), Import { module: module.clone(), name: None });
    }
    Some(())
}

fn go(_: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    for (alias, rest) in statement.lines().filter_map(|line| line.trim_start_matches("import ").split_once('"')) {
        let from = rest.split('"').next()?;
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let local = words(alias).next().or_else(|| from.rsplit('/').find(|part| !is_version(part)))?;
        let is_standard =
            from.split_once('/').is_none_or(|(first, _)| GO_STANDARD.split(' ').any(|known| known == first));
        let module = if is_standard { Module::outside() } else { Module::new(Root::Above, from.split('/')) };
        imports.insert(local.to_owned(), Import { module, name: None });
    }
    Some(())
}

/// Java's `import a.b.C;` and PHP's `use A\B\C as D;`.
fn dotted(_: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    let mut parts: Vec<&str> =
        words(statement).skip(1).filter(|word| !matches!(*word, "static" | "function")).collect();
    let local = *parts.last().filter(|_| !statement.contains(['*', '{']))?;
    parts.truncate(parts.iter().position(|word| *word == "as").unwrap_or(parts.len()));
    let name = (*parts.last()?).to_owned();
    // A class is in the file of its name, and the first parts of a namespace are often no folders.
    let class =
        parts.iter().rposition(|part| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase))?;
    let module = Module::new(Root::Anywhere, parts[class.min(1)..=class].iter().copied());
    imports.insert(local.to_owned(), Import { module, name: Some(name) });
    Some(())
}

fn rust(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    let mut leaves = Vec::new();
    flatten("", statement.split_once("use ")?.1.split(';').next()?, 0, &mut leaves);
    for leaf in leaves.iter().filter(|leaf| !leaf.ends_with('*')) {
        let (full, alias) = leaf.split_once(" as ").unwrap_or((leaf, ""));
        let mut parts: Vec<&str> = words(full).collect();
        parts.pop_if(|last| *last == "self");
        let name = parts.pop()?;
        let local = words(alias).next().unwrap_or(name).to_owned();
        imports.insert(local, Import { module: rust_module(path, &parts), name: Some(name.to_owned()) });
    }
    Some(())
}

/// The module that a Rust path names in the file at `path`.
fn rust_module(path: &str, parts: &[&str]) -> Module {
    let own = Module::of_file(path).parts;
    let upwards = parts.iter().map(|part| if *part == "super" { ".." } else { part }).filter(|part| *part != "self");
    match parts {
        ["crate", rest @ ..] => {
            let root = path.rsplit_once("src/").map_or(folder(path), |(root, _)| root);
            Module::new(Root::Top, root.split('/').chain(rest.iter().copied()))
        }
        ["self" | "super", ..] => Module::new(Root::Top, own.iter().map(String::as_str).chain(upwards)),
        ["std" | "core" | "alloc", ..] => Module::outside(),
        _ => Module::new(Root::Anywhere, upwards),
    }
}

/// Writes `a::{b, c::{d}}` out as `a::b` and `a::c::d`.
fn flatten(prefix: &str, list: &str, nesting: usize, leaves: &mut Vec<String>) {
    let mut depth = 0_usize;
    let ends_an_item = |letter| {
        depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
        letter == ',' && depth == 0
    };
    for item in list.split(ends_an_item).map(str::trim).filter(|item| !item.is_empty() && nesting < MAX_NESTING) {
        match item.strip_suffix('}').and_then(|item| item.split_once('{')) {
            Some((head, inner)) => flatten(&format!("{prefix}{head}"), inner, nesting + 1, leaves),
            None => leaves.push(format!("{prefix}{item}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::module::Tie;
    use super::*;

    #[test]
    fn a_name_leads_to_its_own_file_and_not_to_a_namesake() {
        for (path, text, local, name, right, wrong) in [
            (
                "app/a.py",
                "from .pay import (\n  x,  # note\n  charge as bill,\n)",
                "bill",
                "charge",
                "app/pay.py",
                "pay.py",
            ),
            ("t/a.py", "import shop.pay as p", "p", "", "src/shop/pay/__init__.py", "bank/pay.py"),
            ("a/b/c.py", "import json", "json", "", "json.py", "a/json.py"),
            (
                "w/a/b.ts",
                "import d, { type T, x as y } from '../pay-api.js'",
                "y",
                "x",
                "w/pay-api.ts",
                "w/a/pay-api.ts",
            ),
            ("w/a.ts", "import * as u from \"@/util/time\"", "u", "", "web/util/time/index.ts", "web/time.ts"),
            ("a.js", "const { x: y } = require('./pay')", "y", "x", "pay.js", "w/pay.js"),
            (
                "c/a.go",
                "import (\n \"net/http\"\n h \"a.test/shop/pkg/http\"\n)",
                "h",
                "",
                "pkg/http/x.go",
                "old/http/x.go",
            ),
            (
                "k/src/a/b.rs",
                "use crate::{pay::{self, card::Card as C}};",
                "C",
                "Card",
                "k/src/pay/card.rs",
                "j/src/pay/card.rs",
            ),
            ("src/a/b.rs", "use super::pay::charge;", "charge", "charge", "src/a/pay/mod.rs", "src/pay.rs"),
            (
                "A.java",
                "import static com.shop.Pay.charge;",
                "charge",
                "charge",
                "j/com/shop/Pay.java",
                "j/com/bank/Pay.java",
            ),
        ] {
            let import = &read(path, text)[local];
            assert_eq!(import.name.as_deref().unwrap_or_default(), name, "{text}");
            assert_eq!([right, wrong].map(|path| import.module.tie(path)), [Some(Tie::Is), None], "{text}");
        }
    }

    #[test]
    fn a_package_holds_its_files_and_the_standard_library_none() {
        assert_eq!(read("a.py", "from shop import pay")["pay"].module.tie("shop/money/card.py"), Some(Tie::Inside));
        assert_eq!(read("a.go", "import \"net/http\"")["http"].module.tie("http/client.go"), None);
        assert_eq!(read("src/a.rs", "use std::fs::read;")["read"].module.tie("src/fs.rs"), None);
    }
}
