//! Reading a central policy.

use std::path::Path;

use assize_host::files::real_path;
use assize_host::{Host, Refusal};
use serde_json::Value;

use crate::file::{ConfigFile, Layer};
use crate::keys::{Keys, data_of, keys_of};
use crate::rights::Waivers;
use crate::source::Source;

#[derive(Clone)]
pub struct Policy {
    /// With the entries of `repositories` that match.
    pub layer: Layer,
    pub(crate) folder: String,
    pub(crate) keys: Keys,
    /// The patterns of those entries.
    pub matches: Vec<String>,
}

impl Policy {
    /// The policy as it holds for the repository of `host`.
    pub(crate) fn read(host: &Host, folder: &Path, work_tree: Option<&Path>) -> Result<Self, Refusal> {
        let (shown, source) = (folder.display().to_string(), Source::Policy(folder.to_owned()));
        let file = Self::file(folder)?;
        if let Some(root) = work_tree.map(real_path).transpose()?
            && (passes_through(folder, &root)? || real_path(Path::new(&file.name))?.starts_with(&root))
        {
            return Err(Refusal::Usage(format!(
                "the policy {shown} is inside the reviewed tree, where the change could edit it; keep it outside"
            )));
        }
        let layer = Layer::new(Some(file), source)?;
        let data = data_of(&layer.file)?;
        let mut policy = Self { layer, folder: shown, keys: keys_of(&data), matches: Vec::new() };
        policy.add_entries(host, &data["repositories"])?;
        let Layer { config, file, .. } = &policy.layer;
        match config.may_waive.iter().find_map(Waivers::team) {
            Some(team) => Err(file.fault(team, format!("`{team}` is a team, and `by` takes people: list its members"))),
            None => Ok(policy),
        }
    }

    pub fn file(folder: &Path) -> Result<ConfigFile, Refusal> {
        real_path(folder)?;
        let missing = || Refusal::Usage(format!("the policy folder {} holds no .assize/config.yml", folder.display()));
        ConfigFile::find(&Source::Policy(folder.to_owned()))?.ok_or_else(missing)
    }

    fn add_entries(&mut self, host: &Host, data: &Value) -> Result<(), Refusal> {
        let entries = std::mem::take(&mut self.layer.config.repositories);
        if entries.is_empty() {
            return Ok(());
        }
        let name = host.repository_name().ok_or_else(|| {
            Refusal::Usage(
                "the policy has `repositories`, and this one's name is unknown; pass --repo OWNER/NAME".to_owned(),
            )
        })?;
        for (position, entry) in entries.into_iter().enumerate().filter(|(_, entry)| entry.matches(&name)) {
            let written = keys_of(&data[position]);
            if entry.has_empty_may_except(&written) && !self.layer.config.may_except.is_empty() {
                let cause = "an entry's `may_except` only adds, so an empty one takes nothing away; \
                             grant it in the entries that should have it";
                return Err(self.layer.file.fault(entry.pattern.as_str(), cause));
            }
            self.matches.push(entry.pattern.as_str().to_owned());
            entry.add_to(&mut self.layer.config, &written);
            self.keys.extend(written);
        }
        Ok(())
    }
}

/// A link inside the tree could be repointed by the change, so each step of the way has to be outside it.
fn passes_through(folder: &Path, root: &Path) -> Result<bool, Refusal> {
    let given = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let is_inside = |path: &Path| real_path(path).is_ok_and(|path| path.starts_with(root));
    let is_link_inside = |step: &Path| step.is_symlink() && step.parent().is_some_and(is_inside);
    Ok(real_path(folder)?.starts_with(root) || given.ancestors().any(is_link_inside))
}
