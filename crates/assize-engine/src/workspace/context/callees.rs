//! The definitions that added code calls.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{Definition, Kind, file_name, is_test_path};

use super::changed::Changed;
use super::library::{Library, Mentions};
use super::reading;
use super::source::Excerpt;
use super::source::{self, Source};

const MAX_NAMES: usize = 24;
const MAX_NAMES_PER_FILE: usize = 12;
const MAX_SHOWN: usize = 8;
const BODY_LINES: u32 = 6;

struct Callee<'b> {
    name: &'b str,
    qualifier: Option<&'b str>,
    caller: &'b Arc<Source>,
    is_at_home: bool,
}

/// The names that a batch's added lines call, and the places where they could be defined.
pub(super) struct Callees<'b> {
    callees: Vec<Callee<'b>>,
    /// The files that call something from outside, by path.
    callers: BTreeMap<&'b str, &'b Source>,
}

pub(super) fn called<'b>(batch: &'b [Changed<'_>]) -> Callees<'b> {
    let mut callees = Vec::new();
    for changed in batch {
        let caller = &changed.new;
        let (all, span) = (&caller.outline().calls, changed.span());
        let in_batch =
            all[all.partition_point(|call| call.line < span.start)..].iter().take_while(|call| call.line < span.end);
        let mut seen = BTreeSet::new();
        let calls = in_batch.filter(|call| changed.adds(call.line) && seen.insert(&call.name));
        let found = calls.filter(|call| !reading::is_common(&call.name)).filter_map(|call| {
            let (name, line) = (call.name.as_str(), caller.lines.line(call.line));
            let head = line.get(..line.floor_char_boundary(1000))?;
            let qualifier = reading::qualifier(reading::around(head, name).next()?.0);
            let own = caller.named(name).next_back();
            let is_in_reach = match (own, qualifier) {
                (Some(own), _) => !changed.adds(own.name_line),
                (None, None) => source::shares_folder_scope(&caller.path) || caller.imports(name),
                (None, Some(word)) => caller.imports(word) || reading::is_distinctive(name),
            };
            is_in_reach.then_some(Callee { name, qualifier, caller, is_at_home: own.is_some() })
        });
        callees.extend(found.take(MAX_NAMES_PER_FILE).enumerate());
    }
    callees.sort_by_cached_key(|(turn, callee)| (is_test_path(&callee.caller.path), *turn));
    let callees: Vec<Callee<'_>> = callees.into_iter().take(MAX_NAMES).map(|(_, callee)| callee).collect();
    let foreign = callees.iter().filter(|callee| !callee.is_at_home);
    let callers = foreign.map(|callee| (callee.caller.path.as_str(), &**callee.caller)).collect();
    Callees { callees, callers }
}

impl Callees<'_> {
    pub fn needles(&self) -> impl Iterator<Item = &str> {
        self.callees.iter().filter(|callee| !callee.is_at_home).map(|callee| callee.name)
    }

    pub fn may_be_in(&self, path: &str) -> bool {
        self.callers.values().any(|caller| sees(caller, path))
    }

    /// The opening of each callee that has just one likely definition.
    pub fn find(&self, mentions: &Mentions<'_>, library: &mut Library<'_>) -> Result<Vec<Excerpt>, GitError> {
        let mut excerpts = Vec::new();
        for callee in &self.callees {
            let Callee { name, caller, .. } = *callee;
            let sources = if callee.is_at_home {
                vec![Arc::clone(caller)]
            } else {
                let mut paths: Vec<&str> = mentions.of(name).filter(|path| sees(caller, path)).collect();
                paths.sort_by_cached_key(|path| {
                    (!caller.imports(source::module(path)), source::distance(&caller.path, path))
                });
                library.definers(name, &paths)?
            };
            let mut found = sources.iter().flat_map(|source| {
                let fitting = source.defining(name).filter(|definition| callee.may_be(source, definition));
                fitting.map(|definition| source.opening(definition, BODY_LINES))
            });
            if let (Some(only), None) = (found.next(), found.next()) {
                excerpts.push(only);
            }
            if excerpts.len() == MAX_SHOWN {
                break;
            }
        }
        Ok(excerpts)
    }
}

impl Callee<'_> {
    fn may_be(&self, source: &Source, definition: &Definition) -> bool {
        let owner = source.owner(definition);
        match self.qualifier {
            None if definition.kind != Kind::Method => true,
            // A class stands for its constructors.
            None => self.is_at_home && owner != Some(self.name) && source::shares_folder_scope(&source.path),
            Some("self" | "Self" | "this" | "cls") => definition.kind == Kind::Method,
            Some(word) if owner == Some(word) => true,
            Some(word) if word.starts_with(char::is_uppercase) => false,
            Some(_) if definition.kind == Kind::Method => reading::is_distinctive(self.name),
            Some(word) => source::module(&source.path) == word || file_name(source::folder(&source.path)) == word,
        }
    }
}

/// Whether `caller` imports the file at `path` or its package, or needs no import for it.
fn sees(caller: &Source, path: &str) -> bool {
    let folder = source::folder(path);
    let package = Some(file_name(folder)).filter(|name| !matches!(*name, "src" | "lib"));
    let is_near = caller.imports(source::module(path))
        || package.is_some_and(|package| caller.imports(package))
        || folder == source::folder(&caller.path) && source::shares_folder_scope(&caller.path);
    is_near
        && path != caller.path
        && source::are_related(&caller.path, path)
        && (!is_test_path(path) || is_test_path(&caller.path))
}
