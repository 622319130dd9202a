//! The flags that select the change to review.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use assize_git::ChangeSpec;
use assize_host::files::read_file;

const MAX_PATCH_BYTES: u64 = 64 << 20;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "The change (default: all that the branch and work tree add, else the last commit)")]
pub struct ChangeFlags {
    /// What HEAD adds to REF, from their merge base
    #[arg(long, value_name = "REF", conflicts_with_all = ["commit", "staged", "patch"])]
    base: Option<String>,
    /// With --base: review up to REF instead of HEAD
    #[arg(long, value_name = "REF", requires = "base", conflicts_with_all = ["uncommitted", "commit", "staged", "patch"])]
    head: Option<String>,
    /// One commit, against its first parent
    #[arg(long, value_name = "REV", group = "kind")]
    commit: Option<String>,
    /// What is staged
    #[arg(long, group = "kind")]
    staged: bool,
    /// All uncommitted work, untracked files too; with --base, the commits as well
    #[arg(long, group = "kind")]
    uncommitted: bool,
    /// A patch applied to HEAD; `-` reads it from stdin
    #[arg(long, value_name = "FILE", group = "kind")]
    patch: Option<PathBuf>,
}

impl ChangeFlags {
    /// Returns the value of `--patch`.
    pub fn patch(&self) -> Option<&Path> {
        self.patch.as_deref()
    }

    /// Returns the change that the flags select. With `--patch`, this reads the patch.
    pub fn into_spec(self) -> anyhow::Result<ChangeSpec> {
        Ok(match self {
            Self { patch: Some(path), .. } => ChangeSpec::Patch { patch: read_patch(&path)?, onto: None },
            Self { commit: Some(revision), .. } => ChangeSpec::Commit(revision),
            Self { staged: true, .. } => ChangeSpec::Staged,
            Self { uncommitted: true, base, .. } => ChangeSpec::Uncommitted { base },
            Self { base: Some(base), head, .. } => ChangeSpec::Range { base, head },
            _ => ChangeSpec::Auto,
        })
    }
}

/// Reads a patch from the file `path`, or from stdin if `path` is `-`.
fn read_patch(path: &Path) -> anyhow::Result<Vec<u8>> {
    if path.as_os_str() != "-" {
        return Ok(read_file(path, MAX_PATCH_BYTES)?);
    }
    let mut patch = Vec::new();
    std::io::stdin().take(MAX_PATCH_BYTES + 1).read_to_end(&mut patch).context("cannot read the patch from stdin")?;
    ensure!(patch.len() as u64 <= MAX_PATCH_BYTES, "the patch is larger than the limit of {MAX_PATCH_BYTES} bytes");
    Ok(patch)
}
