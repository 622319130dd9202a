//! The `context_pack` tool, which packs files of the project for a model to read.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use assize_config::language;
use assize_core::text::estimate_tokens;
use assize_pack::{Options, markdown, pack, retrieval};

use super::answer::Answer;
use super::call::{Operator, Request};
use super::search::Search;
use crate::render;

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContextPack {
    /// Files and folders, relative to the server's folder and inside it. `.` is all of it.
    #[schemars(length(min = 1))]
    paths: Vec<PathBuf>,
    /// What the pack is for. It decides which files come first.
    brief: String,
    /// The size in tokens, instead of the configuration's. The server caps it at what a client takes.
    budget: Option<u64>,
    /// The reader's role, for the configuration's budget by role.
    role: Option<String>,
    /// Earlier audit or council records, as paths.
    #[serde(default)]
    history: Vec<PathBuf>,
    /// Text files to attach, as paths.
    #[serde(default)]
    attach: Vec<PathBuf>,
    /// Add the best excerpts from an index.
    retrieve: Option<Search>,
}

impl Request for ContextPack {
    const NAME: &'static str = "context_pack";
    const TITLE: &'static str = "Pack files for a brief";
    const ASKS_A_MODEL: bool = false;
    const EXPENDABLE: &'static [&'static str] = &["/dropped", "/layers/L7/manifest/files"];
    const DESCRIPTION: &'static str = "Pack files of the project into eight sealed layers under a budget of tokens, \
        those that bear most on the brief first, with secrets redacted. A named file comes whole if it fits.";

    fn answer(self, Operator { host, max_result_bytes, .. }: &Operator) -> anyhow::Result<Answer> {
        ensure!(!self.paths.is_empty(), "`paths` is empty: name a file or folder, or `.` for all");
        let project = host.dir.canonicalize().context("cannot read the server's folder")?;
        for path in self.paths.iter().chain(&self.history).chain(&self.attach) {
            ensure_inside_project(&project, path)?;
        }
        let options = Options {
            paths: self.paths,
            history: self.history,
            attachments: self.attach,
            brief: self.brief,
            budget: self.budget,
            // An eighth of the result is left for the pack's seal and its list of what was dropped.
            max_budget: Some(estimate_tokens(max_result_bytes / 8 * 7)),
            role: self.role,
            retrieve: self.retrieve.map(retrieval::Search::from),
            ..Options::default()
        };
        let pack = pack(host, &options)?;
        let text = format!("{}\n{}", render::pack::token_table(&pack, language(&host.dir)), markdown(&pack));
        Ok(Answer::new(serde_json::to_value(&pack)?, &text))
    }
}

/// Fails if `path` leads outside `project` or into `.git`.
///
/// Symbolic links inside a named folder need no check, because a pack does not follow them.
fn ensure_inside_project(project: &Path, path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(is_plain, "{name} is absolute or has `..`: give a relative path inside the project");
    // Each component is checked in turn, so that the error does not reveal which files exist outside the project.
    let mut real = project.to_owned();
    for part in path.components() {
        real = real.join(part).canonicalize().with_context(|| format!("cannot read {name}"))?;
        let inside = real.strip_prefix(project).ok();
        let inside = inside.with_context(|| format!("{name} leads out of the project through a symbolic link"))?;
        // `.git/config` may hold a remote's URL with a password in it.
        ensure!(!inside.iter().any(|part| part.eq_ignore_ascii_case(".git")), "{name} is git's, not the project's");
    }
    Ok(())
}
