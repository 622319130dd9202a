//! Prepares files so that Semgrep sees all of their code, and maps its results back.
//!
//! Line ends are normalised. A script that Semgrep would miss, such as a notebook's code, gets an extra file of its
//! own.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::Redacted;
use assize_syntax::Language::{self, JavaScript, Php, Python, Ruby, Tsx, TypeScript};
use assize_syntax::{Script, scripts};

use super::process::RunResults;
use crate::Target;
use crate::external::TargetsByPath;
use crate::unwrapped::Unwrapped;

/// The languages whose code is found inside other files, or in files whose names do not show the language.
const SCRIPT_LANGUAGES: [Language; 6] = [JavaScript, Php, Python, Ruby, Tsx, TypeScript];
/// A page's script that contains one of these is a template, which Semgrep cannot parse.
const TEMPLATE_MARKERS: [&str; 4] = ["{{", "{%", "<%", "<?"];

pub(super) struct PreparedFiles<'a> {
    targets: &'a [Target<'a>],
    /// The files that replace a target or are added beside it, by the name that Semgrep sees.
    derived: BTreeMap<String, DerivedFile<'a>>,
}

struct DerivedFile<'a> {
    original_path: &'a str,
    content: Unwrapped<'a>,
}

impl<'a> PreparedFiles<'a> {
    pub(super) fn of(targets: &'a [Target<'a>]) -> Self {
        let paths: BTreeSet<&str> = targets.iter().map(|target| target.path).collect();
        let mut derived = BTreeMap::new();
        for target in targets {
            let original_path = target.path;
            if let Some(content) = Unwrapped::with_normalized_line_ends(*target) {
                derived.insert(original_path.to_owned(), DerivedFile { original_path, content });
            }
            for (number, script) in (1..).zip(scripts(original_path, target.text.text()).unwrap_or_default()) {
                let Some(extension) = extension_for_extra_file(original_path, &script) else { continue };
                let mut name = format!("{original_path}.{number}.{extension}");
                while paths.contains(name.as_str()) || derived.contains_key(&name) {
                    name = format!("{name}.{extension}");
                }
                derived.insert(name, DerivedFile { original_path, content: Unwrapped::new(*target, script) });
            }
        }
        Self { targets, derived }
    }

    /// Returns the files to give to Semgrep. A derived file replaces the target of the same name.
    pub(super) fn files(&self) -> TargetsByPath<'_> {
        let derived = self.derived.iter().map(|(name, file)| Target { path: name, ..file.content.target() });
        self.targets.iter().copied().chain(derived).map(|target| (target.path, target)).collect()
    }

    /// Converts the names and lines of derived files in `results` to those of the repository's files.
    pub(super) fn map_to_repository(&self, mut results: RunResults) -> RunResults {
        for finding in results.located.iter_mut().map(|result| &mut result.finding) {
            if let Some(file) = self.derived.get(&finding.file) {
                file.content.map_to_file_lines(finding);
                finding.file = file.original_path.to_owned();
            }
        }
        let original_path =
            |name: &String| self.derived.get(name).map_or(name.as_str(), |file| file.original_path).to_owned();
        results.checked = results.checked.iter().map(original_path).collect();
        if let Some(problem) = &mut results.problem {
            let mut detail = problem.detail.to_string();
            for (name, file) in &self.derived {
                detail = detail.replace(name, file.original_path);
            }
            problem.detail = Redacted::new(&detail);
        }
        results
    }
}

/// If the script needs a file of its own, returns the extension by which Semgrep will recognise its language.
fn extension_for_extra_file(path: &str, script: &Script<'_>) -> Option<&'static str> {
    let language = script.file_type.grammar().filter(|language| SCRIPT_LANGUAGES.contains(language))?;
    let has_extension = |extension| path.rsplit_once('.').is_some_and(|(_, actual)| actual == extension);
    let is_recognised = script.file_type.usual_extensions().any(has_extension);
    if is_recognised || script.is_doubtful || script.text.trim().is_empty() {
        return None;
    }
    let is_in_page = !script.is_verbatim() && matches!(language, JavaScript | TypeScript);
    if is_in_page && TEMPLATE_MARKERS.iter().any(|marker| script.text.contains(marker)) {
        return None;
    }
    script.file_type.usual_extensions().next()
}
