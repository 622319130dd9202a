//! Builds and searches a project's index, for `assize index` and `assize search`.

use std::path::PathBuf;

use assize_change::{PathClass, PathRules, contains_credential, known_secrets};
use assize_config::{Config, LoadedConfig, project_root};
use assize_core::pack::Snippet;
use assize_core::say;
use assize_host::files::real_path;
use assize_host::{Host, Refusal};
pub use assize_index::RefreshSummary;
pub use assize_index::embedder::Hub;
use assize_index::{Family, Query, RefreshOptions};

/// The status line is updated once for this many indexed files.
const FILES_PER_STATUS: usize = 64;

/// A search in one of the project's indexes.
#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    /// The name of the index.
    pub family: String,
    /// The number of hits to return.
    pub top: usize,
    /// If set, hits are chosen for diversity too (maximal marginal relevance). It is the weight of relevance, 0 to 1.
    pub mmr_lambda: Option<f64>,
}

impl Search {
    /// Creates a search for the ten most relevant hits.
    pub fn new(query: impl Into<String>, family: impl Into<String>) -> Self {
        Self { query: query.into(), family: family.into(), top: 10, mmr_lambda: None }
    }

    fn is_valid(&self) -> bool {
        let is_lambda_in_range = self.mmr_lambda.is_none_or(|lambda| (0.0..=1.0).contains(&lambda));
        self.top > 0 && !self.query.trim().is_empty() && is_lambda_in_range
    }
}

/// Builds or refreshes the project's index called `name`, so that it contains exactly `paths`.
pub fn index(host: &Host, name: &str, paths: &[PathBuf], embedder: Option<&str>) -> Result<RefreshSummary, Refusal> {
    let config = LoadedConfig::on_disk(&host.dir)?.config;
    let working_dir = real_path(&host.dir)?;
    let family = open_family(host, name)?;
    let paths: Vec<PathBuf> = paths.iter().map(|path| working_dir.join(path)).collect();
    Ok(with_refresh_options(host, &config, embedder, |options| family.refresh(&paths, options))?)
}

/// Refreshes the index, and returns the best excerpts for the query.
///
/// If the index cannot be refreshed, files that have changed are left out with a warning.
pub fn search(host: &Host, search: &Search) -> Result<Vec<Snippet>, Refusal> {
    if !search.is_valid() {
        let message = "a search needs a query, a `top` of 1 or more, and an MMR lambda from 0 to 1";
        return Err(Refusal::Usage(message.to_owned()));
    }
    let config = LoadedConfig::on_disk(&host.dir)?.config;
    let family = open_family(host, &search.family)?;
    let refreshed = with_refresh_options(host, &config, None, |options| family.refresh_saved_paths(options));
    let rules = PathRules::new(&config);
    // The project's secret values must be known before the excerpts are redacted.
    known_secrets::learn_on_disk(host, &project_root(&host.dir)?, &rules, &[])?;
    let query = Query { text: &search.query, top: search.top, mmr_lambda: search.mmr_lambda, hub: &host.hub };
    let found = family.search(&query)?;

    let locale = config.review.language;
    if let Err(cause) = refreshed {
        host.progress.warn(&say!(locale, "index-not-refreshed", cause = cause.to_string()));
    }
    if !found.stale.is_empty() {
        let paths = found.stale.join(", ");
        host.progress.warn(&say!(locale, "index-stale", paths = paths, family = search.family.as_str()));
    }
    // A path may have been declared secret since the index was built.
    let hits = found.hits.into_iter().filter(|hit| may_index(&rules, &hit.path));
    let snippets = hits.map(|hit| Snippet {
        path: hit.path,
        start_line: hit.start_line,
        end_line: hit.end_line,
        text: hit.text,
        why: None,
    });
    Ok(snippets.collect())
}

/// Opens the project's index called `name` in the host's cache folder.
fn open_family(host: &Host, name: &str) -> Result<Family, Refusal> {
    let Some(cache) = &host.cache else {
        let message = "there is no cache folder to keep an index in; set XDG_CACHE_HOME or HOME";
        return Err(Refusal::Usage(message.to_owned()));
    };
    Ok(Family::new(&cache.join("index"), &project_root(&host.dir)?, name)?)
}

/// Calls `refresh` with options that apply the configuration's path rules and report progress to the host.
fn with_refresh_options<T>(
    host: &Host,
    config: &Config,
    embedder: Option<&str>,
    refresh: impl FnOnce(&RefreshOptions<'_>) -> T,
) -> T {
    let rules = PathRules::new(config);
    refresh(&RefreshOptions {
        embedder,
        hub: &host.hub,
        admit: &|path| may_index(&rules, path),
        progress: &|done, total| {
            if done % FILES_PER_STATUS == 1 {
                host.progress.status(&say!(config.review.language, "indexing", done = done, total = total));
            }
        },
    })
}

fn may_index(rules: &PathRules, path: &str) -> bool {
    rules.class(path) == PathClass::Source && !contains_credential(path)
}
