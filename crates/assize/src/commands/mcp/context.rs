//! The `context_pack` and `search` tools.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use assize_config::language;
use assize_core::text::estimate_tokens;
use assize_pack::{Options, markdown, pack, retrieval};
use serde_json::json;

use super::answer::Answer;
use super::call::{Operator, Request};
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
        self.paths.iter().chain(&self.history).chain(&self.attach).try_for_each(|path| confine(&project, path))?;
        let mut options = Options {
            paths: self.paths,
            history: self.history,
            attachments: self.attach,
            brief: self.brief,
            budget: self.budget,
            ..Options::default()
        };
        // An eighth is left for the seal and the list of what was dropped.
        options.max_budget = Some(estimate_tokens(max_result_bytes / 8 * 7));
        options.role = self.role;
        options.retrieve = self.retrieve.map(retrieval::Search::from);
        let pack = pack(host, &options)?;
        let view = format!("{}\n{}", render::pack::spending(&pack, language(&host.dir)), markdown(&pack));
        Ok(Answer::new(serde_json::to_value(&pack)?, &view))
    }
}

/// Refuses a path that is not in `project`. Links found inside a folder need no check: a pack does not follow them.
fn confine(project: &Path, path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(is_plain, "{name} is absolute or has `..`: give a relative path inside the project");
    // Each step is checked, so that an answer does not tell what exists behind a link.
    let mut real = project.to_owned();
    for part in path.components() {
        real = real.join(part).canonicalize().with_context(|| format!("cannot read {name}"))?;
        let inside = real.strip_prefix(project).ok();
        let inside = inside.with_context(|| format!("{name} leads out of the project through a symbolic link"))?;
        // A remote's address there may hold a password.
        ensure!(!inside.iter().any(|part| part.eq_ignore_ascii_case(".git")), "{name} is git's, not the project's");
    }
    Ok(())
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Search {
    /// Words, or a symbol's name.
    query: String,
    /// The name of an index, as given to `assize index --family`.
    family: String,
    /// How many excerpts (10).
    #[schemars(range(min = 1))]
    top: Option<usize>,
    /// Prefer a different excerpt to a near copy: the weight of relevance against novelty, such as 0.7.
    #[schemars(range(min = 0, max = 1))]
    mmr_lambda: Option<f64>,
}

impl From<Search> for retrieval::Search {
    fn from(Search { query, family, top, mmr_lambda }: Search) -> Self {
        let mut search = Self::new(query, family);
        search.top = top.unwrap_or(search.top);
        search.mmr_lambda = mmr_lambda;
        search
    }
}

impl Request for Search {
    const NAME: &'static str = "search";
    const TITLE: &'static str = "Search the project";
    const ASKS_A_MODEL: bool = false;
    const DESCRIPTION: &'static str = "Search an offline index of the project, built with `assize index`. \
        `hits` holds excerpts with their paths and lines, best first.";

    fn answer(self, Operator { host, .. }: &Operator) -> anyhow::Result<Answer> {
        let hits = retrieval::search(host, &self.into())?;
        Ok(Answer::new(json!({"hits": hits}), &render::pack::hits(&hits, usize::MAX, language(&host.dir))))
    }
}
