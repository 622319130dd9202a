//! Checks a change to the files that control the gate: the configuration, rules, skills, profiles, Semgrep packs and
//! `.gitattributes`.

use assize_change::generated::marking;
use assize_config::{Commit, LoadedConfig, Overrides, Replacements, Setup, salvage, tighten};
use assize_core::text::{clip, decode, one_line};
use assize_core::yaml::FileError;
use assize_core::{CONFIG_FOLDERS, Finding, Locale, Origin, Redacted, Severity, say, short_hash};
use assize_git::{Edit, diff_lines};
use assize_host::Refusal;
use assize_scan::RuleDescription;
use assize_syntax::file_name;

use super::loosening::{self, Loosening};

/// A rule's id and severity.
type GateRule = (&'static str, Severity);

const INVALID: GateRule = ("gate/invalid", Severity::Error);
const LOOSENED: GateRule = ("gate/loosened", Severity::Warning);
const DEFAULT_CONFIG_FILE: &str = ".assize/config.yml";

/// The base commit, and the changed files that may affect the gate.
pub(crate) struct GateChange<'a> {
    pub base: &'a Commit,
    pub(crate) replacements: &'a Replacements,
    pub overrides: &'a Overrides,
}

impl GateChange<'_> {
    /// Reads the set-up that the change is reviewed under, which is normally the base's.
    ///
    /// If the base's set-up is invalid and the change fixes it, the readable parts of the base's are used, tightened
    /// by the fixed version. Otherwise a broken configuration could never be fixed.
    pub fn setup(&self, profiles: &[String]) -> Result<Setup, Refusal> {
        let of_base =
            LoadedConfig::for_change(self.base, self.overrides).and_then(|loaded| Setup::read(loaded, profiles));
        let error = match of_base {
            Ok(setup) => return Ok(self.with_fixed_pack(setup, profiles)),
            Err(error) if error.is_invalid() && self.overrides.file.is_none() => error,
            Err(error) => return Err(error),
        };
        let merged = self.merged();
        let Ok(fixed) = Setup::committed(&merged, self.overrides, profiles) else { return Err(error) };
        let mut setup = salvage(self.base, &merged, self.overrides, profiles)?;
        tighten(&mut setup.loaded.config, fixed.config());
        setup.loaded.notes.push(say!(setup.config().review.language, "base-mended", fault = error.to_string()));
        Ok(setup)
    }

    /// If the change edits a Semgrep pack that is broken at the base, uses the change's version of that pack.
    ///
    /// This is safe because a broken pack checks nothing, so the new version can only add findings.
    fn with_fixed_pack(&self, setup: Setup, profiles: &[String]) -> Setup {
        let is_changed = |path: &str| self.overrides.file.is_none() && self.replacements.contains_key(path);
        let Some(error) = setup.broken_pack(is_changed) else { return setup };
        let new_pack = self.replacements.get_key_value(&error.file).map(|(path, new)| (path.clone(), new.clone()));
        Setup::committed(&self.base.with(new_pack), self.overrides, profiles).unwrap_or(setup)
    }

    /// Reports an error if the change leaves the files invalid, and otherwise a warning for each check that it loosens.
    pub fn findings(&self, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        let mut findings = self.setup_findings(locale)?;
        if self.overrides.policy.is_none() {
            for path in self.replacements.keys().filter(|path| file_name(path) == ".gitattributes") {
                findings.extend(self.attribute_findings(path, locale)?);
            }
        }
        Ok(findings)
    }

    /// Warns about each edit of the `.gitattributes` at `path` that may mark more files as generated or vendored.
    fn attribute_findings(&self, path: &str, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        let old = marking_lines(self.base, path)?;
        let new = marking_lines(&self.merged(), path)?;
        let warning = |key: &str, number: u64, line: &str| {
            let message = say!(locale, "gate-loosened", what = say!(locale, key, line = clip(line, 200)));
            finding(LOOSENED, path, number, &message, locale)
        };

        // The last line that matches a path wins, so a line that only moved counts as an edit too.
        let mut findings = Vec::new();
        for Edit { old: removed, new: added } in diff_lines(&join_lines(&old), &join_lines(&new)) {
            for index in added {
                let (number, line) = &new[index as usize];
                if marking(line) == Some(true) {
                    findings.push(warning("loosened-marks", *number, line));
                }
            }
            for index in removed {
                let (_, line) = &old[index as usize];
                if marking(line) == Some(false) {
                    findings.push(warning("loosened-unmarks", 1, line));
                }
            }
        }
        Ok(findings)
    }

    /// Compares the set-up after the change with the base's, if the change touches any file of it.
    fn setup_findings(&self, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        if !self.base.has_visited(DEFAULT_CONFIG_FILE) {
            // The base's set-up has not been read yet. Reading it records which files belong to it.
            Refusal::unless_invalid(Setup::committed(self.base, self.overrides, &[]))?;
        }
        let is_gate_file = |path: &&String| {
            CONFIG_FOLDERS.iter().any(|folder| path.split('/').next() == Some(folder)) || self.base.has_visited(path)
        };
        let Some(changed_file) = self.replacements.keys().find(is_gate_file) else { return Ok(Vec::new()) };

        let merged = self.merged();
        let after = match Setup::committed(&merged, self.overrides, &[]) {
            Ok(setup) => setup,
            Err(Refusal::File(error)) => return Ok(vec![invalid(&error, locale)]),
            Err(Refusal::Usage(message)) => {
                return Ok(vec![invalid(&FileError { file: changed_file.clone(), line: 1, message }, locale)]);
            }
            Err(other) => return Err(other),
        };
        let before = match Setup::committed(self.base, self.overrides, &[]) {
            Err(error) if error.is_invalid() => salvage(self.base, &merged, self.overrides, &[])?,
            result => result?,
        };

        let mut findings = Vec::new();
        let is_new_or_edited = |path: &str| self.replacements.contains_key(path) || !before.has_pack(path);
        if let Some(error) = after.broken_pack(is_new_or_edited) {
            findings.push(invalid(&error, locale));
        }
        for loosening in loosening::between(&before, &after, locale) {
            findings.push(loosened(loosening, &before, &after, locale));
        }
        Ok(findings)
    }

    /// Returns the base as it would be after the change is merged.
    fn merged(&self) -> Commit {
        self.base.with(self.replacements.clone())
    }
}

/// Reads the lines of a `.gitattributes` that set or unset a generated or vendored attribute, with their numbers.
fn marking_lines(commit: &Commit, path: &str) -> Result<Vec<(u64, String)>, Refusal> {
    let content = Refusal::unless_invalid(commit.read(path))?.flatten().unwrap_or_default();
    let text = decode(&content);
    let numbered = (1..).zip(text.lines().map(one_line));
    Ok(numbered.filter(|(_, line)| marking(line).is_some()).collect())
}

fn join_lines(lines: &[(u64, String)]) -> String {
    lines.iter().flat_map(|(_, line)| [line, "\n"]).collect()
}

fn invalid(error: &FileError, locale: Locale) -> Finding {
    let message = say!(locale, "gate-invalid", fault = error.message.as_str());
    finding(INVALID, &error.file, error.line, &message, locale)
}

fn loosened(loosening: Loosening, before: &Setup, after: &Setup, locale: Locale) -> Finding {
    let message = say!(locale, "gate-loosened", what = loosening.description);
    if let Some(file) = &loosening.file {
        return finding(LOOSENED, file, 1, &message, locale);
    }
    let config = &after.loaded.own.file;
    // A configuration file that does not exist has no name, as when the change deletes it.
    let names = [&config.name, &before.loaded.own.file.name];
    let path = names.into_iter().find(|name| !name.is_empty()).map_or(DEFAULT_CONFIG_FILE, String::as_str);
    let line = FileError::near(path, &config.content, &loosening.line_text, "").line;
    finding(LOOSENED, path, line, &message, locale)
}

fn finding((rule, severity): GateRule, file: &str, line: u64, message: &str, locale: Locale) -> Finding {
    let line = u32::try_from(line).unwrap_or(1);
    Finding {
        // The message is hashed because several findings may share a line, and waiving one must not waive the others.
        fingerprint: short_hash([rule, file, message].join("\0")),
        help: Some(Redacted::new(&rule_text(rule, "help", locale))),
        ..Finding::new(Origin::Analysis, rule, severity, file, (line, line), message)
    }
}

/// Looks up a text about a rule. For `gate/invalid` and `help`, that is the message `gate-invalid-help`.
fn rule_text(rule: &str, suffix: &str, locale: Locale) -> String {
    say!(locale, &format!("{}-{suffix}", rule.replace('/', "-")))
}

/// Describes the rules about the gate's own files, for `assize rules`.
pub fn describe_gate_rules(locale: Locale) -> [RuleDescription; 2] {
    [INVALID, LOOSENED].map(|(id, severity)| RuleDescription {
        id: id.to_owned(),
        severity,
        languages: Vec::new(),
        message: rule_text(id, "rule", locale),
        fix: Some(rule_text(id, "help", locale)),
        cwe: None,
        fires_on: Vec::new(),
        silent_on: Vec::new(),
    })
}
