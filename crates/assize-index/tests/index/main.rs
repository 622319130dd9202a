//! Tests of the index through its public API, on files in a temporary folder.
#![allow(clippy::unwrap_used)]

mod ranking;
mod refreshing;
mod walking;

use std::fs;
use std::path::PathBuf;

use assize_index::embedder::Hub;
use assize_index::{Family, IndexError, Query, RefreshOptions, RefreshSummary, SearchResults};
use tempfile::TempDir;

struct Project {
    root: TempDir,
    cache: TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { root: TempDir::new().unwrap(), cache: TempDir::new().unwrap() };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn indexed(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        project.refresh("main");
        project
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), bytes).unwrap();
    }

    fn family(&self, name: &str) -> Family {
        Family::new(self.cache.path(), self.root.path(), name).unwrap()
    }

    fn try_refresh(&self, family: &str, path: &str, embedder: Option<&str>) -> Result<RefreshSummary, IndexError> {
        let admit = &|path: &str| !path.ends_with(".env");
        let options = RefreshOptions { embedder, hub: &Hub::default(), admit, progress: &|_, _| {} };
        self.family(family).refresh(&[path.into()], &options)
    }

    fn refresh(&self, family: &str) -> RefreshSummary {
        self.try_refresh(family, ".", None).unwrap()
    }

    fn try_search(&self, family: &str, text: &str, mmr_lambda: Option<f64>) -> Result<SearchResults, IndexError> {
        self.family(family).search(&Query { text, top: 10, mmr_lambda, hub: &Hub::default() })
    }

    fn search(&self, text: &str) -> SearchResults {
        self.try_search("main", text, None).unwrap()
    }

    fn paths(&self, text: &str) -> Vec<String> {
        self.search(text).hits.into_iter().map(|hit| hit.path).collect()
    }
}
