//! `assize pre-commit`: checking what the pre-commit framework asks for.

use std::collections::HashSet;
use std::path::PathBuf;

use assize_core::say;
use assize_git::{ChangeSpec, Repository, path_in_git};
use assize_host::Host;
use assize_review::Options;

use super::flags::{GateFlags, ModelFlags, NoModel};
use crate::{environment, log, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files that pre-commit names. Unless all are staged, they are checked whole, by the scanners alone
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    no_model: NoModel,
    #[command(flatten)]
    gate: GateFlags,
}

pub fn run(Arguments { files, model, no_model, gate }: Arguments, host: Host) -> anyhow::Result<u8> {
    let mut options = Options::new(ChangeSpec::Staged);
    options.config.clone_from(&gate.config);
    options.policy = gate.policy()?;
    let mut whole = options.clone();
    options.require_model = model.require_model;
    options.no_model = no_model.no_model;
    options.max_cost_usd = model.max_cost;
    let mut with_model = host.clone();
    with_model.models = no_model.settings(&model)?;

    let reference = |name| environment::variable(name).filter(|name| !name.is_empty());
    if let Some(base) = reference("PRE_COMMIT_FROM_REF") {
        options.change = ChangeSpec::Range { base, head: reference("PRE_COMMIT_TO_REF") };
        return check(with_model, options);
    }

    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let staged = repository.change(&ChangeSpec::Staged)?;
    // For a push of a whole history, pre-commit names the files that are checked out, whichever branch is pushed.
    if let Some(branch) = reference("PRE_COMMIT_LOCAL_BRANCH") {
        let pushed = repository.change(&ChangeSpec::Commit(branch.clone()))?.head;
        anyhow::ensure!(pushed == staged.head, "check out {branch} to have its first push checked");
    }
    let staged: HashSet<String> = staged.files.into_iter().map(|file| file.path).collect();
    whole.whole_files = files.iter().map(|file| path_in_git(file.strip_prefix(".").unwrap_or(file))).collect();
    // Nothing but the names tells `--all-files` from a commit.
    if whole.whole_files.iter().all(|path| staged.contains(path)) {
        return check(with_model, options);
    }
    // In a merge, pre-commit names only the files that were in conflict.
    let of_staged = if staged.is_empty() { 0 } else { check(with_model, options)? };
    let locale = assize_config::language(&host.dir);
    host.progress.log(&say!(locale, "whole-files", count = files.len()));
    Ok(check(host, whole)?.max(of_staged))
}

fn check(host: Host, options: Options) -> anyhow::Result<u8> {
    let report = super::scan::review_in_time(host.clone(), options)?;
    let code = report.verdict.exit_code();
    let audit = report.audit;
    log::keep(&host, &audit);
    Ok(output::settle(code, [output::print(&render::terminal(&audit))]))
}
