//! Checks what a change does to the packages that a project installs.

mod go;
mod javascript;
mod lines;
mod locked;
mod lockfile;
mod risks;
mod toml;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::LazyLock;

use assize_core::{Finding, Locale};
use assize_syntax::{extension, file_name, is_test_path};
use serde_json::Value;

use crate::catalog::CodeRule;
use crate::gap::Gap;
use crate::names::Names;
use crate::paths::is_fixture;
use crate::{OldVersion, Target};
pub use locked::LockedVersions;
use lockfile::Lockfile;

type Parser = fn(&str) -> Result<Lockfile, Gap>;

const PARSERS: [(&str, Parser); 9] = [
    ("package-lock.json", javascript::parse_npm),
    ("npm-shrinkwrap.json", javascript::parse_npm),
    ("pnpm-lock.yaml", javascript::parse_pnpm),
    ("yarn.lock", javascript::parse_yarn),
    ("go.sum", go::parse),
    ("go.work.sum", go::parse),
    ("cargo.lock", toml::parse),
    ("poetry.lock", toml::parse),
    ("uv.lock", toml::parse),
];
/// The lockfiles that have no parser.
const OTHER_LOCKFILES: &str = "bun.lock bun.lockb cabal.project.freeze composer.lock conda-lock.yml deno.lock flake.lock \
    gemfile.lock gradle.lockfile mix.lock package.resolved packages.lock.json paket.lock pdm.lock pipfile.lock pixi.lock \
    podfile.lock pubspec.lock renv.lock .terraform.lock.hcl";
const INSTALL_SCRIPTS: [&str; 3] = ["preinstall", "install", "postinstall"];
/// Each finding searches the file for its line, so their number is limited. The last one names all remaining packages.
const MAX_FINDINGS_PER_RULE: usize = 50;

fn parser_for(path: &str) -> Option<Parser> {
    PARSERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(file_name(path))).map(|(_, parser)| *parser)
}

/// Whether the file has the name of a lockfile, be there a parser for it or not.
pub fn is_lockfile(path: &str) -> bool {
    let name = file_name(path);
    parser_for(path).is_some() || OTHER_LOCKFILES.split(' ').any(|other| other.eq_ignore_ascii_case(name))
}

/// Whether the file tells a package manager what to install.
pub fn lists_dependencies(path: &str) -> bool {
    static MANIFESTS: LazyLock<Names> = LazyLock::new(|| {
        Names::new(
            "*/{package,composer}.json */{cargo,pyproject}.toml */{gemfile,pipfile,go.mod,setup.py,setup.cfg} \
            */*requirements*.txt */requirements/*.txt",
        )
    });
    is_lockfile(path) || MANIFESTS.has(&format!("/{}", path.to_ascii_lowercase()))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case("package.json")
}

/// Returns `None` if the file has no parser, or is empty and may be so.
fn parse_lockfile(file: Target<'_>) -> Option<Result<Lockfile, Gap>> {
    let parse = parser_for(file.path)?;
    let text = file.text.text();
    if text.trim().is_empty() && extension(file.path) != "json" { None } else { Some(parse(text)) }
}

/// Returns `None` unless the file is a manifest that could be parsed, or a lockfile.
pub(crate) fn check(target: Target<'_>, old: Option<Target<'_>>, locale: Locale) -> Result<Option<Vec<Finding>>, Gap> {
    if is_manifest(target.path) && !is_test_path(target.path) {
        return Ok(check_manifest(target, old, locale));
    }
    if !is_lockfile(target.path) || target.is_deleted {
        return Ok(None);
    }
    let before = old.and_then(parse_lockfile).and_then(Result::ok);
    let now = match parse_lockfile(target) {
        Some(Ok(now)) => Some(now),
        Some(Err(gap)) if before.is_some() || (old.is_none() && !is_fixture(target.path)) => return Err(gap),
        // A lockfile that could not be parsed before the change either is in an unknown format.
        _ => None,
    };
    let mut findings = Vec::new();
    for (line, host) in new_hosts(&lines::unread(target, now.as_ref()), target, old, now.as_ref()) {
        if findings.len() < MAX_FINDINGS_PER_RULE {
            findings.push(CodeRule::named(risks::NEW_SOURCE).finding_about(
                &format!("`{host}`"),
                target.path,
                line,
                locale,
            ));
        }
    }
    let now = now.unwrap_or_default();
    let mut by_rule: BTreeMap<&str, BTreeMap<String, &str>> = BTreeMap::new();
    for risk in risks::find(&before.unwrap_or_default(), &now) {
        by_rule.entry(risk.rule).or_default().entry(risk.subject).or_insert(risk.line_text);
    }
    for (rule, line_text_by_subject) in by_rule {
        let (subjects, line_texts): (Vec<String>, Vec<&str>) = line_text_by_subject.into_iter().unzip();
        for (index, line_text) in line_texts.into_iter().enumerate().take(MAX_FINDINGS_PER_RULE) {
            let is_last_allowed = index + 1 == MAX_FINDINGS_PER_RULE;
            let subject = if is_last_allowed { subjects[index..].join(", ") } else { subjects[index].clone() };
            let line = line_containing(target, line_text);
            findings.push(CodeRule::named(rule).finding_about(&subject, target.path, line, locale));
        }
    }
    Ok(Some(findings))
}

/// Returns each source that only the `unread` lines name, with the first line that does.
fn new_hosts(
    unread: &[lines::Line<'_>],
    file: Target<'_>,
    old: Option<Target<'_>>,
    parsed: Option<&Lockfile>,
) -> Vec<(u32, String)> {
    if unread.is_empty() {
        return Vec::new();
    }
    let mut known: HashSet<String> = risks::PUBLIC_REGISTRIES.map(str::to_owned).into();
    for line in lines::significant(old.map_or("", |old| old.text.text())) {
        known.extend(line.hosts());
    }
    // The sources of parsed packages are judged with those packages.
    for package in parsed.iter().flat_map(|lockfile| &lockfile.packages) {
        known.extend(package.hosts().map(|(host, _)| host));
    }
    // Composer's registry only points to GitHub, so each of its packages has an address there.
    let is_composer = file_name(file.path).eq_ignore_ascii_case("composer.lock");
    let is_registry = |host: &str| is_composer && (host == "api.github.com" || host.starts_with("github.com/"));
    let named = unread.iter().flat_map(|line| line.hosts().map(|host| (line.number, host)));
    named.filter(|(_, host)| !is_registry(host) && known.insert(host.clone())).collect()
}

/// How far the parsers understand a change to a lockfile.
pub struct LockfileReading {
    pub is_parsed: bool,
    /// Whether a parser accounts for all of the change.
    pub is_complete: bool,
    /// The added lines that most need another reader: those with a new source, then those that a parser passed over.
    pub notable_lines: Vec<u32>,
}

/// Says what is left for a model to read of a changed lockfile.
pub fn read_lockfile(file: Target<'_>, old: OldVersion<'_>) -> LockfileReading {
    let now = parse_lockfile(file).and_then(Result::ok);
    let unread = lines::unread(file, now.as_ref());
    let hosts = new_hosts(&unread, file, Some(old.target), now.as_ref());
    let mut notable_lines: Vec<u32> = hosts.into_iter().map(|(line, _)| line).collect();
    let Some(now) = now else { return LockfileReading { is_parsed: false, is_complete: false, notable_lines } };
    notable_lines.extend(unread.iter().map(|line| line.number));
    // If the packages are as they were, then what changed is something else.
    let explains_change = || match parse_lockfile(old.target) {
        Some(Ok(before)) => before.packages != now.packages,
        _ => true,
    };
    let is_complete = now.is_read_whole || (unread.is_empty() && explains_change());
    LockfileReading { is_parsed: true, is_complete, notable_lines }
}

/// Returns the first added line that contains `text`, or else the first line that does, or else line 1.
fn line_containing(target: Target<'_>, text: &str) -> u32 {
    if let Some((number, _)) = target.added_lines().find(|(_, line)| line.contains(text)) {
        return number;
    }
    target.text.text().find(text).map_or(1, |offset| target.text.line_at(offset))
}

/// Reports the install scripts that a change adds to the project's own `package.json`, or edits there.
fn check_manifest(target: Target<'_>, old: Option<Target<'_>>, locale: Locale) -> Option<Vec<Finding>> {
    let parse = |file: Target<'_>| serde_json::from_str::<Value>(file.text.text()).ok();
    let now = parse(target)?;
    let before = old.and_then(parse).unwrap_or_default();
    let mut findings = Vec::new();
    for name in INSTALL_SCRIPTS {
        let Some(script) = now["scripts"][name].as_str() else { continue };
        if before["scripts"][name] == script {
            continue;
        }
        let line = line_containing(target, &format!("\"{name}\""));
        if old.is_some() || target.adds_any(line, line) {
            let subject = format!("`{name}: {script}`");
            findings.push(CodeRule::named(risks::INSTALL_SCRIPT).finding_about(&subject, target.path, line, locale));
        }
    }
    Some(findings)
}

/// Lists the packages that a lockfile gains (`name 1.0`) or has in another version (`name 1.0 -> 1.1`), sorted by name.
pub fn dependency_changes(target: Target<'_>, old: Option<OldVersion<'_>>) -> Vec<String> {
    let mut before = old.map(|old| versions_by_name(old.target)).unwrap_or_default();
    let mut changes = Vec::new();
    for (name, new_versions) in versions_by_name(target) {
        let old_versions = before.remove(&name).unwrap_or_default();
        let removed = join_difference(&old_versions, &new_versions);
        let added = join_difference(&new_versions, &old_versions);
        if added.is_empty() {
            continue;
        }
        changes.push(if removed.is_empty() {
            format!("{name} {added}")
        } else {
            format!("{name} {removed} -> {added}")
        });
    }
    changes
}

/// Returns the versions of each package in a lockfile. A direct URL takes the place of the version.
fn versions_by_name(file: Target<'_>) -> BTreeMap<String, BTreeSet<String>> {
    let lockfile = parse_lockfile(file).and_then(Result::ok).unwrap_or_default();
    let mut versions: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for package in lockfile.packages {
        versions.entry(package.name).or_default().insert(package.direct_url.unwrap_or(package.version));
    }
    versions
}

fn join_difference(versions: &BTreeSet<String>, except: &BTreeSet<String>) -> String {
    versions.difference(except).map(String::as_str).collect::<Vec<_>>().join(", ")
}
