//! Reads a central policy: configuration that is kept outside the repository, and that the repository cannot loosen.

mod address;
mod entries;
pub(crate) mod merge;

use std::cell::LazyCell;
use std::path::Path;

use assize_core::subject::Remote;
use assize_host::files::real_path;
use assize_host::{Host, Refusal};
use serde_json::Value;

use crate::file::{ConfigFile, Layer};
use crate::keys::{Keys, keys_of, parse_untyped};
use crate::sections::{Repositories, Waivers};
use crate::source::FileSource;

/// A central policy, as it applies to one repository.
#[derive(Clone)]
pub struct Policy {
    /// The policy's configuration, with the matching entries of `repositories` applied.
    pub layer: Layer,
    /// The policy's folder, as messages and records name it.
    pub(crate) folder: String,
    /// The keys that the policy or one of its matching entries sets.
    pub(crate) explicit_keys: Keys,
    /// The patterns of the matching entries of `repositories`.
    pub matches: Vec<String>,
    /// Whether `repositories` has any entry, so that the policy depends on the repository's name.
    pub has_entries: bool,
}

impl Policy {
    /// Reads the policy in `folder` for the repository of `host`. A policy inside `work_tree` is refused.
    pub(crate) fn read(host: &Host, folder: &Path, work_tree: Option<&Path>) -> Result<Self, Refusal> {
        let folder_name = folder.display().to_string();
        let file = Self::file(folder)?;
        if let Some(work_tree) = work_tree
            && is_editable_from(work_tree, folder, &file)?
        {
            return Err(Refusal::Usage(format!(
                "the policy {folder_name} is inside the reviewed tree, where the change could edit it; keep it outside"
            )));
        }
        let layer = Layer::new(Some(file), FileSource::Policy(folder.to_owned()))?;
        let data = parse_untyped(&layer.file)?;
        let has_entries = !layer.config.repositories.is_empty();
        let mut policy =
            Self { layer, has_entries, folder: folder_name, explicit_keys: keys_of(&data), matches: Vec::new() };
        policy.apply_matching_entries(host, &data["repositories"])?;
        if let Some(team) = policy.layer.config.may_waive.iter().find_map(Waivers::team) {
            let message = format!("`{team}` is a team, and `by` takes people: list its members");
            return Err(policy.layer.file.error_near(team, message));
        }
        Ok(policy)
    }

    /// Reads the configuration file of the policy in `folder`.
    pub fn file(folder: &Path) -> Result<ConfigFile, Refusal> {
        // A folder that does not exist gets its own error.
        real_path(folder)?;
        let missing = || Refusal::Usage(format!("the policy folder {} holds no .assize/config.yml", folder.display()));
        ConfigFile::find(&FileSource::Policy(folder.to_owned()))?.ok_or_else(missing)
    }

    /// Applies the entries of `repositories` that match this repository. `untyped_entries` is the same list, untyped.
    fn apply_matching_entries(&mut self, host: &Host, untyped_entries: &Value) -> Result<(), Refusal> {
        let all_entries = std::mem::take(&mut self.layer.config.repositories);
        if all_entries.is_empty() {
            return Ok(());
        }
        let Some(name) = host.repository_name() else {
            let message = "the policy has `repositories`, and this one's name is unknown; pass --repo OWNER/NAME";
            return Err(Refusal::Usage(message.to_owned()));
        };
        self.ensure_none_is_missed(host, &name, &all_entries, untyped_entries)?;
        for (index, entry) in all_entries.into_iter().enumerate().filter(|(_, entry)| entry.matches(&name)) {
            let explicit_keys = keys_of(&untyped_entries[index]);
            // `may_except: []` looks as if it revoked the policy's general `may_except`, but it does not.
            let has_empty_may_except = explicit_keys.contains("may_except") && entry.may_except.is_empty();
            if has_empty_may_except && !self.layer.config.may_except.is_empty() {
                let message = "an entry's `may_except` only adds, so an empty one takes nothing away; \
                               grant it in the entries that should have it";
                return Err(self.layer.file.error_near(entry.pattern.as_str(), message));
            }
            self.matches.push(entry.pattern.as_str().to_owned());
            entries::apply(entry, &mut self.layer.config, &explicit_keys);
            self.explicit_keys.extend(explicit_keys);
        }
        Ok(())
    }

    /// Refuses to go on if an entry that does not match `name` may still be meant for this repository.
    fn ensure_none_is_missed(
        &self,
        host: &Host,
        name: &str,
        entries: &[Repositories],
        untyped_entries: &Value,
    ) -> Result<(), Refusal> {
        let addresses = LazyCell::new(|| host.repository_addresses());
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.matches(name)) {
            let pattern = &entry.pattern;
            if addresses.iter().any(|url| address::may_name(pattern, url)) {
                return Err(Refusal::Usage(format!(
                    "the policy's entry `{}` may be meant for this repository, whose address gives the name `{name}`; \
                     pass --repo with the name as the policy writes it",
                    pattern.as_str()
                )));
            }
            let written = untyped_entries[index]["match"].as_str().unwrap_or_default();
            if Remote::parse(written).is_some() && address::may_hold_name(pattern, name) {
                let message = format!("this address may be that of `{name}`; write `match` as a name, with no host");
                return Err(self.layer.file.error_near(written, message));
            }
        }
        Ok(())
    }
}

/// Whether a change to `work_tree` could alter the policy that is in `folder` and has the configuration `file`.
fn is_editable_from(work_tree: &Path, folder: &Path, file: &ConfigFile) -> Result<bool, Refusal> {
    let root = real_path(work_tree)?;
    if real_path(folder)?.starts_with(&root) || passes_through_link_in(&root, folder) {
        return Ok(true);
    }
    Ok(real_path(Path::new(&file.name))?.starts_with(&root))
}

/// Whether the path `folder` goes through a symbolic link inside `root`, which a change could point somewhere else.
fn passes_through_link_in(root: &Path, folder: &Path) -> bool {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let is_inside_root = |path: &Path| real_path(path).is_ok_and(|path| path.starts_with(root));
    folder.ancestors().any(|ancestor| ancestor.is_symlink() && ancestor.parent().is_some_and(is_inside_root))
}
