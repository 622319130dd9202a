//! What a change does to the gate's own files: the configuration, rules, skills, profiles, Semgrep packs and attributes.

use assize_change::generated::marking;
use assize_config::{Commit, LoadedConfig, Overrides, Replacements, Setup, salvage, tighten};
use assize_core::text::{clip, decode, one_line};
use assize_core::yaml::FileError;
use assize_core::{Finding, Locale, Origin, Redacted, Severity, say, short_hash};
use assize_git::{Edit, diff_lines};
use assize_host::Refusal;
use assize_scan::RuleDescription;
use assize_syntax::file_name;

use super::loosening::{self, Loosening};

const INVALID: (&str, Severity) = ("gate/invalid", Severity::Error);
const LOOSENED: (&str, Severity) = ("gate/loosened", Severity::Warning);
const FOLDERS: [&str; 2] = [".assize", ".aurumcode"];
const USUAL_FILE: &str = ".assize/config.yml";

/// A change, as far as the gate's own files go.
pub(crate) struct GateChange<'a> {
    pub base: &'a Commit,
    pub(crate) replacements: &'a Replacements,
    pub overrides: &'a Overrides,
}

impl GateChange<'_> {
    /// The set-up that judges the change: the base's or, if that is broken and the change mends it, what is left of it.
    pub fn setup(&self, profiles: &[String]) -> Result<Setup, Refusal> {
        let fault = match LoadedConfig::for_change(self.base, self.overrides)
            .and_then(|loaded| Setup::read(loaded, profiles))
        {
            Err(fault) if fault.is_invalid() && self.overrides.file.is_none() => fault,
            other => return Ok(self.with_mended_pack(other?, profiles)),
        };
        let after = self.after();
        let Ok(mended) = Setup::committed(&after, self.overrides, profiles) else { return Err(fault) };
        let mut setup = salvage(self.base, &after, self.overrides, profiles)?;
        tighten(&mut setup.loaded.config, mended.config());
        setup.loaded.notes.push(say!(setup.config().review.language, "base-mended", fault = fault.to_string()));
        Ok(setup)
    }

    /// A Semgrep pack that is no list of rules checks nothing, so the change's version of it can only add findings.
    fn with_mended_pack(&self, setup: Setup, profiles: &[String]) -> Setup {
        let is_changed = |path: &str| self.overrides.file.is_none() && self.replacements.contains_key(path);
        let Some(fault) = setup.broken_pack(is_changed) else { return setup };
        let mended = self.replacements.get_key_value(&fault.file).map(|(path, new)| (path.clone(), new.clone()));
        Setup::committed(&self.base.with(mended), self.overrides, profiles).unwrap_or(setup)
    }

    /// An error if the change leaves the files invalid, and otherwise a warning for each thing that it loosens.
    pub fn findings(&self, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        Ok([self.in_setup(locale)?, self.in_attributes(locale)?].concat())
    }

    /// The lines of `.gitattributes` that will have more files taken for generated or vendored.
    fn in_attributes(&self, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        let counts = |path: &&String| file_name(path) == ".gitattributes" && self.overrides.policy.is_none();
        let mut found = Vec::new();
        for path in self.replacements.keys().filter(counts) {
            let read = |commit: &Commit| {
                let content = Refusal::unless_invalid(commit.read(path))?.flatten().unwrap_or_default();
                let lines = (1..).zip(decode(&content).lines().map(one_line).collect::<Vec<_>>());
                Ok::<Vec<(u64, String)>, Refusal>(lines.filter(|(_, line)| marking(line).is_some()).collect())
            };
            let (old, new) = (read(self.base)?, read(&self.after())?);
            // The last line that matches a path wins, so one that only moved counts too.
            let [before, now] =
                [&old, &new].map(|lines| lines.iter().flat_map(|(_, line)| [line, "\n"]).collect::<String>());
            for Edit { old: removed, new: added } in diff_lines(&before, &now) {
                let marks = added.map(|index| &new[index as usize]).filter(|(_, line)| marking(line) == Some(true));
                let unmarks = removed.map(|index| &old[index as usize].1).filter(|line| marking(line) == Some(false));
                let lines = marks.map(|(number, line)| ("loosened-marks", *number, line));
                found.extend(lines.chain(unmarks.map(|line| ("loosened-unmarks", 1, line))).map(
                    |(key, number, line)| {
                        let message = say!(locale, "gate-loosened", what = say!(locale, key, line = clip(line, 200)));
                        finding(LOOSENED, path, number, &message, locale)
                    },
                ));
            }
        }
        Ok(found)
    }

    fn in_setup(&self, locale: Locale) -> Result<Vec<Finding>, Refusal> {
        if !self.base.has_visited(USUAL_FILE) {
            // The base's own files have not been read yet, and reading them shows which they are.
            Refusal::unless_invalid(Setup::committed(self.base, self.overrides, &[]))?;
        }
        let is_gate_file = |path: &&String| {
            FOLDERS.iter().any(|folder| path.split('/').next() == Some(folder)) || self.base.has_visited(path)
        };
        let Some(touched) = self.replacements.keys().find(is_gate_file) else { return Ok(Vec::new()) };

        let after = self.after();
        let now = match Setup::committed(&after, self.overrides, &[]) {
            Ok(now) => now,
            Err(Refusal::File(fault)) => return Ok(vec![invalid(&fault, locale)]),
            Err(Refusal::Usage(message)) => {
                return Ok(vec![invalid(&FileError { file: touched.clone(), line: 1, message }, locale)]);
            }
            Err(other) => return Err(other),
        };
        let before = match Setup::committed(self.base, self.overrides, &[]) {
            Err(fault) if fault.is_invalid() => salvage(self.base, &after, self.overrides, &[])?,
            other => other?,
        };
        let is_new = |path: &str| self.replacements.contains_key(path) || !before.has_pack(path);
        let broken_pack = now.broken_pack(is_new).map(|fault| invalid(&fault, locale));
        let loosened =
            loosening::between(&before, &now, locale).into_iter().map(|found| loosened(found, &before, &now, locale));
        Ok(broken_pack.into_iter().chain(loosened).collect())
    }

    /// The base as it would be once the change is merged.
    fn after(&self) -> Commit {
        self.base.with(self.replacements.clone())
    }
}

fn invalid(fault: &FileError, locale: Locale) -> Finding {
    let message = say!(locale, "gate-invalid", fault = fault.message.as_str());
    finding(INVALID, &fault.file, fault.line, &message, locale)
}

fn loosened(Loosening { file, near, what }: Loosening, before: &Setup, now: &Setup, locale: Locale) -> Finding {
    let config = &now.loaded.own.file;
    let names = [&config.name, &before.loaded.own.file.name];
    let config_name = names.into_iter().find(|name| !name.is_empty()).map_or(USUAL_FILE, String::as_str);
    let line = if file.is_none() { FileError::near(config_name, &config.content, &near, "").line } else { 1 };
    finding(LOOSENED, file.as_deref().unwrap_or(config_name), line, &say!(locale, "gate-loosened", what = what), locale)
}

fn finding((rule, severity): (&str, Severity), file: &str, line: u64, message: &str, locale: Locale) -> Finding {
    let line = u32::try_from(line).unwrap_or(1);
    Finding {
        // Several may share a line, and waiving one must not waive another.
        fingerprint: short_hash([rule, file, message].join("\0")),
        help: Some(Redacted::new(&say!(locale, &format!("{}-help", rule.replace('/', "-"))))),
        ..Finding::new(Origin::Analysis, rule, severity, file, (line, line), message)
    }
}

/// The rules, for `assize rules`.
pub fn describe_gate_rules(locale: Locale) -> [RuleDescription; 2] {
    [INVALID, LOOSENED].map(|(id, severity)| RuleDescription {
        id: id.to_owned(),
        severity,
        languages: Vec::new(),
        message: say!(locale, &format!("{}-rule", id.replace('/', "-"))),
        fix: Some(say!(locale, &format!("{}-help", id.replace('/', "-")))),
        cwe: None,
        fires_on: Vec::new(),
        silent_on: Vec::new(),
    })
}
