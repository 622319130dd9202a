//! Lists the libraries that a file may import, as its code spells them.

use std::collections::BTreeSet;

use crate::imports::{import_statements, imported_words, without_comments};
use crate::loaded_modules::quoted_paths;
use crate::paths::extension;
use crate::words::{identifiers, trailing_word, without_bom};

/// The languages that share their libraries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Go,
    JavaScript,
    Python,
    Rust,
}

impl Ecosystem {
    pub fn of_path(path: &str) -> Option<Self> {
        match extension(path).as_str() {
            "go" => Some(Self::Go),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" => {
                Some(Self::JavaScript)
            }
            "py" | "pyi" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// Returns the paths that `text` imports, with `/` between their parts. Some may be the project's own modules.
    pub fn imported_paths(self, text: &str) -> BTreeSet<String> {
        let text = without_bom(text);
        let statements = || import_statements(text).into_iter().map(|statement| without_comments(&statement));
        let mut paths: BTreeSet<String> = match self {
            Self::Go => statements().flat_map(|statement| go_paths(&statement)).collect(),
            Self::JavaScript => text.lines().flat_map(quoted_paths).map(str::to_owned).collect(),
            Self::Python => statements().flat_map(|statement| python_paths(&statement)).collect(),
            Self::Rust => rust_crates(text),
        };
        paths.retain(|path| !path.is_empty() && !path.starts_with(['.', '/']));
        paths
    }
}

fn go_paths(statement: &str) -> Vec<String> {
    statement.split('"').skip(1).step_by(2).map(str::to_owned).collect()
}

/// `from google.cloud import storage` gives `google/cloud/storage`, because any start of that may be the library.
fn python_paths(statement: &str) -> Vec<String> {
    let paths: Vec<String> = if let Some(list) = statement.strip_prefix("import ") {
        list.split(',').filter_map(|item| item.split_whitespace().next()).map(str::to_owned).collect()
    } else if let Some((module, names)) = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import")) {
        let module = module.trim();
        identifiers(names).map(|name| format!("{module}.{name}")).chain([module.to_owned()]).collect()
    } else {
        Vec::new()
    };
    paths.into_iter().map(|path| path.replace('.', "/")).collect()
}

/// A crate needs no `use`, so every path counts whose first word is not itself imported, as `time` is by `use std::time`.
fn rust_crates(text: &str) -> BTreeSet<String> {
    let imported = imported_words(text);
    let mut crates = BTreeSet::new();
    for line in text.lines().filter_map(|line| line.split("//").next()) {
        let mut after_keyword = identifiers(line).skip_while(|word| matches!(*word, "pub" | "extern" | "crate"));
        match after_keyword.next() {
            Some("use") => crates.extend(after_keyword.next()),
            Some(name) if line.contains("extern crate ") => crates.extend([name]),
            _ => {}
        }
        for (end, _) in line.match_indices("::") {
            let word = trailing_word(&line[..end]);
            if !line[..end - word.len()].ends_with("::") && !imported.contains(word) {
                crates.insert(word);
            }
        }
    }
    crates.into_iter().map(str::to_owned).collect()
}
