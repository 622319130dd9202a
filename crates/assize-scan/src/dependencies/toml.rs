//! Parses the lockfiles of Cargo, uv and Poetry. Each is a TOML file with a list of `package` tables.

use assize_syntax::file_name;
use toml_edit::{Document, Item, TableLike};

use super::lockfile::{Lockfile, Package};
use crate::gap::Gap;

pub(super) fn parse(text: &str) -> Result<Lockfile, Gap> {
    let file = Document::parse(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Gap::Unparsed { line: before.matches('\n').count() as u32 + 1 }
    })?;
    let metadata = file.get("metadata");
    let packages = tables(file.get("package")).into_iter().map(|entry| parse_package(entry, metadata)).collect();
    Ok(Lockfile { packages, ..Lockfile::default() })
}

/// Older formats keep the hashes in the file's `metadata` table, and not in the package's `entry`.
fn parse_package(entry: &dyn TableLike, metadata: Option<&Item>) -> Package {
    let name = field(entry, "name").unwrap_or_default();
    let version = field(entry, "version").unwrap_or_default();
    let mut package = Package::new(name, version);
    package.heading = format!("name = \"{name}\"");

    // Cargo's `source` is a string, and a crate has one checksum.
    let source = field(entry, "source").unwrap_or_default();
    package.urls.push(source.to_owned());
    let checksum_in_metadata = || metadata?.get(format!("checksum {name} {version} ({source})"))?.as_str();
    if let Some(checksum) = field(entry, "checksum").or_else(checksum_in_metadata) {
        package.add_hash("crate", checksum);
    }

    // In uv and Poetry, `source` is a table, and a package has a hash for each of its files.
    let mut is_local = false;
    for source in tables(entry.get("source")) {
        let urls = ["url", "registry", "git"].into_iter().filter_map(|key| field(source, key));
        package.urls.extend(urls.map(str::to_owned));
        // Poetry calls a registry other than PyPI `legacy`.
        if package.direct_url.is_none() && field(source, "type") != Some("legacy") {
            package.direct_url = field(source, "url").map(str::to_owned);
        }
        is_local |= source.contains_key("path") || field(source, "type") == Some("file");
    }
    if !is_local {
        let files_in_metadata = metadata.and_then(|metadata| metadata.get("files")?.get(name));
        let lists = [entry.get("sdist"), entry.get("wheels"), entry.get("files"), files_in_metadata];
        for file in lists.into_iter().flat_map(tables) {
            add_file(&mut package, file);
        }
    }
    package
}

fn add_file(package: &mut Package, file: &dyn TableLike) {
    let url = field(file, "url");
    if let Some((algorithm, hash)) = field(file, "hash").and_then(|hash| hash.split_once(':')) {
        let name = field(file, "file").or(url).map(file_name).unwrap_or_default();
        package.add_hash(&format!("{name} {algorithm}"), hash);
    }
    package.urls.extend(url.map(str::to_owned));
}

/// Returns the tables in an item that is one table, an array of tables, or an array of inline tables.
fn tables(item: Option<&Item>) -> Vec<&dyn TableLike> {
    let Some(item) = item else { return Vec::new() };
    if let Some(tables) = item.as_array_of_tables() {
        tables.iter().map(|table| table as &dyn TableLike).collect()
    } else if let Some(values) = item.as_array() {
        values.iter().filter_map(|value| value.as_inline_table()).map(|table| table as &dyn TableLike).collect()
    } else {
        Vec::from_iter(item.as_table_like())
    }
}

fn field<'t>(table: &'t dyn TableLike, key: &str) -> Option<&'t str> {
    table.get(key)?.as_str()
}
