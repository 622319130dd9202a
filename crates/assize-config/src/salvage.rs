//! Recovers the valid parts of a broken setup, in order to review the change that fixes it.
//!
//! That change must not choose its own gate. So every part of the base's setup that can be read stays in force, and
//! the change contributes only what can make the gate stricter.

use assize_core::text::decode;
use assize_core::yaml;
use assize_git::GitError;
use assize_host::Refusal;
use assize_scan::UserRules;
use serde_json::{Map, Value, json};

use crate::commit::{Commit, Replacement};
use crate::config::Config;
use crate::file::{CONFIG_PATHS, ConfigFile};
use crate::load::{Overrides, config_record};
use crate::setup::{RULES_FOLDER, Setup};
use crate::source::FileSource;

/// The limit on each loop of trial and error. No real repository has this many broken files or settings.
const MAX_TRIES: usize = 200;

/// Returns the setup of `base` without its invalid files and settings. `fixed` is `base` with the change applied.
pub fn salvage(base: &Commit, fixed: &Commit, overrides: &Overrides, profiles: &[String]) -> Result<Setup, Refusal> {
    let base_source = FileSource::Commit(base.clone());
    let broken_file = match ConfigFile::find(&base_source) {
        Err(Refusal::Usage(_)) => None,
        other => other?,
    };
    let without_config = base.with(CONFIG_PATHS.map(|path| (path.to_owned(), Replacement::Gone)));
    let commit = without_broken_files(without_config, fixed, overrides)?;

    let mut builder = ConfigBuilder { commit, overrides, profiles, accepted: json!({}) };
    if let Some(file) = &broken_file {
        for setting in readable_settings(file).iter().take(MAX_TRIES) {
            builder.add_valid_part(setting)?;
        }
    }
    let mut setup = builder.load(&builder.accepted)?;

    // The record names the base's real file, and not the one that was built here.
    let policy_record = setup.loaded.record.policy.take();
    setup.loaded.record = config_record(broken_file.as_ref(), &base_source);
    setup.loaded.record.policy = policy_record;
    Ok(setup)
}

/// Makes `config` at least as strict as `fixed`, which is the configuration after the change.
pub fn tighten(config: &mut Config, fixed: &Config) {
    config.gate.fail_on = config.gate.fail_on.min(fixed.gate.fail_on);
    config.gate.waivers &= fixed.gate.waivers;
    config.review.require_model |= fixed.review.require_model;
    let secret_paths = fixed.deliberation.secret_paths.iter().chain(&fixed.deliberation.untrusted_secret_paths);
    config.deliberation.untrusted_secret_paths.extend(secret_paths.cloned());
    config.deliberation.trusts_exact_paths = false;
}

/// One setting of a configuration file, such as `gate.fail_on` or `ignore`.
struct Setting {
    section: String,
    /// The key inside the section, or `None` if the section is not a map.
    key: Option<String>,
    value: Value,
}

/// Builds a configuration file one setting at a time, and keeps only the settings with which the setup still loads.
struct ConfigBuilder<'a> {
    /// The base without its configuration file and without its other broken files.
    commit: Commit,
    overrides: &'a Overrides,
    profiles: &'a [String],
    /// The settings that have been kept so far.
    accepted: Value,
}

impl ConfigBuilder<'_> {
    /// Loads the setup with `settings` as the content of the configuration file.
    fn load(&self, settings: &Value) -> Result<Setup, Refusal> {
        let file = (CONFIG_PATHS[0].to_owned(), Replacement::Text(settings.to_string().into_bytes()));
        Setup::committed(&self.commit.with([file]), self.overrides, self.profiles)
    }

    /// Adds `setting` if it is valid. If it is an invalid list, adds the valid entries of the list.
    fn add_valid_part(&mut self, setting: &Setting) -> Result<(), GitError> {
        if self.try_set(setting, setting.value.clone())? {
            return Ok(());
        }
        let Some(entries) = setting.value.as_array() else { return Ok(()) };
        let mut valid_entries = Vec::new();
        for entry in entries.iter().take(MAX_TRIES) {
            valid_entries.push(entry);
            if !self.try_set(setting, json!(valid_entries))? {
                valid_entries.pop();
            }
        }
        Ok(())
    }

    /// Sets the key of `setting` to `value` if the setup loads with it, and returns whether it did.
    fn try_set(&mut self, setting: &Setting, value: Value) -> Result<bool, GitError> {
        let mut candidate = self.accepted.clone();
        let section = &mut candidate[&setting.section];
        match &setting.key {
            Some(key) if section.is_object() || section.is_null() => section[key] = value,
            _ => *section = value,
        }
        match self.load(&candidate) {
            Ok(_) => {
                self.accepted = candidate;
                Ok(true)
            }
            Err(Refusal::Git(error)) => Err(error),
            Err(_) => Ok(false),
        }
    }
}

/// Removes broken files from `commit` until its setup loads.
///
/// A broken file of rules is repaired instead: it keeps its valid rules, and each invalid rule is replaced by its
/// version in `fixed`. That is safe because a rule can only add findings.
fn without_broken_files(mut commit: Commit, fixed: &Commit, overrides: &Overrides) -> Result<Commit, Refusal> {
    let mut previous_file = None;
    for _ in 0..MAX_TRIES {
        let file = match Setup::committed(&commit, overrides, &[]) {
            Ok(_) => break,
            Err(Refusal::File(error)) => error.file,
            Err(other) => return Err(other),
        };
        let failed_after_repair = previous_file.as_ref() == Some(&file);
        let replacement = if file.starts_with(RULES_FOLDER) && !failed_after_repair {
            let versions = [commit.read(&file)?, fixed.read(&file)?];
            valid_rules(&file, versions.iter().flatten()).map_or(Replacement::Gone, Replacement::Text)
        } else {
            Replacement::Gone
        };
        commit = commit.with([(file.clone(), replacement)]);
        previous_file = Some(file);
    }
    Ok(commit)
}

/// Builds a file from the valid rules in `versions`, or returns `None` if no rule is valid.
///
/// Each rule is taken from the first version in which it is valid.
fn valid_rules<'v>(file: &str, versions: impl Iterator<Item = &'v Vec<u8>>) -> Option<Vec<u8>> {
    const SEPARATOR: &str = "\n---\n";
    let text: String =
        versions.map(|content| format!("{SEPARATOR}{}", decode(content).replace("\r\n", "\n"))).collect();
    let mut valid: Vec<&str> = Vec::new();
    for rule in text.split(SEPARATOR).filter(|rule| !rule.trim().is_empty()).take(MAX_TRIES) {
        valid.push(rule);
        if UserRules::load(&[(file.to_owned(), valid.join(SEPARATOR).into_bytes())]).is_err() {
            valid.pop();
        }
    }
    (!valid.is_empty()).then(|| valid.join(SEPARATOR).into_bytes())
}

/// Returns every setting that can be parsed from a file that may contain syntax errors.
fn readable_settings(file: &ConfigFile) -> Vec<Setting> {
    let text = decode(&file.content);
    let sections = parse_map(&file.name, &text).unwrap_or_else(|| parse_by_section(&file.name, &text));
    let mut settings = Vec::new();
    for (section, value) in sections {
        match value {
            Value::Object(keys) => {
                for (key, value) in keys {
                    settings.push(Setting { section: section.clone(), key: Some(key), value });
                }
            }
            value => settings.push(Setting { section, key: None, value }),
        }
    }
    settings
}

/// Parses each top-level section separately, so that a syntax error loses only its line or, at worst, its section.
fn parse_by_section(file_name: &str, text: &str) -> Map<String, Value> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let sections = lines.chunk_by(|_, next| !next.starts_with(char::is_alphabetic));
    sections.filter_map(|section| parse_skipping_one_line(file_name, section)).flatten().collect()
}

/// Parses `lines`. If that fails, retries without one line at a time, from the last line back to the second.
fn parse_skipping_one_line(file_name: &str, lines: &[&str]) -> Option<Map<String, Value>> {
    if let Some(map) = parse_map(file_name, &lines.concat()) {
        return Some(map);
    }
    (1..lines.len().min(MAX_TRIES)).rev().find_map(|skipped| {
        let text = lines[..skipped].concat() + &lines[skipped + 1..].concat();
        parse_map(file_name, &text)
    })
}

fn parse_map(file_name: &str, text: &str) -> Option<Map<String, Value>> {
    yaml::parse(file_name, text.as_bytes()).ok()
}
