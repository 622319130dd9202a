//! The module that an import names, and the files that it may be.

use assize_syntax::file_name;

use super::source::{folder, stem};

/// Folders that hold code, and that imports do not name.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];
/// A file of one of these names stands for its folder.
const FOLDER_FILES: [&str; 4] = ["__init__", "index", "lib", "mod"];

/// Where a module's first part may be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    /// At the top of the repository: the import was relative.
    Top,
    /// In any folder.
    Anywhere,
    /// As `Anywhere`, but a single name may be a library's. It counts only at the top, or in this folder.
    TopOr(Vec<String>),
    /// Above the repository, as in Go, where the path starts with a host.
    Above,
    Outside,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Module {
    pub parts: Vec<String>,
    pub root: Root,
}

/// How a file belongs to a module, from the closest tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Is,
    /// It is inside the package, which may pass on what the file defines.
    Inside,
}

impl Module {
    pub fn new<'p>(root: Root, parts: impl IntoIterator<Item = &'p str>) -> Self {
        let mut module = Self { parts: Vec::new(), root };
        for part in parts.into_iter().filter(|part| !matches!(*part, "" | ".")) {
            match part {
                ".." => _ = module.parts.pop(),
                _ => module.parts.push(part.replace('-', "_")),
            }
        }
        module.parts.retain(|part| !SOURCE_FOLDERS.contains(&part.as_str()));
        module.parts.pop_if(|last| FOLDER_FILES.contains(&last.as_str()));
        module
    }

    /// The module that the file at `path` is.
    pub fn of_file(path: &str) -> Self {
        let own = Some(stem(path)).filter(|_| !path.ends_with(".go"));
        Self::new(Root::Top, folder(path).split('/').chain(own))
    }

    /// A module that no file of the repository is.
    pub fn outside() -> Self {
        Self { parts: Vec::new(), root: Root::Outside }
    }

    pub fn child(&self, name: &str) -> Self {
        Self::new(self.root.clone(), self.parts.iter().map(String::as_str).chain([name]))
    }

    pub fn tie(&self, path: &str) -> Option<Tie> {
        let (own, count) = (&self.parts, self.parts.len());
        let is_go_root = self.root == Root::Above && file_name(path) == path;
        // Most paths are ruled out here, before they are taken apart.
        let is_named = own.last().is_none_or(|last| last.split('_').all(|piece| path.contains(piece)));
        if self.root == Root::Outside || !is_go_root && !is_named {
            return None;
        }
        let file = Self::of_file(path).parts;
        let may_start_at = |at: usize| match &self.root {
            Root::Top => at == 0,
            Root::TopOr(folder) => at == 0 || count > 1 || file[..at] == *folder,
            Root::Anywhere => count > 0,
            Root::Above | Root::Outside => false,
        };
        if self.root == Root::Above {
            // The repository's own module may start in a folder of it, so two shared parts will do.
            let shared = own.iter().rev().zip(file.iter().rev()).take_while(|(a, b)| a == b).count();
            // A file at the top may be the package of any path.
            return (shared >= file.len().min(2) && shared < count).then_some(if is_go_root {
                Tie::Inside
            } else {
                Tie::Is
            });
        }
        let start =
            (0..=file.len().checked_sub(count)?).rfind(|at| file[*at..].starts_with(own) && may_start_at(*at))?;
        Some(if start + count == file.len() { Tie::Is } else { Tie::Inside })
    }
}
