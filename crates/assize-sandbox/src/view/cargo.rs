//! Gives Cargo a home of its own, with the user's downloaded crates and without the user's tokens.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::paths::link_inside;
use crate::Settings;

const CACHES: [&str; 2] = ["registry", "git"];
const CONFIG_FILES: [&str; 2] = ["config", "config.toml"];

fn in_cargo_home(settings: &Settings, names: &[&str]) -> Vec<PathBuf> {
    let Some(home) = settings.path_in("CARGO_HOME").or_else(|| settings.in_home(".cargo")) else { return Vec::new() };
    names.iter().map(|name| home.join(name)).collect()
}

pub(super) fn caches(settings: &Settings) -> Vec<PathBuf> {
    in_cargo_home(settings, &CACHES)
}

/// Rust's container images keep these under `/usr`, which is readable.
pub(super) fn files_with_tokens(settings: &Settings) -> Vec<PathBuf> {
    in_cargo_home(settings, &[CONFIG_FILES, ["credentials", "credentials.toml"]].concat())
}

/// Fills `.cargo` in the sandbox's `home`.
pub(super) fn set_up_home(settings: &Settings, home: &Path) -> io::Result<()> {
    let own = Path::new(".cargo");
    for (name, cache) in CACHES.iter().zip(caches(settings)) {
        link_inside(home, &own.join(name), &cache)?;
    }
    // It is a link if the operator has made all of `~/.cargo` readable.
    let is_own_folder = home.join(own).symlink_metadata().is_ok_and(|found| found.is_dir());
    let config = in_cargo_home(settings, &CONFIG_FILES).into_iter().find_map(|file| fs::read_to_string(file).ok());
    match config.and_then(|text| text.parse().ok()) {
        Some(config) if is_own_folder => fs::write(home.join(own).join("config.toml"), registry_addresses(&config)),
        _ => Ok(()),
    }
}

/// The part of a configuration that says where crates come from. Cargo needs it to find them in its cache.
fn registry_addresses(config: &DocumentMut) -> String {
    let mut kept = DocumentMut::new();
    for (table, key) in [("source", "replace-with"), ("source", "registry"), ("registries", "index")] {
        let Some(entries) = config.get(table).and_then(|table| table.as_table_like()) else { continue };
        for (name, entry) in entries.iter() {
            if let Some(value) = entry.get(key).and_then(|value| value.as_str()) {
                kept[table][name][key] = toml_edit::value(value);
            }
        }
    }
    kept.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_addresses_of_registries_are_kept() {
        let config = "[registry]\ntoken = 'hidden'\n[source.crates-io]\nreplace-with = 'mirror' # hidden\n\
                      [registries.mirror]\nindex = 'sparse+https://example.test/'\ntoken = 'hidden'\n";
        let kept = registry_addresses(&config.parse().unwrap());
        assert!(!kept.contains("hidden"), "{kept}");
        let kept: DocumentMut = kept.parse().unwrap();
        assert_eq!(kept["source"]["crates-io"]["replace-with"].as_str(), Some("mirror"));
        assert_eq!(kept["registries"]["mirror"]["index"].as_str(), Some("sparse+https://example.test/"));
    }
}
