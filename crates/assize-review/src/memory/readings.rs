//! What a model's reading of each file depends on. While none of that changes, the reading holds.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::context::{Context, Footprint, lost_names};
use assize_change::{FileChange, Workspace, folders_above};
use assize_core::short_hash;
use assize_system::parallel;
use serde_json::json;

use crate::input::Input;

/// One file's reading.
pub(super) struct Dependence {
    /// The hash of the file's own diff, and then that of all else that bears on it.
    pub(super) digest: String,
    /// Whether the base has changed the file or something that it uses, since the earlier review.
    pub(super) is_shaken: bool,
}

pub(super) fn view_of(digest: &str) -> &str {
    digest.split('-').next().unwrap_or_default()
}

/// By path, for each file that a model reads. `moved` is how the base has changed.
pub(super) fn dependences<'i>(
    input: &'i Input,
    model: &str,
    moved: Option<&Workspace>,
) -> BTreeMap<&'i str, Dependence> {
    let files: Vec<&FileChange> = input.workspace.files_to_review().collect();
    let own = footprints(&input.context, &files);
    let mut edits: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
    for (index, footprint) in own.iter().enumerate() {
        footprint.edits.iter().for_each(|(name, hash)| edits.entry(name).or_default().push((index, hash)));
    }
    let in_base = moved.map(|moved| footprints(&Context::new(moved), &moved.files_to_review().collect::<Vec<_>>()));
    let in_base = in_base.iter().flatten().flat_map(|footprint| footprint.edits.keys()).map(String::as_str);
    let in_base: BTreeSet<&str> =
        in_base.chain(moved.iter().flat_map(|moved| moved.files.iter()).flat_map(lost_names)).collect();
    let lost: BTreeSet<&str> = input.workspace.files.iter().flat_map(lost_names).collect();

    let setup = setup(input, model);
    let dependence = |(index, (file, footprint)): (usize, (&&'i FileChange, &Footprint))| {
        let used = footprint.uses.iter().filter_map(|name| edits.get(name.as_str())).flatten();
        let used = used.filter(|(other, _)| *other != index).map(|(_, hash)| *hash);
        let used: Vec<&str> =
            used.chain(footprint.uses.iter().filter_map(|name| lost.get(name.as_str()).copied())).collect();
        let folders = folders_above(file.path()).filter_map(|folder| input.folder_instructions.get(folder));
        let instructions: Vec<&str> = folders.flatten().map(|file| file.text.as_str()).collect();
        let digest = format!("{}-{}", footprint.view, short_hash(json!([setup, instructions, used]).to_string()));
        let is_shaken = moved.is_some_and(|moved| moved.find(file.old_path()).is_some())
            || footprint.uses.iter().any(|name| in_base.contains(name.as_str()));
        (file.path(), Dependence { digest, is_shaken })
    };
    files.iter().zip(&own).enumerate().map(dependence).collect()
}

fn footprints(context: &Context, files: &[&FileChange]) -> Vec<Footprint> {
    const FILES_PER_THREAD: usize = 16;
    parallel::map(files, parallel::cores().min(1 + files.len() / FILES_PER_THREAD), |file| context.footprint(file))
}

/// A hash of all that is the same for every file: the release, the model, the configuration and the guidance.
fn setup(input: &Input, model: &str) -> String {
    let (loaded, guidance) = (&input.setup.loaded, &input.setup.guidance);
    // A record has only the redacted text of an operator's file, not its bytes.
    let config = loaded.operators_text.as_deref().or(loaded.record.sha256.as_deref());
    let policy = loaded.record.policy.as_ref().map(|policy| &policy.sha256);
    let rules: Vec<_> =
        guidance.sections().map(|(skill, rule)| (&rule.id, rule.floor, &rule.text, skill.scope())).collect();
    let instructions: Vec<_> = guidance.instructions.iter().map(|file| &file.text).collect();
    let profiles: Vec<_> = guidance.profiles.iter().map(|profile| &profile.text).collect();
    short_hash(json!([env!("CARGO_PKG_VERSION"), model, config, policy, rules, instructions, profiles]).to_string())
}
