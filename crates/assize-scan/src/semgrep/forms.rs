//! The forms in which Semgrep gets files: with plain line ends, and with each script that it would miss beside them.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::Redacted;
use assize_syntax::Language::{self, JavaScript, Php, Python, Ruby, Tsx, TypeScript};
use assize_syntax::{Script, scripts};

use super::Results;
use crate::Target;
use crate::outside::Files;
use crate::unwrapped::Unwrapped;

/// The languages whose code is found in wrappers, and under names that do not say what it is.
const SCRIPTED: [Language; 6] = [JavaScript, Php, Python, Ruby, Tsx, TypeScript];
/// A page's script with one of these in it is a template of code, which Semgrep cannot parse.
const TEMPLATE_MARKS: [&str; 4] = ["{{", "{%", "<%", "<?"];

pub(super) struct Forms<'a> {
    targets: &'a [Target<'a>],
    /// By the name that Semgrep sees: the path of the file, and the text that stands for it or for a part of it.
    unwrapped: BTreeMap<String, (&'a str, Unwrapped<'a>)>,
}

impl<'a> Forms<'a> {
    pub(super) fn of(targets: &'a [Target<'a>]) -> Self {
        let paths: BTreeSet<&str> = targets.iter().map(|target| target.path).collect();
        let mut unwrapped = BTreeMap::new();
        for target in targets {
            let plain = Unwrapped::with_plain_line_ends(*target);
            unwrapped.extend(plain.map(|plain| (target.path.to_owned(), (target.path, plain))));
            for (number, script) in (1..).zip(scripts(target.path, target.text.text()).unwrap_or_default()) {
                let Some(extension) = extension_needed(target.path, &script) else { continue };
                let mut name = format!("{}.{number}.{extension}", target.path);
                while paths.contains(name.as_str()) || unwrapped.contains_key(&name) {
                    name = format!("{name}.{extension}");
                }
                unwrapped.insert(name, (target.path, Unwrapped::new(*target, script)));
            }
        }
        Self { targets, unwrapped }
    }

    pub(super) fn files(&self) -> Files<'_> {
        let whole = self.targets.iter().copied();
        let unwrapped = self.unwrapped.iter().map(|(name, (_, text))| Target { path: name, ..text.target() });
        whole.chain(unwrapped).map(|target| (target.path, target)).collect()
    }

    /// `results` with the paths and lines of the repository.
    pub(super) fn restore(&self, mut results: Results) -> Results {
        for finding in results.located.iter_mut().map(|result| &mut result.finding) {
            if let Some((path, text)) = self.unwrapped.get(&finding.file) {
                text.place(finding);
                finding.file = (*path).to_owned();
            }
        }
        let path = |name: &String| self.unwrapped.get(name).map_or(name.as_str(), |(path, _)| path).to_owned();
        results.checked = results.checked.iter().map(path).collect();
        if let Some(problem) = &mut results.problem {
            let detail =
                self.unwrapped.keys().fold(problem.detail.to_string(), |text, name| text.replace(name, &path(name)));
            problem.detail = Redacted::new(&detail);
        }
        results
    }
}

/// The extension under which Semgrep would know the script, if the file's own does not say it.
fn extension_needed(path: &str, script: &Script<'_>) -> Option<&'static str> {
    let language = script.file_type.grammar().filter(|language| SCRIPTED.contains(language))?;
    let is_named = |extension| path.rsplit_once('.').is_some_and(|(_, own)| own == extension);
    let is_in_page = !script.is_verbatim() && matches!(language, JavaScript | TypeScript);
    let is_template = is_in_page && TEMPLATE_MARKS.iter().any(|mark| script.text.contains(mark));
    let is_due = !script.file_type.usual_extensions().any(is_named) && !script.is_doubtful && !is_template;
    script.file_type.usual_extensions().next().filter(|_| is_due && !script.text.trim().is_empty())
}
