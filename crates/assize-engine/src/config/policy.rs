//! Reading a central policy.

use std::path::Path;

use super::file::{ConfigFile, Layer};
use super::source::Source;
use crate::Refusal;
use crate::files::real_path;

#[derive(Clone)]
pub(crate) struct Policy {
    pub(crate) layer: Layer,
    pub(super) folder: String,
}

impl Policy {
    pub(super) fn read(folder: &Path, work_tree: Option<&Path>) -> Result<Self, Refusal> {
        let shown = folder.display().to_string();
        real_path(folder)?;
        let source = Source::Policy(folder.to_owned());
        let Some(file) = ConfigFile::find(&source)? else {
            return Err(Refusal::Usage(format!("the policy folder {shown} holds no .assize/config.yml")));
        };
        if let Some(root) = work_tree.map(real_path).transpose()?
            && (passes_through(folder, &root)? || real_path(Path::new(&file.name))?.starts_with(&root))
        {
            return Err(Refusal::Usage(format!(
                "the policy {shown} is inside the reviewed tree, where the change could edit it; keep it outside"
            )));
        }
        Ok(Self { layer: Layer::new(Some(file), source)?, folder: shown })
    }
}

/// A link inside the tree could be repointed by the change, so each step of the way has to be outside it.
fn passes_through(folder: &Path, root: &Path) -> Result<bool, Refusal> {
    let given = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let is_inside = |path: &Path| real_path(path).is_ok_and(|path| path.starts_with(root));
    let is_link_inside = |step: &Path| step.is_symlink() && step.parent().is_some_and(is_inside);
    Ok(real_path(folder)?.starts_with(root) || given.ancestors().any(is_link_inside))
}
