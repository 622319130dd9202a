//! The engine's modules form layers: each uses only those below it.

use std::fs;
use std::path::Path;

/// From the bottom up. Modules of one layer do not use each other.
const LAYERS: [&str; 10] = [
    "host refusal",
    "files",
    "attestation config record",
    "workspace",
    "retrieval",
    "checks llm",
    "pack",
    "council",
    "review",
    "doctor eval fix learn mission rules verify",
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|names| names.split(' ').any(|name| name == module))
}

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => {
            fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
    }
}

/// The first name of each path that starts at `crate::`, also inside braces.
fn used(source: &str) -> impl Iterator<Item = &str> {
    let paths = source.split("crate::").skip(1).flat_map(|after| match after.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![after],
    });
    paths.filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn no_module_of_the_engine_uses_one_beside_or_above_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assize-engine/src");
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|p| !p.ends_with("lib.rs")) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        let own = layer(module).unwrap_or_else(|| panic!("{module} has no layer"));
        for other in used(&source(&path)).filter(|other| *other != module) {
            assert!(layer(other).is_none_or(|layer| layer < own), "{module} uses {other}");
        }
    }
}
