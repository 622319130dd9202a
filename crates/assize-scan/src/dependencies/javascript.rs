//! Parses the lockfiles of npm, pnpm and Yarn.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::lockfile::{Lockfile, Package, YARN_CACHE};
use crate::gap::Gap;
use crate::yaml::Yaml;

/// Yarn's protocols for packages that are made from the project's own files, and so change with those files.
const LOCAL_PROTOCOLS: [&str; 6] = ["workspace:", "patch:", "portal:", "link:", "file:", "exec:"];

/// `url` is where the package was resolved to. For a package from a registry it may be just a version.
fn new_package(name: &str, version: &str, url: &str) -> Package {
    let is_from_registry =
        !url.contains(['/', ':']) || url.starts_with("npm:") || url.contains("/-/") || url.contains("/download/");
    let direct_url = if is_from_registry { None } else { Some(url.to_owned()) };
    Package { urls: vec![url.to_owned()], direct_url, ..Package::new(name, version) }
}

/// Splits `name@rest`, where the name may itself start with `@`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let at = text.match_indices('@').map(|(at, _)| at).find(|at| *at > 0)?;
    Some((&text[..at], &text[at + 1..]))
}

/// Splits an alias, `npm:name@version`, into the real name and the version.
fn split_alias(text: &str) -> Option<(&str, &str)> {
    split_name(text.strip_prefix("npm:")?)
}

pub(super) fn parse_npm(text: &str) -> Result<Lockfile, Gap> {
    let file: Value = serde_json::from_str(text).map_err(|error| Gap::Unparsed { line: error.line() as u32 })?;
    let mut lockfile = Lockfile { lists_scripts: file["packages"].is_object(), ..Lockfile::default() };
    // Format 1 has nested `dependencies`. Format 2 adds `packages`, but old versions of npm still read `dependencies`.
    let mut lists: Vec<&Map<String, Value>> =
        ["packages", "dependencies"].iter().filter_map(|key| file[key].as_object()).collect();
    while let Some(list) = lists.pop() {
        for (path, entry) in list {
            if let Some(package) = npm_package(path, entry) {
                lockfile.packages.push(package);
                lists.extend(entry["dependencies"].as_object());
            }
        }
    }
    Ok(lockfile)
}

/// Returns `None` for the project itself, an entry without a version, and a package inside another package's archive.
fn npm_package(path: &str, entry: &Value) -> Option<Package> {
    let written_version = entry["version"].as_str()?;
    let resolved = entry["resolved"].as_str();
    let runs_install_script = entry["hasInstallScript"] == true;
    let is_bundled = entry["bundled"] == true || entry["inBundle"] == true;
    let is_only_bundled = is_bundled && resolved.is_none() && !runs_install_script;
    if path.is_empty() || is_only_bundled {
        return None;
    }
    let name = path.rsplit("node_modules/").next().unwrap_or_default();
    let alias = split_alias(written_version);
    let version = alias.map_or(written_version, |(_, version)| version);
    let mut package = new_package(name, version, resolved.unwrap_or(version));
    package.add_integrity(entry["integrity"].as_str().unwrap_or_default());
    package.heading = format!("\"{path}\": {{");
    package.published_as = entry["name"].as_str().or(alias.map(|(name, _)| name)).map(str::to_owned);
    package.runs_install_script = runs_install_script;
    Some(package)
}

pub(super) fn parse_pnpm(text: &str) -> Result<Lockfile, Gap> {
    let yaml = Yaml::parse(text)?;
    let mut lockfile = Lockfile::default();
    for document in yaml.documents() {
        let format = document.get("lockfileVersion").text();
        lockfile.lists_scripts = format.starts_with(['5', '6']);
        for (key, entry) in document.get("packages").entries() {
            let (name, version) = split_pnpm_key(key, format);
            let resolution = entry.get("resolution");
            let mut package = new_package(name, version, resolution.get("tarball").text());
            package.urls.push(resolution.get("repo").text().to_owned());
            package.add_integrity(resolution.get("integrity").text());
            package.runs_install_script = entry.get("requiresBuild").text() == "true";
            lockfile.packages.push(package);
        }
    }
    Ok(lockfile)
}

/// Returns the name and the version. A key is `/name/1.0_peers` in format 5, and later `/name@1.0(peers)` or
/// `name@1.0`.
fn split_pnpm_key<'k>(key: &'k str, format: &str) -> (&'k str, &'k str) {
    let key = key.trim_start_matches('/').split('(').next().unwrap_or_default();
    let parts = if format.starts_with('5') {
        key.rsplit_once('/').map(|(name, rest)| (name, rest.split('_').next().unwrap_or(rest)))
    } else {
        split_name(key)
    };
    parts.unwrap_or((key, ""))
}

/// In both of Yarn's formats, an entry is a line that names a package, followed by indented fields.
struct YarnEntry<'t> {
    heading: &'t str,
    fields: Vec<(&'t str, &'t str)>,
}

impl<'t> YarnEntry<'t> {
    fn field(&self, key: &str) -> Option<&'t str> {
        self.fields.iter().rfind(|(name, _)| *name == key).map(|(_, value)| *value)
    }
}

pub(super) fn parse_yarn(text: &str) -> Result<Lockfile, Gap> {
    let mut lockfile = Lockfile::default();
    let mut cache_version = "";
    for entry in yarn_entries(text)? {
        cache_version = entry.field("cacheKey").unwrap_or(cache_version);
        lockfile.packages.extend(yarn_package(&entry, cache_version));
    }
    Ok(lockfile)
}

fn yarn_entries(text: &str) -> Result<Vec<YarnEntry<'_>>, Gap> {
    let mut entries: Vec<YarnEntry<'_>> = Vec::new();
    let mut field_indent = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        if indent == 0 && line.contains(':') {
            entries.push(YarnEntry { heading: line.trim_start_matches(['"', '?', ' ']), fields: Vec::new() });
        } else if indent > 0
            && let Some(entry) = entries.last_mut()
        {
            if entry.fields.is_empty() {
                field_indent = indent;
            }
            // Lines that are indented further belong to a nested list, such as `dependencies`.
            if indent == field_indent
                && let Some((key, value)) = content.split_once([' ', ':'])
            {
                entry.fields.push((key.trim_matches('"'), value.trim().trim_matches('"')));
            }
        } else {
            return Err(Gap::Unparsed { line: number });
        }
    }
    Ok(entries)
}

/// Returns `None` for an entry that is not a package, or that has no stable hash.
fn yarn_package(entry: &YarnEntry<'_>, cache_version: &str) -> Option<Package> {
    // Yarn 1 writes `resolved`. Later versions write `resolution` and `checksum`.
    let resolved = entry.field("resolved");
    let resolution = entry.field("resolution");
    let checksum = entry.field("checksum");
    let (mut name, specifier) = split_name(resolution.unwrap_or(entry.heading))?;
    if resolved.is_none() && LOCAL_PROTOCOLS.iter().any(|protocol| specifier.starts_with(protocol)) {
        return None;
    }
    // A package that is only for some platforms may have no hash.
    if entry.field("conditions").is_some() && checksum.is_none() {
        return None;
    }
    if resolution.is_none()
        && let Some((real_name, _)) = split_alias(specifier)
    {
        name = real_name;
    }
    let url = percent_decode_str(resolved.unwrap_or(specifier)).decode_utf8_lossy();
    let mut package = new_package(name, entry.field("version").unwrap_or_default(), &url);
    package.add_integrity(entry.field("integrity").unwrap_or_default());
    if let Some((_, hash)) = resolved.and_then(|url| url.split_once('#')) {
        package.add_hash("fragment", hash);
    }
    if let Some(checksum) = checksum {
        let (cache_version, hash) = checksum.split_once('/').unwrap_or((cache_version, checksum));
        package.add_hash(&format!("{YARN_CACHE}{cache_version}"), hash);
    }
    Some(package)
}
