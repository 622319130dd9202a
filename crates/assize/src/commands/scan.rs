//! `assize scan`: whole files, with the scanners alone.

use std::path::{Path, PathBuf};

use anyhow::Context;
use assize_git::{ChangeSpec, Repository, path_in_git};
use assize_host::Host;
use assize_review::Options;

use super::delivery::OutputFlags;
use super::flags::GateFlags;
use super::review::review_in_time;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, as they are on disk; the whole repository if none is given
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    outputs: OutputFlags,
}

pub fn run(Arguments { paths, gate, outputs }: Arguments, host: Host) -> anyhow::Result<u8> {
    let repository = Repository::discover(&host.dir, host.deadline).ok();
    let root = repository.as_ref().and_then(Repository::work_tree).unwrap_or(&host.dir).canonicalize()?;
    let policy = gate.policy()?;
    let mut whole_files: Vec<String> =
        paths.iter().map(|path| from_root(&host.dir.join(path), &root)).collect::<Result<_, _>>()?;
    if paths.is_empty() {
        // The empty path is the repository's root.
        whole_files.push(String::new());
    }
    let options =
        Options { policy, config: gate.config, no_model: true, whole_files, ..Options::new(ChangeSpec::Auto) };

    let mut inputs: Vec<_> = paths.iter().map(|path| ("PATH", Some(path.as_path()))).collect();
    inputs.push(("--config", options.config.as_deref()));
    let earlier_results = outputs.prepare(None, &inputs, None)?;
    let report = earlier_results.restore_if_refused(review_in_time(&host, options))?;
    Ok(output::final_exit_code(report.verdict.exit_code(), outputs.deliver(&report.audit)))
}

/// `path` as git names it, from the repository's `root`.
fn from_root(path: &Path, root: &Path) -> anyhow::Result<String> {
    let real = path.canonicalize().with_context(|| format!("cannot scan {}", path.display()))?;
    let inside = real.strip_prefix(root).ok();
    inside.map(path_in_git).with_context(|| format!("cannot scan {}: it is outside {}", path.display(), root.display()))
}
