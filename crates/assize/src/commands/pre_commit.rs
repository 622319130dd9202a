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
    let without_model =
        Options { config: gate.config.clone(), policy: gate.policy()?, ..Options::new(ChangeSpec::Staged) };
    let mut options = Options {
        require_model: model.require_model,
        no_model: no_model.no_model,
        max_cost_usd: model.max_cost,
        ..without_model.clone()
    };
    let mut with_model = host.clone();
    with_model.models = no_model.settings(&model)?;

    let reference = |name| environment::variable(name).filter(|name| !name.is_empty());
    // For a push, or with `--from-ref`, pre-commit names a range of commits.
    if let Some(base) = reference("PRE_COMMIT_FROM_REF") {
        options.change = match (reference("PRE_COMMIT_REMOTE_BRANCH"), reference("PRE_COMMIT_TO_REF")) {
            (Some(branch), Some(head)) => {
                ChangeSpec::Push { branch: branch.trim_start_matches("refs/heads/").to_owned(), before: base, head }
            }
            (_, head) => ChangeSpec::Range { base, head },
        };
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
    let whole_files: Vec<String> =
        files.iter().map(|file| path_in_git(file.strip_prefix(".").unwrap_or(file))).collect();
    // pre-commit does not say whether it runs for a commit or with `--all-files`. Only the file names tell.
    if whole_files.iter().all(|path| staged.contains(path)) {
        return check(with_model, options);
    }
    // In a merge, pre-commit names only the files that were in conflict.
    let of_staged = if staged.is_empty() { 0 } else { check(with_model, options)? };
    let locale = assize_config::language(&host.dir);
    host.progress.log(&say!(locale, "whole-files", count = files.len()));
    Ok(check(host, Options { whole_files, ..without_model })?.max(of_staged))
}

fn check(host: Host, options: Options) -> anyhow::Result<u8> {
    let report = super::review::review_in_time(&host, options)?;
    log::save(&host, &report.audit);
    Ok(output::final_exit_code(report.verdict.exit_code(), [output::print(&render::terminal(&report.audit))]))
}
