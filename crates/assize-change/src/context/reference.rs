//! Which definition a name in the code means: through the file's imports, its package or the type of a receiver.

use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{Definition, Kind, Language, file_name, is_test_path};

use super::imports::Import;
use super::library::{Library, Mentions};
use super::module::{Module, Tie};
use super::reading;
use super::receivers::{self, TypeName};
use super::source::{self, Excerpt, Source};

const MAX_OVERLOADS: usize = 3;
const OWN_OBJECT: [&str; 4] = ["self", "Self", "this", "cls"];

/// Where a definition may be.
#[derive(Clone, PartialEq)]
enum Place {
    Home,
    Module(Module),
    /// The files that need no import, or whose name is among the imports.
    Near,
    Anywhere,
}

/// What kind of definition it has to be.
#[derive(Clone, PartialEq)]
enum Shape {
    /// No method.
    Free,
    MethodOf(String),
    /// A method of a type that is not known.
    Method,
    /// Not a method, and in a file or a folder of this name.
    In(String),
    Any,
}

/// A name, and the ways in which it may be defined, from the likeliest.
pub(super) struct Reference {
    home: Arc<Source>,
    /// As the definition has it.
    pub name: String,
    ways: Vec<(Place, Shape)>,
}

impl Reference {
    /// The first use of `name` on a line.
    pub fn at(home: &Arc<Source>, line: u32, name: &str) -> Option<Self> {
        let text = home.lines.line(line);
        let uses = reading::around(&text[..text.floor_char_boundary(1000)], name);
        let (before, _) = uses.take(8).min_by_key(|(_, after)| !after.starts_with('('))?;
        let mut reference = Self { home: Arc::clone(home), name: name.to_owned(), ways: Vec::new() };
        match reading::qualifier(before) {
            None => reference.read_bare(line),
            Some(word) => {
                let outer = before.trim_end_matches(|letter| !reading::is_word(letter)).strip_suffix(word);
                reference.read_qualified(word, outer.and_then(reading::qualifier).is_some(), line);
            }
        }
        Some(reference).filter(|reference| !reference.ways.is_empty())
    }

    /// A name that the file does not use. Only one of several words is unlikely to have namesakes.
    pub fn by_name(home: &Arc<Source>, name: &str) -> Option<Self> {
        let ways = vec![(Place::Anywhere, Shape::Any)];
        reading::is_distinctive(name).then(|| Self { home: Arc::clone(home), name: name.to_owned(), ways })
    }

    fn read_bare(&mut self, line: u32) {
        let home = Arc::clone(&self.home);
        let has_package = source::shares_folder_scope(&home.path);
        if has_package && Language::of_path(&home.path) != Some(Language::Go) {
            self.add_own_methods(line);
        }
        self.ways.push((Place::Home, Shape::Free));
        match home.import(&self.name) {
            Some(Import { module, name }) => {
                self.name = name.clone().unwrap_or_else(|| self.name.clone());
                self.ways.extend([Shape::Free, Shape::Any].map(|shape| (Place::Module(module.clone()), shape)));
            }
            None if reading::is_common(&self.name) => {}
            None if has_package || home.imports(&self.name) || home.imports("*") => {
                self.ways.push((Place::Near, Shape::Free));
            }
            None => {}
        }
    }

    fn read_qualified(&mut self, word: &str, is_field: bool, line: u32) {
        let home = Arc::clone(&self.home);
        if OWN_OBJECT.contains(&word) {
            self.add_own_methods(line);
        } else if let Some(owner) =
            (!word.is_empty()).then(|| receivers::type_of(&home, word, line, is_field)).flatten()
        {
            self.add_method(&owner);
        } else if word.starts_with(char::is_uppercase) && home.import(word).is_none_or(|import| import.name.is_some()) {
            self.add_method(&TypeName { package: None, name: word });
        } else if let Some(Import { module, name }) = home.import(word) {
            // It is a module itself, or an object that the module made.
            self.ways.extend(name.iter().map(|name| (Place::Module(module.child(name)), Shape::Free)));
            self.ways.extend(name.is_none().then(|| (Place::Module(module.clone()), Shape::Free)));
            self.ways.extend((!reading::is_common(&self.name)).then(|| (Place::Module(module.clone()), Shape::Any)));
        } else if !reading::is_common(&self.name) {
            self.ways.extend((!word.is_empty()).then(|| (Place::Near, Shape::In(word.to_owned()))));
            let guesses = [Place::Home, Place::Near].map(|place| (place, Shape::Method));
            self.ways.extend(guesses.into_iter().filter(|_| reading::is_distinctive(&self.name)));
        }
    }

    /// The methods of the type that `line` is in, and then those of the types that it names as its parents.
    fn add_own_methods(&mut self, line: u32) {
        let home = Arc::clone(&self.home);
        let mut holders = std::iter::successors(home.outline().enclosing(line), |found| home.parent(found));
        let Some(own) = holders.find(|found| matches!(found.kind, Kind::Type | Kind::Impl)) else { return };
        let parents =
            reading::words(&own.signature).filter(|word| word.starts_with(char::is_uppercase) && *word != own.name);
        for name in [own.name.as_str()].into_iter().chain(parents.take(MAX_OVERLOADS)) {
            self.add_method(&TypeName { package: None, name });
        }
    }

    fn add_method(&mut self, owner: &TypeName<'_>) {
        let import = self.home.import(owner.package.unwrap_or(owner.name));
        let (places, name) = match (import, owner.package) {
            (Some(Import { module, name }), None) => (vec![Place::Module(module.clone())], name.as_deref()),
            (Some(Import { module, name }), Some(_)) => {
                (vec![Place::Module(name.as_ref().map_or_else(|| module.clone(), |name| module.child(name)))], None)
            }
            (None, _) => (vec![Place::Home, Place::Near], None),
        };
        let shape = Shape::MethodOf(name.unwrap_or(owner.name).to_owned());
        self.ways.extend(places.into_iter().map(|place| (place, shape.clone())));
    }

    /// Whether it has to be looked for in other files.
    pub fn is_foreign(&self) -> bool {
        let is_at_home = |shape| !self.fitting(&self.home, shape).is_empty();
        let settled = self.ways.iter().position(|(place, shape)| *place == Place::Home && is_at_home(shape));
        self.ways[..settled.unwrap_or(self.ways.len())].iter().any(|(place, _)| *place != Place::Home)
    }

    /// Whether `other` means the same thing.
    pub fn is_like(&self, other: &Self) -> bool {
        self.name == other.name && self.ways == other.ways
    }

    pub fn may_be_in(&self, path: &str) -> bool {
        self.ways.iter().any(|(place, _)| self.tie(place, path).is_some())
    }

    fn tie(&self, place: &Place, path: &str) -> Option<Tie> {
        let home = &self.home.path;
        let tie = match place {
            Place::Home => None,
            Place::Module(module) => module.tie(path),
            Place::Near => is_near(&self.home, path).then_some(Tie::Is),
            Place::Anywhere => Some(Tie::Is),
        };
        tie.filter(|_| path != home && source::are_related(home, path) && (!is_test_path(path) || is_test_path(home)))
    }

    fn fitting<'s>(&'s self, source: &'s Source, shape: &Shape) -> Vec<&'s Definition> {
        let fits = |found: &&Definition| match shape {
            Shape::Any => true,
            Shape::Free => found.kind != Kind::Method,
            Shape::Method => found.kind == Kind::Method,
            Shape::MethodOf(owner) => found.kind == Kind::Method && source.owner(found) == Some(owner.as_str()),
            Shape::In(word) => {
                let names = [source::module(&source.path), file_name(source::folder(&source.path))];
                found.kind != Kind::Method && names.contains(&word.as_str())
            }
        };
        source.defining(&self.name).filter(fits).collect()
    }

    /// Its definition, or a few overloads. Where two files could be meant, nothing is better than the wrong one.
    pub fn find(&self, mentions: &Mentions<'_>, library: &mut Library<'_>) -> Result<Vec<Excerpt>, GitError> {
        for (place, shape) in &self.ways {
            for tie in [Tie::Is, Tie::Inside] {
                let mut paths: Vec<&str> =
                    mentions.of(&self.name).filter(|path| self.tie(place, path) == Some(tie)).collect();
                paths.sort_by_cached_key(|path| {
                    (source::module(path) != self.name, source::distance(&self.home.path, path))
                });
                let mut sources = library.definers(&self.name, &paths)?;
                sources.extend((*place == Place::Home).then(|| Arc::clone(&self.home)));
                sources.retain(|source| !self.fitting(source, shape).is_empty());
                match &sources[..] {
                    [] => {}
                    [only] => {
                        let found = self.fitting(only, shape);
                        let has_one_owner = found.iter().all(|other| only.owner(other) == only.owner(found[0]));
                        let found = found.into_iter().take(if has_one_owner { MAX_OVERLOADS } else { 0 });
                        return Ok(found.map(|found| only.definition(found)).collect());
                    }
                    _ => return Ok(Vec::new()),
                }
            }
        }
        Ok(Vec::new())
    }
}

/// Whether `home` names the file at `path` or its package in an import, or needs no import for it.
fn is_near(home: &Source, path: &str) -> bool {
    let folder = source::folder(path);
    let is_beside = folder == source::folder(&home.path);
    let package = Some(file_name(folder)).filter(|name| !matches!(*name, "src" | "lib"));
    match Language::of_path(&home.path) {
        Some(Language::Go) => is_beside,
        // A type's methods may be in any file of its crate, and are most often beside it.
        Some(Language::Rust) if is_beside => true,
        _ => {
            home.imports(source::module(path))
                || package.is_some_and(|package| home.imports(package))
                || is_beside && source::shares_folder_scope(&home.path)
        }
    }
}
