//! `assize search`: searches an index that `assize index` built.

use assize_host::Host;
use assize_pack::retrieval::{self, Search};

use super::flags::TextOrJson;
use crate::{exit, exit_code, output, render};

const MAX_LINES_PER_HIT: usize = 8;
/// The weight of relevance against novelty for `--mmr` (maximal marginal relevance) without `--mmr-lambda`.
const DEFAULT_MMR_LAMBDA: f64 = 0.7;

#[derive(clap::Args)]
pub struct RankingFlags {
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

impl RankingFlags {
    /// Returns the search for `query` in the index named `family`, ranked as the flags ask.
    pub fn search(&self, query: String, family: String) -> Search {
        let default_lambda = if self.mmr { Some(DEFAULT_MMR_LAMBDA) } else { None };
        Search { query, family, top: self.top, mmr_lambda: self.mmr_lambda.or(default_lambda) }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Words, or a symbol's name
    query: String,
    /// The index to search
    #[arg(long, value_name = "NAME")]
    family: String,
    #[command(flatten)]
    ranking: RankingFlags,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { query, family, ranking, format }: Arguments, host: Host) -> anyhow::Result<u8> {
    let locale = assize_config::language(&host.dir);
    let hits = exit::run_or_exit(host.deadline, move || retrieval::search(&host, &ranking.search(query, family)))?;
    let text = match format {
        TextOrJson::Json => output::json(&hits)?,
        TextOrJson::Text => render::pack::hits(&hits, MAX_LINES_PER_HIT, locale),
    };
    output::print(&text)?;
    Ok(exit_code::SUCCESS)
}
