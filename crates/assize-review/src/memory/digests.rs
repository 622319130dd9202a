//! Hashes everything that a model's review of one file depends on. While the hash stays, the file need not be read again.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::context::{Context, Footprint, lost_names};
use assize_change::{FileChange, Workspace, folders_above};
use assize_core::memory::Memory;
use assize_core::short_hash;
use assize_system::parallel;
use serde_json::json;

use crate::load::{LoadedChange, Settings};

const FILES_PER_THREAD: usize = 16;

pub(super) struct FileDigest {
    /// Covers the file's diff, the changed definitions that it uses, its instructions, the settings and the model.
    pub(super) digest: String,
    /// Whether the base has changed the file, or something that it uses, since the earlier review.
    pub(super) is_affected_by_base: bool,
}

/// The digest of each file that `model` reads, by path. `base_change` is how the base has changed, if it has.
pub(super) fn of_files<'a>(
    change: &'a LoadedChange,
    settings: &Settings,
    model: &str,
    base_change: Option<&Workspace>,
) -> BTreeMap<&'a str, FileDigest> {
    let files: Vec<&FileChange> = change.workspace.files_to_review().collect();
    let footprints = footprints(&change.context, &files);

    // For each edited definition's name: the files that edit it, each with a hash of its edit.
    let mut edits: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
    for (index, footprint) in footprints.iter().enumerate() {
        for (name, hash) in &footprint.edits {
            edits.entry(name).or_default().push((index, hash));
        }
    }
    let removed_names: BTreeSet<&str> = change.workspace.files.iter().flat_map(lost_names).collect();
    let changed_in_base = base_change.map(changed_names).unwrap_or_default();
    let settings_hash = settings_hash(settings, model);

    let mut digests = BTreeMap::new();
    for (index, (file, footprint)) in files.iter().zip(&footprints).enumerate() {
        let edits_used = footprint.uses.iter().filter_map(|name| edits.get(name.as_str())).flatten();
        let mut used: Vec<&str> = edits_used.filter(|(other, _)| *other != index).map(|(_, hash)| *hash).collect();
        used.extend(footprint.uses.iter().filter_map(|name| removed_names.get(name.as_str()).copied()));
        let folders = folders_above(file.path()).filter_map(|folder| settings.folder_instructions.get(folder));
        let instructions: Vec<&str> = folders.flatten().map(|file| file.text.as_str()).collect();
        let rest = short_hash(json!([settings_hash, instructions, used]).to_string());

        let is_affected_by_base = base_change.is_some_and(|base| base.find(file.old_path()).is_some())
            || footprint.uses.iter().any(|name| changed_in_base.contains(name.as_str()));
        digests.insert(file.path(), FileDigest { digest: Memory::digest(&footprint.view, &rest), is_affected_by_base });
    }
    digests
}

/// The names of the definitions that a change edits or removes.
fn changed_names(workspace: &Workspace) -> BTreeSet<String> {
    let files: Vec<&FileChange> = workspace.files_to_review().collect();
    let edited =
        footprints(&Context::new(workspace), &files).into_iter().flat_map(|footprint| footprint.edits.into_keys());
    let removed = workspace.files.iter().flat_map(lost_names).map(str::to_owned);
    edited.chain(removed).collect()
}

fn footprints(context: &Context, files: &[&FileChange]) -> Vec<Footprint> {
    let threads = parallel::cores().min(1 + files.len() / FILES_PER_THREAD);
    parallel::map(files, threads, |file| context.footprint(file))
}

/// A hash of what is the same for every file: the release, the model, the configuration and the guidance.
fn settings_hash(settings: &Settings, model: &str) -> String {
    let loaded = &settings.setup.loaded;
    let guidance = &settings.setup.guidance;
    // A record has only the redacted text of an operator's file, not its bytes.
    let config = loaded.operators_text.as_deref().or(loaded.record.sha256.as_deref());
    let policy = loaded.record.policy.as_ref().map(|policy| &policy.sha256);
    let rules: Vec<_> =
        guidance.sections().map(|(skill, rule)| (&rule.id, rule.min_severity, &rule.text, skill.scope())).collect();
    let instructions: Vec<_> = guidance.instructions.iter().map(|file| &file.text).collect();
    let profiles: Vec<_> = guidance.profiles.iter().map(|profile| &profile.text).collect();
    short_hash(json!([env!("CARGO_PKG_VERSION"), model, config, policy, rules, instructions, profiles]).to_string())
}
