//! Resolves a name in the code to its definition, using the file's imports, its folder or the type of the receiver.

use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{
    Conventions, Definition, DefinitionKind, FolderScope, Import, ModulePath, TypeName, file_name, folder, identifiers,
    is_source_folder, is_test_path, is_word_char,
};

use super::heuristics::{is_common, is_distinctive, qualifier, searchable_part, text_before_use};
use super::loader::{Loader, Mentions};
use super::module_match::{ModuleMatch, match_module};
use super::paths::{are_related_languages, folder_distance, module_name};
use super::receivers;
use super::source::{Excerpt, ParsedFile};

const MAX_OVERLOADS: usize = 3;
const MAX_BASE_TYPES: usize = 3;
/// The words by which a method refers to its own object or type.
const SELF_WORDS: [&str; 4] = ["self", "Self", "this", "cls"];

/// The files in which to look for a definition.
#[derive(Clone, PartialEq)]
enum Scope {
    /// The file that contains the reference.
    SameFile,
    Module(ModulePath),
    /// The files that need no import, or whose name appears in an import.
    Nearby,
    Anywhere,
}

/// The kind of definition to look for.
#[derive(Clone, PartialEq)]
enum Target {
    Any,
    /// Anything except a method.
    NonMethod,
    /// Anything except a method, in a file or a folder with this name.
    NonMethodIn(String),
    /// A method of any type.
    Method,
    /// A method of the type with this name.
    MethodOf(String),
}

/// A name that some code uses, with the lookups that may find its definition.
pub(super) struct Reference {
    /// The file that uses the name.
    source: Arc<ParsedFile>,
    /// The name as its definition spells it. For `import { a as b }`, a use of `b` has the name `a`.
    pub name: String,
    /// The lookups to try, most likely first.
    lookups: Vec<(Scope, Target)>,
}

impl Reference {
    /// Reads the use of `name` on a line. Returns `None` if there is no sound way to look the name up.
    pub fn on_line(source: &Arc<ParsedFile>, line: u32, name: &str) -> Option<Self> {
        let before = text_before_use(searchable_part(source.lines.line(line)), name)?;
        let mut reference = Self { source: Arc::clone(source), name: name.to_owned(), lookups: Vec::new() };
        match qualifier(before) {
            None => reference.add_unqualified_lookups(source, line),
            Some(receiver) => {
                // In `self.cart.add()`, the receiver `cart` is itself qualified, so it is a field.
                let before_receiver = before.trim_end_matches(|c| !is_word_char(c)).strip_suffix(receiver);
                let is_field = before_receiver.and_then(qualifier).is_some();
                reference.add_qualified_lookups(source, receiver, is_field, line);
            }
        }
        if reference.lookups.is_empty() { None } else { Some(reference) }
    }

    /// Looks up a name that `source` does not use. Only a distinctive name is accepted, because any other name would
    /// match unrelated definitions.
    pub fn by_name_only(source: &Arc<ParsedFile>, name: &str) -> Option<Self> {
        if !is_distinctive(name) {
            return None;
        }
        Some(Self { source: Arc::clone(source), name: name.to_owned(), lookups: vec![(Scope::Anywhere, Target::Any)] })
    }

    /// Adds the lookups for `name(..)`.
    fn add_unqualified_lookups(&mut self, source: &ParsedFile, line: u32) {
        let conventions = Conventions::of_path(&source.path);
        if conventions.has_implicit_this {
            self.add_own_method_lookups(source, line);
        }
        self.lookups.push((Scope::SameFile, Target::NonMethod));
        if let Some(Import { module, name }) = source.import(&self.name) {
            if let Some(original_name) = name {
                self.name = original_name.clone();
            }
            self.lookups.push((Scope::Module(module.clone()), Target::NonMethod));
            self.lookups.push((Scope::Module(module.clone()), Target::Any));
            return;
        }
        if is_common(&self.name) {
            return;
        }
        if conventions.shares_names_in_folder() || source.imports_word(&self.name) || source.imports_word("*") {
            self.lookups.push((Scope::Nearby, Target::NonMethod));
        }
    }

    /// Adds the lookups for `receiver.name(..)`. `receiver` is empty if it is an expression, as in `load().name()`.
    fn add_qualified_lookups(&mut self, source: &ParsedFile, receiver: &str, is_field: bool, line: u32) {
        if SELF_WORDS.contains(&receiver) {
            self.add_own_method_lookups(source, line);
        } else if !receiver.is_empty()
            && let Some(receiver_type) = receivers::type_of(source, receiver, line, is_field)
        {
            self.add_method_lookups(source, &receiver_type);
        } else if is_type_name(source, receiver) {
            self.add_method_lookups(source, &TypeName { package: None, name: receiver });
        } else if let Some(import) = source.import(receiver) {
            // The receiver is either a module, or an object that the imported module created.
            self.lookups.push((Scope::Module(as_module(import)), Target::NonMethod));
            if !is_common(&self.name) {
                self.lookups.push((Scope::Module(import.module.clone()), Target::Any));
            }
        } else if !is_common(&self.name) {
            if !receiver.is_empty() {
                self.lookups.push((Scope::Nearby, Target::NonMethodIn(receiver.to_owned())));
            }
            if is_distinctive(&self.name) {
                self.lookups.push((Scope::SameFile, Target::Method));
                self.lookups.push((Scope::Nearby, Target::Method));
            }
        }
    }

    /// Adds lookups among the methods of the type around `line`, and then of the base types that its signature names.
    fn add_own_method_lookups(&mut self, source: &ParsedFile, line: u32) {
        let Some(own_type) = source.type_at(line) else { return };
        self.add_method_lookups(source, &TypeName { package: None, name: &own_type.name });
        let is_base_type = |word: &&str| word.starts_with(char::is_uppercase) && *word != own_type.name;
        for name in identifiers(&own_type.signature).filter(is_base_type).take(MAX_BASE_TYPES) {
            self.add_method_lookups(source, &TypeName { package: None, name });
        }
    }

    fn add_method_lookups(&mut self, source: &ParsedFile, owner: &TypeName<'_>) {
        let method_of = |name: &str| Target::MethodOf(name.to_owned());
        match source.import(owner.package.unwrap_or(owner.name)) {
            Some(package) if owner.package.is_some() => {
                self.lookups.push((Scope::Module(as_module(package)), method_of(owner.name)));
            }
            Some(Import { module, name }) => {
                let original_name = name.as_deref().unwrap_or(owner.name);
                self.lookups.push((Scope::Module(module.clone()), method_of(original_name)));
            }
            None => {
                self.lookups.push((Scope::SameFile, method_of(owner.name)));
                self.lookups.push((Scope::Nearby, method_of(owner.name)));
            }
        }
    }

    /// Whether other files must be searched. That is not needed if the reference's own file gives the answer first.
    pub fn needs_search(&self) -> bool {
        for (scope, target) in &self.lookups {
            if *scope != Scope::SameFile {
                return true;
            }
            if !self.matching_definitions(&self.source, target).is_empty() {
                return false;
            }
        }
        false
    }

    /// Whether both references resolve in the same way.
    pub fn has_same_target(&self, other: &Self) -> bool {
        self.name == other.name && self.lookups == other.lookups
    }

    pub fn may_be_defined_in(&self, path: &str) -> bool {
        self.lookups.iter().any(|(scope, _)| self.match_scope(scope, path).is_some())
    }

    /// Tells whether another file, at `path`, is in a scope.
    fn match_scope(&self, scope: &Scope, path: &str) -> Option<ModuleMatch> {
        let found = match scope {
            Scope::SameFile => None,
            Scope::Module(module) => match_module(module, path),
            Scope::Nearby => is_nearby(&self.source, path).then_some(ModuleMatch::Exact),
            Scope::Anywhere => Some(ModuleMatch::Exact),
        }?;
        let own_path = &self.source.path;
        if path == own_path || !are_related_languages(own_path, path) {
            return None;
        }
        // Only tests call code in test files.
        if is_test_path(path) && !is_test_path(own_path) {
            return None;
        }
        Some(found)
    }

    fn matching_definitions<'s>(&self, source: &'s ParsedFile, target: &Target) -> Vec<&'s Definition> {
        source.definitions_of(&self.name).filter(|definition| target.matches(source, definition)).collect()
    }

    /// Returns the definition, or a few overloads of it.
    ///
    /// Returns nothing if the name is ambiguous, because showing the wrong definition is worse than showing none.
    pub fn find_definitions(&self, mentions: &Mentions<'_>, loader: &mut Loader<'_>) -> Result<Vec<Excerpt>, GitError> {
        for (scope, target) in &self.lookups {
            for closeness in [ModuleMatch::Exact, ModuleMatch::InPackage] {
                let mut files = loader.files_defining(&self.name, &self.candidate_paths(mentions, scope, closeness))?;
                if *scope == Scope::SameFile {
                    files.push(Arc::clone(&self.source));
                }
                files.retain(|file| !self.matching_definitions(file, target).is_empty());
                // A header or a file of stubs gives way to the body. Of an unknown type's method, any body is a guess.
                let has_body = |file: &Arc<ParsedFile>| {
                    self.matching_definitions(file, target).iter().any(|definition| !file.is_stub(definition))
                };
                if *target != Target::Method && files.iter().any(has_body) {
                    files.retain(has_body);
                }
                match files.as_slice() {
                    [] => {}
                    [only] => return Ok(self.overloads(only, target)),
                    _ => return Ok(Vec::new()),
                }
            }
        }
        Ok(Vec::new())
    }

    /// Returns the files in a scope that mention the name. A file named after it comes first, and then the nearest.
    fn candidate_paths<'m>(&self, mentions: &'m Mentions<'_>, scope: &Scope, closeness: ModuleMatch) -> Vec<&'m str> {
        let mut paths: Vec<&str> =
            mentions.files_with(&self.name).filter(|path| self.match_scope(scope, path) == Some(closeness)).collect();
        paths.sort_by_cached_key(|path| (module_name(path) != self.name, folder_distance(&self.source.path, path)));
        paths
    }

    /// Returns excerpts of the matching definitions in one file, or nothing if they belong to different types.
    fn overloads(&self, file: &Arc<ParsedFile>, target: &Target) -> Vec<Excerpt> {
        let mut definitions = self.matching_definitions(file, target);
        if definitions.windows(2).any(|pair| file.owner(pair[0]) != file.owner(pair[1])) {
            return Vec::new();
        }
        if definitions.iter().any(|definition| !file.is_stub(definition)) {
            definitions.retain(|definition| !file.is_stub(definition));
        }
        definitions.into_iter().take(MAX_OVERLOADS).map(|definition| file.definition_excerpt(definition)).collect()
    }
}

impl Target {
    fn matches(&self, source: &ParsedFile, definition: &Definition) -> bool {
        let is_method = definition.kind == DefinitionKind::Method;
        match self {
            Self::Any => true,
            Self::NonMethod => !is_method,
            Self::NonMethodIn(name) => {
                !is_method && (module_name(&source.path) == name || file_name(folder(&source.path)) == name)
            }
            Self::Method => is_method,
            Self::MethodOf(owner) => is_method && source.owner(definition) == Some(owner.as_str()),
        }
    }
}

/// A capitalised word is taken for a type, unless the file imports a whole module under that name.
fn is_type_name(source: &ParsedFile, word: &str) -> bool {
    word.starts_with(char::is_uppercase) && source.import(word).is_none_or(|import| import.name.is_some())
}

/// Treats the imported thing as a module. `from shop import pay` gives the module `shop.pay`.
fn as_module(import: &Import) -> ModulePath {
    match &import.name {
        Some(name) => import.module.child(name),
        None => import.module.clone(),
    }
}

/// Whether `source` needs no import for the file at `path`, or has an import that names that file or its folder.
fn is_nearby(source: &ParsedFile, path: &str) -> bool {
    let is_in_same_folder = folder(path) == folder(&source.path);
    match Conventions::of_path(&source.path).folder_scope {
        FolderScope::Package => is_in_same_folder,
        FolderScope::Everything | FolderScope::Methods => is_in_same_folder || is_named_in_imports(source, path),
        FolderScope::Nothing => is_named_in_imports(source, path),
    }
}

fn is_named_in_imports(source: &ParsedFile, path: &str) -> bool {
    let folder_name = file_name(folder(path));
    source.imports_word(module_name(path)) || (!is_source_folder(folder_name) && source.imports_word(folder_name))
}
