//! `assize scan`: whole files, with the scanners alone.

use std::path::{Path, PathBuf};

use anyhow::Context;
use assize_git::{ChangeSpec, Repository, path_in_git};
use assize_host::Host;
use assize_review::{Options, Report, review_watched};

use super::delivery::OutputFlags;
use super::flags::GateFlags;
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
    let mut options = Options::new(ChangeSpec::Auto);
    options.policy = gate.policy()?;
    options.config = gate.config;
    options.no_model = true;
    options.whole_files = paths.iter().map(|path| from_root(&host.dir.join(path), &root)).collect::<Result<_, _>>()?;
    options.whole_files.extend(paths.is_empty().then(String::new));
    let scanned = paths.iter().map(|path| ("PATH", Some(path.as_path())));
    let inputs: Vec<_> = scanned.chain([("--config", options.config.as_deref())]).collect();
    let replaced = outputs.prepare(None, &inputs, None)?;
    let report = replaced.restore_if_refused(review_in_time(host, options))?;
    let code = report.verdict.exit_code();
    Ok(output::settle(code, outputs.deliver(&report.audit)))
}

pub(super) fn review_in_time(host: Host, options: Options) -> anyhow::Result<Report> {
    super::review::in_time(host.deadline, move |interim| Ok(review_watched(&host, &options, &interim)?))
}

fn from_root(path: &Path, root: &Path) -> anyhow::Result<String> {
    let real = path.canonicalize().with_context(|| format!("cannot scan {}", path.display()))?;
    let inside = real.strip_prefix(root).ok();
    inside.map(path_in_git).with_context(|| format!("cannot scan {}: it is outside {}", path.display(), root.display()))
}
