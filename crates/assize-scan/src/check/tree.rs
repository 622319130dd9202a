//! Resolves the paths that a program prints to the files of the tree that it ran on.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use assize_core::finding::Side;
use assize_core::text::{Lines, decode};
use assize_syntax::{file_name, is_word_char};

use super::Trees;
use crate::changed::Changed;

/// One side of a change, while it is checked out.
pub(crate) struct Tree<'a> {
    trees: &'a dyn Trees,
    changed: &'a Changed,
    side: Side,
    /// The root of the copy, as it was given and without symlinks. Each ends in a slash.
    roots: [String; 2],
    by_file_name: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
    texts: RefCell<HashMap<String, Rc<Lines>>>,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(trees: &'a dyn Trees, changed: &'a Changed, side: Side, root: PathBuf) -> Self {
        let real_root = root.canonicalize().unwrap_or_else(|_| root.clone());
        let roots = [root, real_root].map(|root| format!("{}/", root.display()));
        Self { trees, changed, side, roots, by_file_name: OnceCell::new(), texts: RefCell::default() }
    }

    /// Notes that the copy has `content` at `path`, in place of the tree's.
    pub(super) fn replace(&self, path: &str, content: &[u8]) -> Rc<Lines> {
        let text = Rc::new(Lines::new(decode(content).into_owned()));
        self.texts.borrow_mut().insert(path.to_owned(), Rc::clone(&text));
        text
    }

    /// Returns the text that the program found at `path`. It is empty if the file cannot be read.
    pub(crate) fn text(&self, path: &str) -> Rc<Lines> {
        let known = self.texts.borrow().get(path).cloned();
        known.unwrap_or_else(|| self.replace(path, &self.trees.read(self.side, path).unwrap_or_default()))
    }

    /// Returns the word that starts in a one-based column.
    pub(crate) fn word_at(&self, path: &str, line: u32, column: u32) -> Option<String> {
        if !self.is_changed(path) {
            return None;
        }
        let text = self.text(path);
        let rest = text.line(line).get(column.checked_sub(1)? as usize..)?;
        let word: String = rest.chars().take_while(|c| is_word_char(*c)).collect();
        (!word.is_empty()).then_some(word)
    }

    pub(crate) fn is_changed(&self, path: &str) -> bool {
        self.changed.find(self.side, path).is_some()
    }

    /// Removes the temporary folder from a program's words, because it differs from run to run.
    pub(crate) fn strip_root(&self, text: &str) -> String {
        text.replace(&self.roots[1], "").replace(&self.roots[0], "")
    }

    /// Returns the file that `path` leads to from the root.
    pub(crate) fn file_at(&self, path: &str) -> Option<&'a str> {
        let files = self.trees.files(self.side);
        let relative = self.roots.iter().find_map(|root| path.strip_prefix(root)).unwrap_or(path);
        let file = files.get(relative.trim_start_matches("./")).or_else(|| {
            let real = PathBuf::from(&self.roots[1]).join(path).canonicalize().ok()?;
            files.get(real.to_str()?.strip_prefix(&self.roots[1])?)
        });
        file.map(String::as_str)
    }

    /// Like [`Self::file_at`], but `path` may also start from a folder that the program has entered.
    ///
    /// Of several files that fit, a changed one is taken. The choice is then the same for the base.
    pub(crate) fn file_named(&self, path: &str) -> Option<&'a str> {
        let by_file_name = self.by_file_name.get_or_init(|| {
            let mut by_file_name: HashMap<&str, Vec<&str>> = HashMap::new();
            for file in self.trees.files(self.side) {
                by_file_name.entry(file_name(file)).or_default().push(file);
            }
            by_file_name
        });
        let namesakes = by_file_name.get(file_name(path))?;
        if let Some(file) = self.file_at(path) {
            return Some(file);
        }
        let ending = format!("/{}", path.trim_start_matches("../").trim_start_matches("./"));
        let fitting: Vec<&str> = namesakes.iter().copied().filter(|file| file.ends_with(&ending)).collect();
        let changed: Vec<&str> = fitting.iter().copied().filter(|file| self.is_changed(file)).collect();
        match (fitting.as_slice(), changed.as_slice()) {
            ([only], _) | (_, [only]) => Some(only),
            _ => None,
        }
    }
}
