//! Works out which files a command that failed has got to.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use assize_core::Severity;
use assize_syntax::folder;
use regex::Regex;

use super::Diagnostic;
use super::failure::Failure;
use crate::external::safe_summary;
use crate::regex;

/// A compiler or a type checker that meets one of these checks nothing else.
static SYNTAX_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ^ (?: syntax | TS1[01][0-9]{2} | TS143[0-9] | TS5[0-9]{3} | TS605[39] | TS2688 ) \ | syntax\ ?error | invalid\ syntax
        | (?: cannot | could\ not | failed\ to ) \ parse | parse\ error",
    )
});
/// An error of Go's or Rust's compiler, as against one of their linters. What depends on that package is not checked.
static COMPILE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^ E0[0-9]{3} \ | ^ unnamed \ (?: expected\ | cannot\ | undefined:\ | invalid\ operation | missing\ return
            | (?: too\ many | not\ enough ) \ (?: arguments | return ) | .* (?: and\ not\ used | \ undefined\ \( | delimiter )
            | no\ required\ module | package\ \S+\ is\ not\ in )",
    )
});

/// Each stop is the line of output that shows it.
#[derive(Default)]
pub(crate) struct Reach {
    /// A stop that may have come before any file.
    overall_stop: Option<String>,
    stops_by_path: HashMap<String, String>,
    /// Cargo's stop at the crates that a lint has failed, and the names of those. Only they are known to be checked.
    stop_after_crates: Option<(String, HashSet<String>)>,
}

impl Reach {
    pub(super) fn of(failure: &Failure, results: &[Diagnostic]) -> Self {
        if !failure.is_itemised(results) {
            return Self { overall_stop: Some(failure.cause.on_one_line()), ..Self::default() };
        }
        let errors: Vec<&Diagnostic> = results.iter().filter(|result| result.severity == Severity::Error).collect();
        let is = |pattern: &Regex, error: &Diagnostic| pattern.is_match(&format!("{} {}", error.rule, error.message));
        let quoted = |error: &Diagnostic| safe_summary(&format!("{}:{}: {}", error.path, error.line(), error.message));

        let is_fatal = |error: &&Diagnostic| is(&SYNTAX_ERROR, error) && !error.is_about_unread_file();
        let fatal: Vec<&Diagnostic> = errors.iter().copied().filter(is_fatal).collect();
        // An error of another kind shows that the program went on to other files.
        let only_fatal = if fatal.len() == errors.len() { fatal.first().copied() } else { None };
        let is_compiled = |error: &&Diagnostic| error.path.ends_with(".go") || error.path.ends_with(".rs");
        let of_compiler = errors.iter().copied().filter(is_compiled).find(|error| is(&COMPILE_ERROR, error));
        let crates = errors.iter().map(|error| crate_of(&error.path).to_owned()).collect();
        Self {
            overall_stop: only_fatal.or(of_compiler).map(quoted).or_else(|| failure.stop.clone()),
            stops_by_path: fatal.iter().map(|error| (error.path.clone(), quoted(error))).collect(),
            stop_after_crates: failure.unbuilt_crate.clone().map(|line| (line, crates)),
        }
    }

    /// Only the first is kept.
    pub(super) fn add_overall_stop(&mut self, stop: String) {
        self.overall_stop.get_or_insert(stop);
    }

    pub(super) fn overall_stop(&self) -> Option<&String> {
        self.overall_stop.as_ref()
    }

    /// Returns the line that shows that the command may not have got to `path`, if there is one.
    pub(super) fn stop_before(&self, path: &str) -> Option<&String> {
        let before_its_crate = self.stop_after_crates.as_ref().filter(|(_, crates)| !crates.contains(crate_of(path)));
        self.overall_stop().or(self.stops_by_path.get(path)).or(before_its_crate.map(|(line, _)| line))
    }
}

/// Names the crate that a path belongs to in Cargo's usual layout. A test or a program is a crate of its own.
fn crate_of(path: &str) -> &str {
    if path.ends_with("src/main.rs") || folder(path).ends_with("src/bin") {
        return path;
    }
    path.rfind("src/").map_or(path, |start| &path[..start])
}
