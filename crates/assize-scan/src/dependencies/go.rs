//! Parses `go.sum` and `go.work.sum`.

use std::collections::BTreeMap;

use super::lockfile::{Lockfile, Package};
use crate::gap::Gap;

/// Each line is `MODULE VERSION HASH` or `MODULE VERSION/go.mod HASH`.
pub(super) fn parse(text: &str) -> Result<Lockfile, Gap> {
    let mut packages: BTreeMap<(&str, &str), Package> = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines()) {
        let fields: Vec<&str> = line.split_whitespace().collect();
        match fields[..] {
            [] => {}
            [name, file, hash] => {
                let version = file.trim_end_matches("/go.mod");
                packages.entry((name, version)).or_insert_with(|| Package::new(name, version)).add_hash(file, hash);
            }
            _ => return Err(Gap::Unparsed { line: number }),
        }
    }
    Ok(Lockfile { packages: packages.into_values().collect(), lists_scripts: false, is_read_whole: true })
}
