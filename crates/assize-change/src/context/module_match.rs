//! Decides whether a file is the module that an import names.

use assize_syntax::{Conventions, ModulePath, ModuleRoot};

/// How a file matches an imported module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ModuleMatch {
    /// The file is the module.
    Exact,
    /// The file is inside the imported package, which may re-export the file's definitions.
    InPackage,
}

pub(super) fn match_module(module: &ModulePath, path: &str) -> Option<ModuleMatch> {
    match module.root {
        ModuleRoot::External => None,
        ModuleRoot::AboveRepository => match_by_suffix(module, path),
        ModuleRoot::Top | ModuleRoot::Anywhere | ModuleRoot::TopOrFolder(_) => match_inside_path(module, path),
    }
}

/// Matches an import path that starts outside the repository, such as `example.com/shop/pkg/http`.
fn match_by_suffix(module: &ModulePath, path: &str) -> Option<ModuleMatch> {
    // A file at the top of the repository may belong to any import path, because its folder's name is not known.
    let is_at_top = !path.contains('/');
    if !is_at_top && !may_match(module, path) {
        return None;
    }
    let file = module_of_file(path).parts;
    let shared = module.parts.iter().rev().zip(file.iter().rev()).take_while(|(a, b)| a == b).count();
    // The imported project may start in a subfolder of the repository, so two shared parts are enough. The first part
    // of the import path is a host name, so it cannot be shared.
    if shared < file.len().min(2) || shared >= module.parts.len() {
        return None;
    }
    Some(if is_at_top { ModuleMatch::InPackage } else { ModuleMatch::Exact })
}

/// Looks for the module's parts among the parts of the file's path, preferring the deepest position.
fn match_inside_path(module: &ModulePath, path: &str) -> Option<ModuleMatch> {
    if !may_match(module, path) {
        return None;
    }
    let file = module_of_file(path).parts;
    let last_start = file.len().checked_sub(module.parts.len())?;
    let start = (0..=last_start)
        .rfind(|&start| file[start..].starts_with(&module.parts) && may_start_in(module, &file[..start]))?;
    Some(if start == last_start { ModuleMatch::Exact } else { ModuleMatch::InPackage })
}

/// Rules out most paths cheaply, before they are split into parts. A `_` in a module's name may be a `-` in the path.
fn may_match(module: &ModulePath, path: &str) -> bool {
    module.parts.last().is_none_or(|name| name.split('_').all(|piece| path.contains(piece)))
}

/// Whether the module's first part may be inside `folder`.
fn may_start_in(module: &ModulePath, folder: &[String]) -> bool {
    match &module.root {
        ModuleRoot::Top => folder.is_empty(),
        ModuleRoot::TopOrFolder(own_folder) => folder.is_empty() || module.parts.len() > 1 || folder == own_folder,
        ModuleRoot::Anywhere => !module.parts.is_empty(),
        ModuleRoot::AboveRepository | ModuleRoot::External => false,
    }
}

pub(super) fn module_of_file(path: &str) -> ModulePath {
    if Conventions::of_exact_extension(path).folder_is_module {
        ModulePath::of_parent_folder(path)
    } else {
        ModulePath::of_file(path)
    }
}

#[cfg(test)]
mod tests {
    use assize_syntax::read_imports;

    use super::*;

    #[test]
    fn an_import_matches_its_own_file_and_not_another_of_the_same_name() {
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
            let import = &read_imports(path, text)[local];
            assert_eq!(import.name.as_deref().unwrap_or_default(), name, "{text}");
            assert_eq!(
                [right, wrong].map(|path| match_module(&import.module, path)),
                [Some(ModuleMatch::Exact), None],
                "{text}"
            );
        }
    }

    #[test]
    fn a_package_holds_its_files_and_the_standard_library_none() {
        assert_eq!(
            match_module(&read_imports("a.py", "from shop import pay")["pay"].module, "shop/money/card.py"),
            Some(ModuleMatch::InPackage)
        );
        assert_eq!(match_module(&read_imports("a.go", "import \"net/http\"")["http"].module, "http/client.go"), None);
        assert_eq!(match_module(&read_imports("src/a.rs", "use std::fs::read;")["read"].module, "src/fs.rs"), None);
    }
}
