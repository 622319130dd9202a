//! Finds the code that bears on a finding: the accused function, its callers and callees, and the definitions that it
//! names. Only such code can refute the finding, and only an edit to it can fix the finding.
//!
//! Names are matched as text. The lines of a file that are outside every function count as one function.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_core::finding::{Location, Side};
use assize_core::short_hash;
use assize_git::Edit;
use assize_syntax::{
    Conventions, Definition, DefinitionKind, folder, identifiers, is_import, is_test_path, statement_indents, uses,
};

use super::heuristics::{is_common, is_distinctive, searchable_part};
use super::paths::module_name;
use super::source::{ParsedFile, is_function, is_symbol};
use super::{Claim, Context};
use crate::FileChange;
use crate::net::lines_with_code_edits;

const BLOCK_HASH_DIGITS: usize = 6;
/// These are called by the name of their type.
const CONSTRUCTORS: [&str; 4] = ["__init__", "__construct", "constructor", "initialize"];

/// The code that bears on one finding.
pub struct RelatedCode<'c> {
    context: &'c Context,
    accused: Vec<Accused>,
}

/// A related function that the change edits.
pub struct Block<'c> {
    /// A hash of its code. White space, comments and the file that it is in do not affect it.
    pub hash: String,
    /// The code of each of its lines.
    pub code: Vec<&'c str>,
}

/// The function around one of the finding's places.
struct Accused {
    source: Arc<ParsedFile>,
    /// Whether `source` is the old version of its file.
    is_removed: bool,
    /// The first line of the function, or `None` for the code outside functions.
    function: Option<u32>,
    /// The type that the function belongs to.
    owner: Option<Definition>,
    /// The names by which other code calls or uses it.
    own_names: BTreeSet<String>,
    /// The names that its code and the finding's text use.
    used_names: BTreeSet<String>,
    /// The names by which its file is imported, before and after a rename.
    modules: Vec<String>,
    /// Whether the change renames or deletes its file, or changes its mode. The finding may then be about that.
    has_path_changed: bool,
    is_deleted: bool,
}

impl Context {
    pub fn related_to(&self, claim: &Claim<'_>) -> RelatedCode<'_> {
        let is_code_name = |word: &&str| {
            is_distinctive(word) || claim.text.contains(&format!("{word}(")) || claim.text.contains(&format!("`{word}"))
        };
        let mut named: BTreeSet<&str> = identifiers(claim.text).collect();
        named.retain(is_code_name);

        let mut accused: Vec<Accused> = Vec::new();
        for place in claim.places.iter().chain(claim.evidence) {
            let file = self.workspace.find(&place.file);
            let now = self.in_new_version(place);
            let mut versions = vec![(self.open(&now.file), &now, false)];
            if let Some(file) = file.filter(|file| place.side == Side::Old || file.is_deleted()) {
                versions.push((Some(ParsedFile::new(file.path(), file.old.shown().clone())), place, true));
            }
            for (source, place, is_removed) in versions {
                let Some(source) = source else { continue };
                let function = function_of(&source, place.line);
                let is_same = |other: &&mut Accused| {
                    other.source.path == source.path && other.function == function && other.is_removed == is_removed
                };
                if let Some(same) = accused.iter_mut().find(is_same) {
                    same.own_names.extend(own_names(&source, place));
                    continue;
                }
                let mut new = Accused::new(source, place, is_removed, file);
                new.used_names.extend(named.iter().map(|name| (*name).to_owned()));
                accused.push(new);
            }
        }
        RelatedCode { context: self, accused }
    }

    /// Returns the new version of a file, or `None` if the model may not see it.
    fn open(&self, path: &str) -> Option<Arc<ParsedFile>> {
        match (self.files.get(path), self.workspace.find(path)) {
            (Some(cache), Some(file)) if !file.is_notice() => {
                Some(Arc::clone(cache.source.get_or_init(|| ParsedFile::new(path, file.new.shown().clone()))))
            }
            _ => Some(ParsedFile::new(path, self.workspace.snapshot.read(path).ok()?)),
        }
    }
}

impl<'c> RelatedCode<'c> {
    /// Returns the related lines in the new version of a file.
    pub fn lines_in(&self, path: &str) -> BTreeSet<u32> {
        let Some(source) = self.context.open(path) else { return BTreeSet::new() };
        let mut lines = BTreeSet::new();
        for accused in &self.accused {
            // A test shows what someone expects of the code, and guards against nothing.
            if is_test_path(path) && !is_test_path(&accused.source.path) {
                continue;
            }
            // A deleted file leaves no function to start from.
            if accused.is_deleted {
                return (1..=source.lines.count()).collect();
            }
            lines.extend(accused.own_and_calling_lines(&source, self.context.workspace.find(path)));
            lines.extend(accused.defining_lines(&source));
        }
        lines
    }

    /// Returns the related functions that the change edits.
    pub fn edited_blocks(&self) -> Vec<Block<'c>> {
        let mut blocks = Vec::new();
        for file in self.context.workspace.files_to_review() {
            let Some(source) = self.context.open(file.path()) else { continue };
            let mut by_function: BTreeMap<Option<u32>, Vec<u32>> = BTreeMap::new();
            for line in self.lines_in(file.path()) {
                by_function.entry(function_of(&source, line)).or_default().push(line);
            }
            if by_function.is_empty() {
                continue;
            }
            let edited = lines_with_code_edits(file);
            by_function.retain(|_, lines| lines.iter().any(|line| edited.contains(line)));
            if !by_function.is_empty() {
                let indents = statement_indents(file.path(), source.lines.text());
                blocks.extend(by_function.values().map(|lines| Block::new(file, lines, indents.as_deref())));
            }
        }
        blocks
    }
}

impl<'c> Block<'c> {
    /// `indents` has the indentation of each line of the file, in a language where that has a meaning.
    fn new(file: &'c FileChange, lines: &[u32], indents: Option<&[usize]>) -> Self {
        let all_code = file.new.code_only(file.path());
        let mut code = Vec::new();
        let mut text = String::new();
        let mut last_indent = None;
        for index in lines.iter().map(|line| *line as usize - 1) {
            let Some(line) = all_code.get(index).filter(|line| !line.is_empty()) else { continue };
            let indent = indents.and_then(|indents| indents.get(index));
            if last_indent.is_some() && indent != last_indent {
                text.push(if indent > last_indent { '>' } else { '<' });
            }
            last_indent = indent;
            text.push_str(line);
            code.push(line.as_str());
        }
        Self { hash: short_hash(text)[..BLOCK_HASH_DIGITS].to_owned(), code }
    }
}

impl Accused {
    fn new(source: Arc<ParsedFile>, place: &Location, is_removed: bool, file: Option<&FileChange>) -> Self {
        let function = function_of(&source, place.line);
        let own_names = own_names(&source, place);
        let mut used_names = BTreeSet::new();
        for line in lines_of(&source, function) {
            used_names.extend(identifiers(searchable_part(source.lines.line(line))).map(str::to_owned));
        }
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
        Self { source, is_removed, function, owner, own_names, used_names, modules, has_path_changed, is_deleted }
    }

    fn is_in(&self, source: &ParsedFile) -> bool {
        !self.is_removed && source.path == self.source.path
    }

    /// The lines of the accused function itself, and of the functions in `source` that call it, or did before `change`.
    fn own_and_calling_lines(&self, source: &ParsedFile, change: Option<&FileChange>) -> Vec<u32> {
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
    fn defining_lines(&self, source: &ParsedFile) -> Vec<u32> {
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
        let owner = if self.is_in(source) { self.owner.as_ref() } else { None };
        for line in 1..=source.lines.count() {
            let text = searchable_part(source.lines.line(line));
            let is_in_owner = owner.is_some_and(|owner| (owner.start_line..=owner.end_line).contains(&line));
            let defines = if function_of(source, line).is_some() {
                // The other methods of its type define the fields that they set.
                is_in_owner && assigned_field(text).is_some_and(is_used)
            } else if is_import(text.trim_start()) {
                self.is_in(source) && identifiers(text).skip(1).any(is_used)
            } else {
                is_in_owner || assigned_name(text).is_some_and(|name| is_used(name) && sees(name))
            };
            if defines {
                lines.push(line);
            }
        }
        lines
    }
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
fn own_names(source: &ParsedFile, place: &Location) -> BTreeSet<String> {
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
fn function_of(source: &ParsedFile, line: u32) -> Option<u32> {
    outermost_function(source, line).map(|function| function.start_line)
}

/// The lines of the function that starts at `first_line`, or with `None` those outside every function.
fn lines_of(source: &ParsedFile, first_line: Option<u32>) -> Vec<u32> {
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

/// The name that a line sets, as in `RATE = 2` or `"rate": 2`.
fn assigned_name(line: &str) -> Option<&str> {
    let (target, _) = searchable_part(line).split_once(['=', ':'])?;
    if target.contains('(') { None } else { identifiers(target).next_back() }
}

/// The field that a line sets, as in `self.rate = 2` or `@rate = 2`.
fn assigned_field(line: &str) -> Option<&str> {
    let name = assigned_name(line)?;
    let (before, _) = line.split_once(name)?;
    before.ends_with(['.', '>', '@']).then_some(name)
}
