//! `assize init`.

use std::path::Path;

use anyhow::Context;
use assize_core::subject::Remote;
use assize_core::{say, text};
use assize_git::{Repository, checkout};
use assize_host::Host;

use super::hook::{self, Agent};
use crate::output;

/// The first would hide the others, so it is written only if none is there.
const CONFIG_PLACES: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];
const GITHUB_WORKFLOW: &str = ".github/workflows/assize.yml";
/// In the order in which Forgejo looks for their folders. Gitea starts at the second.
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
    /// Goes by the words of the host's name alone: a repository called `gitlab` may live anywhere.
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

    /// Each file's path and content.
    fn files(self, root: &Path) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Github => vec![(GITHUB_WORKFLOW, include_str!("../../templates/github.yml"))],
            Self::Gitlab => vec![
                (GITLAB_JOB, include_str!("../../templates/gitlab.yml")),
                (GITLAB_PIPELINE, include_str!("../../templates/gitlab-alone.yml")),
            ],
            Self::Gitea | Self::Forgejo => {
                // Only the first of these folders that exists is read: making one would switch off the others.
                let places = &WORKFLOWS[usize::from(self == Self::Gitea)..];
                let in_use = places.iter().find(|path| root.join(path).parent().is_some_and(Path::is_dir));
                vec![(*in_use.unwrap_or(&places[0]), include_str!("../../templates/gitea.yml"))]
            }
        }
    }
}

pub fn run(Arguments { forge, agent: agents }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = repository.work_tree().context("this repository has no work tree; run `assize init` in a checkout")?;
    let locale = assize_config::language(root);
    for agent in &agents {
        let (path, is_new) = hook::install(*agent, root)?;
        let said = say!(locale, if is_new { "init-hooks-added" } else { "init-hooks-kept" }, path = path);
        let advice = say!(locale, if *agent == Agent::Codex { "init-hooks-trust" } else { "init-hooks-root" });
        output::print(&format!("{said}\n  {advice}\n"))?;
    }
    if !agents.is_empty() && forge.is_none() {
        return Ok(0);
    }
    let forge = forge.or_else(|| Forge::of_remote(&checkout::origin(&host.dir, host.deadline)?));

    // A link that leads nowhere is still somebody's file.
    let exists = |path: &str| root.join(path).symlink_metadata().is_ok();
    let config = CONFIG_PLACES.into_iter().find(|path| exists(path)).unwrap_or(CONFIG_PLACES[0]);
    let mut files = vec![(config, include_str!("../../templates/config.yml"))];
    files.extend(forge.into_iter().flat_map(|forge| forge.files(root)));
    let (kept, new): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, _)| exists(path));
    for (path, _) in &new {
        assize_system::check_writable(&root.join(path)).with_context(|| format!("cannot write {path}"))?;
    }
    for (path, content) in new {
        output::save(Some(&root.join(path)), || Ok(content.to_owned()))?;
        output::print(&(say!(locale, "init-wrote", path = path) + "\n"))?;
    }
    for (path, _) in kept {
        output::print(&(say!(locale, "init-kept", path = path) + "\n"))?;
    }

    let mut steps = match forge {
        None => vec![say!(locale, "init-no-forge")],
        Some(Forge::Gitlab) => vec![say!(locale, "init-image"), say!(locale, "init-gitlab-variables")],
        Some(_) => vec![say!(locale, "init-placeholder"), say!(locale, "init-secrets")],
    };
    steps.extend((forge == Some(Forge::Github)).then(|| say!(locale, "init-public")));
    if forge == Some(Forge::Gitlab) && !includes_job(root) {
        steps.push(say!(locale, "init-include", job = GITLAB_JOB, pipeline = GITLAB_PIPELINE));
    }
    steps.push(say!(locale, "init-commit", path = config));
    steps.extend(forge.map(|_| say!(locale, "init-require")));
    let steps: String = steps.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}\n")).collect();
    output::print(&format!("\n{}\n{steps}", say!(locale, "init-next")))?;
    Ok(0)
}

fn includes_job(root: &Path) -> bool {
    let names_job = |line: &str| line.split('#').next().is_some_and(|code| code.contains(GITLAB_JOB));
    std::fs::read(root.join(GITLAB_PIPELINE)).is_ok_and(|bytes| text::decode(&bytes).lines().any(names_job))
}
