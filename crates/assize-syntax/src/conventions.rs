//! How a language looks up names. These facts decide which files may call or define a name.

use crate::variable_types::{self, TypeName};

/// What a file can use from the other files in its folder without importing them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FolderScope {
    /// Nothing, as in Python.
    Nothing,
    /// Methods, as in Rust. The methods of a type may be in any file of its crate, and are most often in its folder.
    Methods,
    /// Every name, as in Java. An import may also bring in the names of another folder.
    Everything,
    /// Every name, as in Go. A name from another folder must be written with its package, as in `pay.Charge`.
    Package,
}

/// Where a definition can be used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    Anywhere,
    Folder,
    File,
}

/// How one language looks up names.
#[derive(Clone, Copy)]
pub struct Conventions {
    pub folder_scope: FolderScope,
    /// Whether imports name a file's folder instead of the file, as in Go.
    pub folder_is_module: bool,
    /// Whether a method can call another method of its type without `this.` or `self.`.
    pub has_implicit_this: bool,
    /// Whether a function can be called without parentheses, as in Ruby.
    pub has_optional_parentheses: bool,
    /// Whether a caller may leave out any argument, as in JavaScript.
    pub has_optional_arguments: bool,
    /// Tells where a definition can be used. `modifiers` is the text of its signature before the name.
    pub visibility: fn(path: &str, name: &str, modifiers: &str) -> Visibility,
    /// Reads a variable's type from the text on each side of its name. Returns `None` if the line is not a declaration.
    pub declared_type: for<'t> fn(before: &'t str, after: &'t str) -> Option<TypeName<'t>>,
}

impl Conventions {
    /// The conventions of Java and similar languages. They are also assumed for an unknown language.
    pub(crate) const DEFAULT: Self = Self {
        folder_scope: FolderScope::Everything,
        folder_is_module: false,
        has_implicit_this: true,
        has_optional_parentheses: false,
        has_optional_arguments: false,
        visibility: |_, _, _| Visibility::Anywhere,
        declared_type: variable_types::declared_type,
    };

    /// Whether the files of one folder can use all of each other's names without an import.
    pub fn shares_names_in_folder(&self) -> bool {
        matches!(self.folder_scope, FolderScope::Everything | FolderScope::Package)
    }
}
