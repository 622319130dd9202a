//! `assize index` and `assize search`.

use std::path::PathBuf;

use assize_core::say;
use assize_host::Host;
use assize_pack::retrieval::{self, Search};

use super::TextOrJson;
use crate::{exit, output, render};

const HIT_LINES: usize = 8;
const DEFAULT_LAMBDA: f64 = 0.7;

#[derive(clap::Args)]
pub struct Ranking {
    /// How many excerpts
    #[arg(long, value_name = "K", default_value_t = 10)]
    top: usize,
    /// Prefer a different excerpt to a near copy of one already chosen
    #[arg(long)]
    mmr: bool,
    /// The weight of relevance against novelty, from 0 to 1 (0.7); implies --mmr
    #[arg(long, value_name = "X")]
    mmr_lambda: Option<f64>,
}

impl Ranking {
    pub fn search(&self, query: String, family: String) -> Search {
        let mut search = Search::new(query, family);
        search.top = self.top;
        search.mmr_lambda = self.mmr_lambda.or(self.mmr.then_some(DEFAULT_LAMBDA));
        search
    }
}

#[derive(clap::Args)]
pub struct IndexArguments {
    /// Files and folders; afterwards the index holds exactly these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The index's name
    #[arg(long, value_name = "NAME")]
    family: String,
    /// Add dense vectors from a sentence-transformer: hf:NAME or a folder; `none` drops them
    #[arg(long, value_name = "MODEL")]
    embedder: Option<String>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn index(IndexArguments { paths, family, embedder, format }: IndexArguments, host: Host) -> anyhow::Result<u8> {
    let locale = assize_config::language(&host.dir);
    let name = family.clone();
    let done = exit::in_time(host.deadline, move || retrieval::index(&host, &name, &paths, embedder.as_deref()))?;
    output::print(&match format {
        TextOrJson::Json => output::json(&done)?,
        TextOrJson::Text => {
            let files = done.files;
            let chunks = done.chunks;
            let read = done.read;
            let removed = done.removed;
            say!(locale, "indexed", family = family, files = files, chunks = chunks, read = read, removed = removed)
                + "\n"
        }
    })?;
    Ok(0)
}

#[derive(clap::Args)]
pub struct SearchArguments {
    /// Words, or a symbol's name
    query: String,
    /// The index to search
    #[arg(long, value_name = "NAME")]
    family: String,
    #[command(flatten)]
    ranking: Ranking,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn search(SearchArguments { query, family, ranking, format }: SearchArguments, host: Host) -> anyhow::Result<u8> {
    let locale = assize_config::language(&host.dir);
    let hits = exit::in_time(host.deadline, move || retrieval::search(&host, &ranking.search(query, family)))?;
    output::print(&match format {
        TextOrJson::Json => output::json(&hits)?,
        TextOrJson::Text => render::pack::hits(&hits, HIT_LINES, locale),
    })?;
    Ok(0)
}
