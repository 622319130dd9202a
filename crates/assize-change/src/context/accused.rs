//! The function around one place of a finding, and the lines of a file that bear on it.

use std::collections::BTreeSet;
use std::sync::Arc;

use assize_core::finding::Location;
use assize_git::Edit;
use assize_syntax::{
    Conventions, Definition, DefinitionKind, file_name, folder, identifiers, is_import, occurrences, uses,
};

use super::heuristics::{assigned_field, assigned_name, is_common, is_distinctive, searchable_part};
use super::paths::module_name;
use super::source::{ParsedFile, is_function, is_symbol};
use crate::FileChange;

/// These are called by the name of their type.
const CONSTRUCTORS: [&str; 4] = ["__init__", "__construct", "constructor", "initialize"];

/// The function around one of the finding's places.
pub(super) struct Accused {
    pub source: Arc<ParsedFile>,
    /// Whether `source` is the old version of its file.
    pub is_removed: bool,
    /// The first line of the function, or `None` for the code outside functions.
    pub function: Option<u32>,
    /// The type that the function belongs to.
    owner: Option<Definition>,
    /// The names by which other code calls or uses it.
    pub own_names: BTreeSet<String>,
    /// The names that its code and the finding's text use.
    pub used_names: BTreeSet<String>,
    /// The names that its code and the finding's text both use. The finding may be that nothing declares one of them.
    pub disputed_names: BTreeSet<String>,
    /// Its code.
    text: String,
    /// The names by which its file is imported, before and after a rename.
    modules: Vec<String>,
    /// Whether the change renames or deletes its file, or changes its mode. The finding may then be about that.
    has_path_changed: bool,
    pub is_deleted: bool,
}

impl Accused {
    pub fn new(source: Arc<ParsedFile>, place: &Location, is_removed: bool, file: Option<&FileChange>) -> Self {
        let function = function_of(&source, place.line);
        let own_names = own_names(&source, place);
        let lines = lines_of(&source, function).into_iter().map(|line| searchable_part(source.lines.line(line)));
        let text = Vec::from_iter(lines).join("\n");
        let mut used_names: BTreeSet<String> = identifiers(&text).map(str::to_owned).collect();
        // Another definition of the same name matters only if it may be the removed one, moved.
        if !is_removed && function.is_some() {
            used_names.retain(|name| !own_names.contains(name));
        }
        let mut paths = vec![source.path.as_str()];
        if let Some(file) = file {
            paths.push(file.old_path());
            paths.extend(file.moved_to.as_deref());
        }
        let modules = paths.into_iter().map(|path| module_name(path).to_owned()).collect();
        let owner = source.type_at(place.line).cloned();
        let has_path_changed = file.is_some_and(FileChange::has_path_changed);
        let is_deleted = file.is_some_and(|file| file.is_deleted() && file.moved_to.is_none());
        Self {
            source,
            is_removed,
            function,
            owner,
            own_names,
            used_names,
            disputed_names: BTreeSet::new(),
            text,
            modules,
            has_path_changed,
            is_deleted,
        }
    }

    pub fn is_in(&self, source: &ParsedFile) -> bool {
        !self.is_removed && source.path == self.source.path
    }

    /// Whether the accused code spells out the name of this file, as it does that of a template.
    pub fn names_file(&self, path: &str) -> bool {
        has_file_name(&self.text, path)
    }

    /// The lines of the accused function itself, and of the functions in `source` that call it, or did before `change`.
    pub fn own_and_calling_lines(&self, source: &ParsedFile, change: Option<&FileChange>) -> Vec<u32> {
        let mut functions = BTreeSet::new();
        if self.is_in(source) {
            functions.insert(self.function);
        }
        // Importing a file runs the code that is outside its functions.
        if self.function.is_none() && self.modules.iter().any(|module| source.imports_word(module)) {
            functions.insert(None);
        }
        if self.has_path_changed {
            for module in &self.modules {
                functions.extend(source.code_lines_with(module).map(|(line, _)| function_of(source, line)));
                functions.extend(former_uses(change, module).map(|line| function_of(source, line)));
            }
        }
        for name in &self.own_names {
            let is_specific = self.function.is_some() && !is_common(name);
            if !is_specific && !can_see(source, name, &self.source.path) {
                continue;
            }
            for (line, text) in source.code_lines_with(name) {
                let is_definition = source.definitions_of(name).any(|definition| definition.name_line == line);
                if !is_definition && !is_import(text.trim_start()) {
                    functions.insert(function_of(source, line));
                }
            }
            functions.extend(former_uses(change, name).map(|line| function_of(source, line)));
        }
        functions.into_iter().flat_map(|function| lines_of(source, function)).collect()
    }

    /// The lines of `source` that define something which the accused code names.
    pub fn defining_lines(&self, source: &ParsedFile) -> Vec<u32> {
        let is_used = |name: &str| self.used_names.contains(name);
        let sees = |name: &str| can_see(&self.source, name, &source.path);
        let mut lines = Vec::new();
        for definition in source.outline().definitions.iter().filter(|found| is_symbol(found) && is_used(&found.name)) {
            // A method is reached through an object, with no import.
            let is_specific = definition.kind != DefinitionKind::Constant && !is_common(&definition.name);
            if is_specific || sees(&definition.name) {
                lines.extend(definition.start_line..=definition.end_line);
            }
        }
        lines
            .extend(source.assignments().iter().filter(|(_, name)| is_used(name) && sees(name)).map(|(line, _)| *line));
        // A column, a variable of the environment or a package is declared in data, or by a string in a migration.
        for name in &self.disputed_names {
            for (line, text) in source.code_lines_with(name) {
                let is_in_string = occurrences(text, name).any(|(before, _)| before.ends_with(['"', '\'', ':']));
                if is_in_string || function_of(source, line).is_none() {
                    lines.push(line);
                }
            }
        }
        lines
    }

    /// The lines of its own file on which the accused code relies: its imports, and what its type declares.
    pub fn supporting_lines(&self, finding_text: &str) -> Vec<u32> {
        let source = &self.source;
        let is_used = |name: &str| self.used_names.contains(name);
        let is_needed = |name: &str| is_used(name) || occurrences(finding_text, name).next().is_some();
        let supports = |line: &u32| {
            let text = searchable_part(source.lines.line(*line));
            let is_in_owner =
                self.owner.as_ref().is_some_and(|owner| (owner.start_line..=owner.end_line).contains(line));
            if function_of(source, *line).is_some() {
                // The other methods of its type define the fields that they set.
                return is_in_owner && assigned_field(text).is_some_and(is_used);
            }
            is_in_owner || identifiers(text).any(|name| is_imported(source, name) && is_needed(name))
        };
        (1..=source.lines.count()).filter(supports).collect()
    }
}

/// Whether an import of `source` has `word`, other than as its keyword.
pub(super) fn is_imported(source: &ParsedFile, word: &str) -> bool {
    source.imports_word(word) && word != "as" && !is_import(&format!("{word} "))
}

/// Whether `text` has the file's name with its extension. A name without one may be any word.
pub(super) fn has_file_name(text: &str, path: &str) -> bool {
    let name = file_name(path);
    name.contains('.') && occurrences(text, name).next().is_some()
}

/// The lines of the new version at which `change` removes a use of `name`.
fn former_uses(change: Option<&FileChange>, name: &str) -> impl Iterator<Item = u32> {
    change.into_iter().flat_map(move |file| {
        let removes_a_use =
            move |edit: &&Edit| uses(file.old.shown().span(edit.old.start + 1, edit.old.end), name).next().is_some();
        let edits = file.edits.iter().filter(|edit| !edit.old.is_empty()).filter(removes_a_use);
        edits.map(|edit| if edit.new.is_empty() { edit.new.start.max(1) } else { edit.new.start + 1 })
    })
}

/// The names of the functions around `place`. Outside functions, the names that its lines set.
pub(super) fn own_names(source: &ParsedFile, place: &Location) -> BTreeSet<String> {
    let mut names: BTreeSet<String> =
        source.definitions_at(place.line).filter(|found| is_function(found)).map(|found| found.name.clone()).collect();
    if names.is_empty() {
        let lines = place.line..=place.end_line.min(source.lines.count());
        names.extend(lines.filter_map(|line| assigned_name(source.lines.line(line))).map(str::to_owned));
        names
            .extend(source.definitions_at(place.line).filter(|found| is_symbol(found)).map(|found| found.name.clone()));
    } else if names.iter().any(|name| CONSTRUCTORS.contains(&name.as_str())) {
        names.extend(source.type_at(place.line).map(|owner| owner.name.clone()));
    }
    names
}

fn outermost_function(source: &ParsedFile, line: u32) -> Option<&Definition> {
    source.definitions_at(line).filter(|definition| is_function(definition)).last()
}

/// The first line of the outermost function around `line`.
pub(super) fn function_of(source: &ParsedFile, line: u32) -> Option<u32> {
    outermost_function(source, line).map(|function| function.start_line)
}

/// The lines of the function that starts at `first_line`, or with `None` those outside every function.
pub(super) fn lines_of(source: &ParsedFile, first_line: Option<u32>) -> Vec<u32> {
    match first_line.and_then(|line| outermost_function(source, line)) {
        Some(function) => (function.start_line..=function.end_line).collect(),
        None => (1..=source.lines.count()).filter(|line| function_of(source, *line).is_none()).collect(),
    }
}

/// Whether `name` in `user` is likely to mean the definition in the file at `path`.
fn can_see(user: &ParsedFile, name: &str, path: &str) -> bool {
    let is_in_same_package = folder(path) == folder(&user.path) && Conventions::of_path(path).shares_names_in_folder();
    user.path == path
        || is_in_same_package
        || is_distinctive(name)
        || user.imports_word(name)
        || user.imports_word(module_name(path))
}
