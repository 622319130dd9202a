//! `assize init`: writes a configuration and a CI file for the project's tools, or adds hooks to the settings of a coding agent.

mod tools;

use std::path::Path;

use anyhow::Context;
use assize_core::subject::Remote;
use assize_core::{Locale, say, text, yaml};
use assize_git::{Repository, checkout};
use assize_host::Host;
use assize_workflows::project_tools;
use serde_json::Value;
use tools::{Ci, Tools};

use super::hook::{self, Agent};
use crate::{exit_code, output};

/// The paths of the configuration file, in order of precedence. Writing the first would shadow the others, so it is
/// written only if none of them exists.
const CONFIG_PATHS: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];
const GITHUB_WORKFLOW: &str = ".github/workflows/assize.yml";
/// The possible paths of the workflow, in the order in which Forgejo looks for their folders. Gitea skips the first.
const WORKFLOWS: [&str; 3] = [".forgejo/workflows/assize.yml", ".gitea/workflows/assize.yml", GITHUB_WORKFLOW];
const GITLAB_JOB: &str = ".gitlab/assize.yml";
const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

#[derive(clap::Args)]
pub struct Arguments {
    /// Whose CI file to write, instead of the forge that the remote `origin` names
    #[arg(long, value_enum, ignore_case = true)]
    forge: Option<Forge>,
    /// Add Assize's hooks to this agent's settings instead; with --forge, do both
    #[arg(long, value_enum, ignore_case = true)]
    agent: Vec<Agent>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Forge {
    Github,
    Gitlab,
    Gitea,
    Forgejo,
}

impl Forge {
    /// Guesses the forge from the host name in `url`. The path is ignored: any forge can host a repository `gitlab`.
    fn of_remote(url: &str) -> Option<Self> {
        let host = Remote::parse(url)?.host.to_lowercase();
        host.split(['.', '-', '_', ':']).find_map(|word| match word {
            "github" => Some(Self::Github),
            "gitlab" => Some(Self::Gitlab),
            "gitea" => Some(Self::Gitea),
            "forgejo" | "codeberg" => Some(Self::Forgejo),
            _ => None,
        })
    }

    /// Returns the path and the content of each CI file for this forge.
    fn ci_files(self, root: &Path) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Github => vec![(GITHUB_WORKFLOW, include_str!("../../../templates/github.yml"))],
            Self::Gitlab => vec![
                (GITLAB_JOB, include_str!("../../../templates/gitlab.yml")),
                (GITLAB_PIPELINE, include_str!("../../../templates/gitlab-alone.yml")),
            ],
            Self::Gitea | Self::Forgejo => {
                // The forge reads only the first workflow folder that exists. Creating an earlier one would disable the
                // workflows in the folder that is in use.
                let paths = if self == Self::Gitea { &WORKFLOWS[1..] } else { &WORKFLOWS[..] };
                let in_use = paths.iter().find(|path| root.join(path).parent().is_some_and(Path::is_dir));
                vec![(*in_use.unwrap_or(&paths[0]), include_str!("../../../templates/gitea.yml"))]
            }
        }
    }
}

pub fn run(Arguments { forge, agent: agents }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = repository.work_tree().context("this repository has no work tree; run `assize init` in a checkout")?;
    let locale = assize_config::language(root);
    for agent in &agents {
        add_hooks(*agent, root, locale)?;
    }
    if !agents.is_empty() && forge.is_none() {
        return Ok(exit_code::SUCCESS);
    }

    let forge = forge.or_else(|| Forge::of_remote(&checkout::origin(&host.dir, host.deadline)?));
    let config_path = CONFIG_PATHS.into_iter().find(|path| exists(root, path)).unwrap_or(CONFIG_PATHS[0]);
    let ci_files = forge.map(|forge| forge.ci_files(root)).unwrap_or_default();
    let ci = match forge {
        None => Ci::Unknown,
        Some(_) if ci_files.iter().any(|(path, _)| exists(root, path)) => Ci::Fixed,
        Some(Forge::Gitlab) => Ci::Fixed,
        Some(Forge::Github) => Ci::Github,
        Some(Forge::Gitea | Forge::Forgejo) => Ci::Gitea,
    };
    let tools = Tools::new(project_tools::find(host, root)?, ci, existing_config(root, config_path).as_ref());
    let mut files = vec![(config_path, tools.config())];
    files.extend(ci_files.into_iter().map(|(path, template)| (path, tools.workflow(template))));
    write_missing_files(files, root, locale)?;
    output::print(&tools.report(locale))?;

    let mut steps = tools.next_steps(config_path, locale);
    steps.extend(next_steps(forge, config_path, root, locale));
    let list: String = (1..).zip(steps).map(|(number, step)| format!("  {number}. {step}\n")).collect();
    output::print(&format!("\n{}\n{list}", say!(locale, "init-next")))?;
    Ok(exit_code::SUCCESS)
}

/// Adds the hooks to the settings of `agent`, and prints what was done.
fn add_hooks(agent: Agent, root: &Path, locale: Locale) -> anyhow::Result<()> {
    let (path, was_changed) = hook::install(agent, root)?;
    let result = say!(locale, if was_changed { "init-hooks-added" } else { "init-hooks-kept" }, path = path);
    let advice = say!(locale, if agent == Agent::Codex { "init-hooks-trust" } else { "init-hooks-root" });
    output::print(&format!("{result}\n  {advice}\n"))
}

/// Whether `path` exists under `root`. A broken symbolic link counts, so that it is not overwritten.
fn exists(root: &Path, path: &str) -> bool {
    root.join(path).symlink_metadata().is_ok()
}

/// Reads the configuration that is already there. One that cannot be read names no tool.
fn existing_config(root: &Path, path: &str) -> Option<Value> {
    if !exists(root, path) {
        return None;
    }
    let bytes = assize_system::read_at_most(&root.join(path), yaml::MAX_FILE_BYTES).unwrap_or_default();
    Some(yaml::parse(path, &bytes).unwrap_or_default())
}

/// Writes each file that does not exist yet. If one of them cannot be written, none is.
fn write_missing_files(files: Vec<(&str, String)>, root: &Path, locale: Locale) -> anyhow::Result<()> {
    let (existing, missing): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, _)| exists(root, path));
    for (path, _) in &missing {
        assize_system::check_writable(&root.join(path)).with_context(|| format!("cannot write {path}"))?;
    }
    for (path, content) in missing {
        output::write_file(&root.join(path), &content)?;
        output::print(&(say!(locale, "init-wrote", path = path) + "\n"))?;
    }
    for (path, _) in existing {
        output::print(&(say!(locale, "init-kept", path = path) + "\n"))?;
    }
    Ok(())
}

/// Returns what the user still has to do by hand.
fn next_steps(forge: Option<Forge>, config_path: &str, root: &Path, locale: Locale) -> Vec<String> {
    let mut steps = match forge {
        None => vec![say!(locale, "init-no-forge")],
        Some(Forge::Gitlab) => vec![say!(locale, "init-image"), say!(locale, "init-gitlab-variables")],
        Some(_) => vec![say!(locale, "init-placeholder"), say!(locale, "init-secrets")],
    };
    if forge == Some(Forge::Github) {
        steps.push(say!(locale, "init-public"));
    }
    if forge == Some(Forge::Gitlab) && !gitlab_pipeline_includes_job(root) {
        steps.push(say!(locale, "init-include", job = GITLAB_JOB, pipeline = GITLAB_PIPELINE));
    }
    steps.push(say!(locale, "init-commit", path = config_path));
    if forge.is_some() {
        steps.push(say!(locale, "init-require"));
    }
    steps
}

/// Whether `.gitlab-ci.yml` names the file of Assize's job, outside a comment.
fn gitlab_pipeline_includes_job(root: &Path) -> bool {
    let names_job = |line: &str| line.split('#').next().is_some_and(|code| code.contains(GITLAB_JOB));
    std::fs::read(root.join(GITLAB_PIPELINE)).is_ok_and(|bytes| text::decode(&bytes).lines().any(names_job))
}
