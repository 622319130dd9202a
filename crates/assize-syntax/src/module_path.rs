//! The module that an import statement names, in a form that is the same for every language.

use std::collections::HashMap;

use crate::paths::{folder, stem};
use crate::words::identifiers;

/// Where in the repository the first part of a module's path may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleRoot {
    /// At the top of the repository. A relative import is resolved to a path from the top.
    Top,
    /// In any folder.
    Anywhere,
    /// In any folder if the path has several parts. A single name such as `json` may be a library, so it only matches
    /// at the top of the repository or in the given folder.
    TopOrFolder(Vec<String>),
    /// Above the repository, as in Go, where an import path starts with a host name.
    AboveRepository,
    /// Not in the repository, such as the standard library.
    External,
}

/// The normalised path of a module. For example, the file `src/shop/pay-api/index.ts` is `shop`, `pay_api`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModulePath {
    pub parts: Vec<String>,
    pub root: ModuleRoot,
}

/// What an imported name refers to.
#[derive(Clone, Debug)]
pub struct Import {
    pub module: ModulePath,
    /// The name inside the module. It is `None` for the module itself, and for the module's default export.
    pub name: Option<String>,
}

/// A file's imports, keyed by the name that the file uses for each.
pub type Imports = HashMap<String, Import>;

/// Whether a folder holds code but is left out of import paths.
pub fn is_source_folder(name: &str) -> bool {
    matches!(name, "src" | "lib")
}

/// Whether a file with this stem is imported by the name of its folder, as `pay/index.ts` is imported as `pay`.
pub fn is_folder_module(stem: &str) -> bool {
    matches!(stem, "__init__" | "index" | "lib" | "mod")
}

impl ModulePath {
    pub fn new<'p>(root: ModuleRoot, raw_parts: impl IntoIterator<Item = &'p str>) -> Self {
        let mut parts = Vec::new();
        for part in raw_parts {
            match part {
                "" | "." => {}
                ".." => {
                    parts.pop();
                }
                _ => parts.push(part.replace('-', "_")),
            }
        }
        parts.retain(|part| !is_source_folder(part));
        parts.pop_if(|last| is_folder_module(last));
        Self { parts, root }
    }

    /// Returns the module that the file at `path` defines.
    pub fn of_file(path: &str) -> Self {
        Self::new(ModuleRoot::Top, folder(path).split('/').chain([stem(path)]))
    }

    /// Returns the module of the folder that contains the file at `path`.
    pub fn of_parent_folder(path: &str) -> Self {
        Self::new(ModuleRoot::Top, folder(path).split('/'))
    }

    /// Returns a module that matches no file of the repository.
    pub(crate) fn external() -> Self {
        Self { parts: Vec::new(), root: ModuleRoot::External }
    }

    pub fn child(&self, name: &str) -> Self {
        Self::new(self.root.clone(), self.parts.iter().map(String::as_str).chain([name]))
    }
}

/// Adds an import for each item of a list such as `a, b as c` or `a, b: c`.
pub(crate) fn add_import_list(list: &str, module: &ModulePath, imports: &mut Imports) {
    for item in list.split(',') {
        let mut names = identifiers(item).filter(|word| !matches!(*word, "as" | "type"));
        let Some(name) = names.next() else { continue };
        let local_name = names.next().unwrap_or(name);
        let name = (name != "default").then(|| name.to_owned());
        imports.insert(local_name.to_owned(), Import { module: module.clone(), name });
    }
}

/// Reads an import of one class or member by its full name, such as `import a.b.C;` or `use A\B\C as D;`.
pub(crate) fn read_class_import(_path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    if statement.contains(['*', '{']) {
        return None;
    }
    let mut parts: Vec<&str> =
        identifiers(statement).skip(1).filter(|word| !matches!(*word, "static" | "function")).collect();
    let local_name = *parts.last()?;
    if let Some(alias_start) = parts.iter().position(|word| *word == "as") {
        parts.truncate(alias_start);
    }
    let name = *parts.last()?;
    let is_class_name = |part: &&str| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase);
    let class = parts.iter().rposition(is_class_name)?;
    // A class is in the file that has its name. The first part of a namespace is dropped, as it is often not a folder.
    let module = ModulePath::new(ModuleRoot::Anywhere, parts[class.min(1)..=class].iter().copied());
    imports.insert(local_name.to_owned(), Import { module, name: Some(name.to_owned()) });
    Some(())
}
