//! The `search` tool, which searches an index of the project.

use assize_config::language;
use assize_pack::retrieval;
use serde_json::json;

use super::answer::Answer;
use super::call::{Operator, Request};
use crate::render;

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
        let defaults = Self::new(query, family);
        Self { top: top.unwrap_or(defaults.top), mmr_lambda, ..defaults }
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
        let text = render::pack::hits(&hits, usize::MAX, language(&host.dir));
        Ok(Answer::new(json!({"hits": hits}), &text))
    }
}
