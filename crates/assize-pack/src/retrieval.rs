//! `assize index` and `assize search`.

use std::path::PathBuf;

use assize_change::{Class, PathRules, holds_secret, known_secrets};
use assize_config::{Config, LoadedConfig, project_root};
use assize_core::pack::Snippet;
use assize_core::say;
use assize_host::files::real_path;
use assize_host::{Host, Refusal};
pub use assize_index::Refreshed;
pub use assize_index::embedder::Hub;
use assize_index::{Family, Query, RefreshOptions};

const FILES_PER_STATUS: usize = 64;

/// A question for an index.
#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    pub family: String,
    pub top: usize,
    /// With a value, hits are chosen for novelty too: this is the weight of relevance, from 0 to 1.
    pub mmr_lambda: Option<f64>,
}

impl Search {
    pub fn new(query: impl Into<String>, family: impl Into<String>) -> Self {
        Self { query: query.into(), family: family.into(), top: 10, mmr_lambda: None }
    }
}

fn family(host: &Host, name: &str) -> Result<Family, Refusal> {
    let missing =
        || Refusal::Usage("there is no cache folder to keep an index in; set XDG_CACHE_HOME or HOME".to_owned());
    Ok(Family::new(&host.cache.as_ref().ok_or_else(missing)?.join("index"), &project_root(&host.dir)?, name)?)
}

/// Builds or refreshes the index `name` of the project, so that it holds exactly `paths`.
pub fn index(host: &Host, name: &str, paths: &[PathBuf], embedder: Option<&str>) -> Result<Refreshed, Refusal> {
    let (config, here) = (LoadedConfig::on_disk(&host.dir)?.config, real_path(&host.dir)?);
    let (family, paths) = (family(host, name)?, paths.iter().map(|path| here.join(path)).collect::<Vec<_>>());
    Ok(refreshing(host, &config, embedder, |options| family.refresh(&paths, options))?)
}

fn refreshing<T>(
    host: &Host,
    config: &Config,
    embedder: Option<&str>,
    refresh: impl FnOnce(&RefreshOptions<'_>) -> T,
) -> T {
    let rules = PathRules::new(config);
    refresh(&RefreshOptions {
        embedder,
        hub: &host.hub,
        admit: &|path| rules.class(path) == Class::Source && !holds_secret(path),
        progress: &|done, total| {
            if done % FILES_PER_STATUS == 1 {
                host.progress.status(&say!(config.review.language, "indexing", done = done, total = total));
            }
        },
    })
}

/// The best excerpts for a query, once the index is up to date. If it cannot be, changed files are left out with a warning.
pub fn search(host: &Host, search: &Search) -> Result<Vec<Snippet>, Refusal> {
    if search.top == 0
        || search.query.trim().is_empty()
        || search.mmr_lambda.is_some_and(|weight| !(0.0..=1.0).contains(&weight))
    {
        return Err(Refusal::Usage(
            "a search needs a query, a `top` of 1 or more, and an MMR lambda from 0 to 1".to_owned(),
        ));
    }
    let config = LoadedConfig::on_disk(&host.dir)?.config;
    let query = Query { text: &search.query, top: search.top, mmr_lambda: search.mmr_lambda, hub: &host.hub };
    let family = family(host, &search.family)?;
    let refreshed = refreshing(host, &config, None, |options| family.catch_up(options));
    let rules = PathRules::new(&config);
    known_secrets::learn_on_disk(host, &project_root(&host.dir)?, &rules, &[])?;
    let found = family.search(&query)?;
    if let Err(cause) = refreshed {
        host.progress.warn(&say!(config.review.language, "index-not-refreshed", cause = cause.to_string()));
    }
    if !found.stale.is_empty() {
        host.progress.warn(&say!(
            config.review.language,
            "index-stale",
            paths = found.stale.join(", "),
            family = search.family.as_str()
        ));
    }
    // A path may have been declared secret since the index was built.
    let hits = found.hits.into_iter().filter(|hit| rules.class(&hit.path) == Class::Source && !holds_secret(&hit.path));
    Ok(hits
        .map(|hit| Snippet {
            path: hit.path,
            start_line: hit.start_line,
            end_line: hit.end_line,
            text: hit.text,
            why: None,
        })
        .collect())
}
