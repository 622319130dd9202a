//! What is left of a broken set-up, for judging the change that mends it.
//!
//! That change must not choose its own gate. So all of the base that can be read stays in force, and from the change
//! comes only what can make the gate stricter.

use assize_core::text::decode;
use assize_core::yaml;
use assize_host::Refusal;
use assize_scan::UserRules;
use serde_json::{Map, Value, json};

use crate::file::{ConfigFile, PLACES};
use crate::load::{Overrides, record_of};
use crate::setup::{RULES_FOLDER, Setup};
use crate::source::{Commit, Replacement, Source};
use crate::types::Config;

/// More broken files, or more settings, than any repository has.
const MAX_TRIES: usize = 200;

/// `base` without the files and settings that are at fault. `mended` is what the change leaves.
pub fn salvage(base: &Commit, mended: &Commit, overrides: &Overrides, profiles: &[String]) -> Result<Setup, Refusal> {
    let broken = match ConfigFile::find(&Source::Commit(base.clone())) {
        Err(Refusal::Usage(_)) => None,
        found => found?,
    };
    let sound =
        without_broken_files(base.with(PLACES.map(|place| (place.to_owned(), Replacement::Gone))), mended, overrides)?;
    let read = |settings: &Value| {
        let file = (PLACES[0].to_owned(), Replacement::Text(settings.to_string().into_bytes()));
        Setup::committed(&sound.with([file]), overrides, profiles)
    };

    let mut kept = json!({});
    for (section, key, value) in broken.iter().flat_map(settings).take(MAX_TRIES) {
        let mut keeps = |value: Value| {
            let mut tried = kept.clone();
            match &key {
                Some(key) if tried[&section].is_object() || tried[&section].is_null() => tried[&section][key] = value,
                _ => tried[&section] = value,
            }
            match read(&tried) {
                Ok(_) => kept = tried,
                Err(Refusal::Git(error)) => return Err(error),
                Err(_) => return Ok(false),
            }
            Ok(true)
        };
        if keeps(value.clone())? {
            continue;
        }
        // One faulty entry does not spoil its list.
        let mut sound = Vec::new();
        for entry in value.as_array().into_iter().flatten().take(MAX_TRIES) {
            sound.push(entry);
            if !keeps(json!(sound))? {
                sound.pop();
            }
        }
    }
    let mut setup = read(&kept)?;
    let policy = setup.loaded.record.policy.take();
    setup.loaded.record = record_of(broken.as_ref(), &Source::Commit(base.clone()));
    setup.loaded.record.policy = policy;
    Ok(setup)
}

/// Makes `config` as strict as `mended`, the configuration that the change leaves.
pub fn tighten(config: &mut Config, mended: &Config) {
    config.gate.fail_on = config.gate.fail_on.min(mended.gate.fail_on);
    config.gate.waivers &= mended.gate.waivers;
    config.review.require_model |= mended.review.require_model;
    let secret = mended.deliberation.secret_paths.iter().chain(&mended.deliberation.doubted_secret_paths);
    config.deliberation.trusts_single_names = false;
    config.deliberation.doubted_secret_paths.extend(secret.cloned());
}

/// A broken rule gives way to its mended version, which can only add findings. Any other broken file is left out.
fn without_broken_files(mut commit: Commit, mended: &Commit, overrides: &Overrides) -> Result<Commit, Refusal> {
    let mut last = None;
    for _ in 0..MAX_TRIES {
        let file = match Setup::committed(&commit, overrides, &[]) {
            Ok(_) => break,
            Err(Refusal::File(fault)) => fault.file,
            Err(other) => return Err(other),
        };
        let may_be_mended = file.starts_with(RULES_FOLDER) && last.as_ref() != Some(&file);
        let versions = if may_be_mended { vec![commit.read(&file)?, mended.read(&file)?] } else { Vec::new() };
        let content = sound_rules(&file, versions.iter().flatten());
        commit = commit.with([(file.clone(), content.map_or(Replacement::Gone, Replacement::Text))]);
        last = Some(file);
    }
    Ok(commit)
}

/// The rules of a file's `versions` that are sound, each from the first version in which it is. None if none is.
fn sound_rules<'v>(file: &str, versions: impl Iterator<Item = &'v Vec<u8>>) -> Option<Vec<u8>> {
    const BREAK: &str = "\n---\n";
    let text: String = versions.map(|content| format!("{BREAK}{}", decode(content).replace("\r\n", "\n"))).collect();
    let mut kept: Vec<&str> = Vec::new();
    for rule in text.split(BREAK).filter(|rule| !rule.trim().is_empty()).take(MAX_TRIES) {
        kept.push(rule);
        if UserRules::load(&[(file.to_owned(), kept.join(BREAK).into_bytes())]).is_err() {
            kept.pop();
        }
    }
    (!kept.is_empty()).then(|| kept.join(BREAK).into_bytes())
}

/// Each setting that can be read, as its section, its key there and its value.
fn settings(file: &ConfigFile) -> Vec<(String, Option<String>, Value)> {
    let parse = |text: &str| yaml::parse::<Map<String, Value>>(&file.name, text.as_bytes()).ok();
    let text = decode(&file.content);
    // A fault of syntax spoils only its own line or, failing that, its own section.
    let but_for_a_line = |lines: &[&str]| {
        let without = |line: usize| [&lines[..line], &lines[line + 1..]].concat().concat();
        parse(&lines.concat()).or_else(|| (1..lines.len().min(MAX_TRIES)).rev().find_map(|line| parse(&without(line))))
    };
    let by_section = || {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let sections = lines.chunk_by(|_, next| !next.starts_with(char::is_alphabetic));
        sections.filter_map(but_for_a_line).flatten().collect()
    };
    let mut found = Vec::new();
    for (section, value) in parse(&text).unwrap_or_else(by_section) {
        match value {
            Value::Object(keys) => {
                found.extend(keys.into_iter().map(|(key, value)| (section.clone(), Some(key), value)))
            }
            other => found.push((section, None, other)),
        }
    }
    found
}
