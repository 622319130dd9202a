//! Compares two versions of a lockfile, to find changes that put the supply chain at risk.

use std::collections::{HashMap, HashSet};

use super::lockfile::{Lockfile, Package, Release};

pub(super) const INSTALL_SCRIPT: &str = "code/dependency-install-script";
const HASH_CHANGED: &str = "code/dependency-hash-changed";
const HASH_DROPPED: &str = "code/dependency-hash-dropped";
pub(super) const NEW_SOURCE: &str = "code/dependency-new-source";

#[rustfmt::skip]
pub(super) const PUBLIC_REGISTRIES: [&str; 22] = [
    "registry.npmjs.org", "registry.yarnpkg.com", "jsr.io", "npm.jsr.io",
    "index.crates.io", "github.com/rust-lang/crates.io-index",
    "pypi.org", "pypi.python.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
    "rubygems.org", "packagist.org", "repo.packagist.org", "pub.dev", "pub.dartlang.org", "cdn.cocoapods.org",
    "api.nuget.org", "www.nuget.org", "cloud.r-project.org", "cran.r-project.org", "cran.rstudio.com",
];

pub(super) struct Risk<'l> {
    pub rule: &'static str,
    /// The package, as the finding's message names it.
    pub subject: String,
    /// Text on the line that the finding should point at.
    pub line_text: &'l str,
}

/// What the old lockfile already accepted.
#[derive(Default)]
struct Baseline<'l> {
    /// The hashes of each release, by their kind.
    hashes: HashMap<Release<'l>, HashMap<&'l str, HashSet<&'l str>>>,
    releases_without_hash: HashSet<Release<'l>>,
    hosts: HashSet<String>,
    names_with_install_script: HashSet<&'l str>,
}

impl<'l> Baseline<'l> {
    fn new(lockfile: &'l Lockfile) -> Self {
        let mut baseline = Self { hosts: PUBLIC_REGISTRIES.map(str::to_owned).into(), ..Self::default() };
        for package in &lockfile.packages {
            for hash in &package.hashes {
                baseline
                    .hashes
                    .entry(package.release())
                    .or_default()
                    .entry(&hash.kind)
                    .or_default()
                    .insert(&hash.value);
            }
            if package.hashes.is_empty() {
                baseline.releases_without_hash.insert(package.release());
            }
            baseline.hosts.extend(package.hosts().map(|(host, _)| host));
            if package.runs_install_script {
                baseline.names_with_install_script.insert(&package.name);
            }
        }
        baseline
    }

    /// Checks that a package keeps the hash that its release had. Returns the rule and the text of the line if not.
    fn check_hashes<'p>(&self, package: &'p Package) -> Option<(&'static str, &'p str)> {
        if package.is_packed_locally() {
            return None;
        }
        let old_hashes =
            self.hashes.get(&package.release()).or_else(|| self.hashes.get(&package.claimed_release()?))?;
        let mut has_comparable_hash = false;
        for hash in &package.hashes {
            let Some(old_values) = old_hashes.get(hash.kind.as_str()) else { continue };
            if !old_values.contains(hash.value.as_str()) {
                return Some((HASH_CHANGED, &hash.value));
            }
            has_comparable_hash = true;
        }
        let was_already_unpinned = self.releases_without_hash.contains(&package.release());
        if has_comparable_hash || package.has_replacement_hash() || was_already_unpinned {
            return None;
        }
        Some((HASH_DROPPED, &package.heading))
    }
}

pub(super) fn find<'l>(old: &Lockfile, new: &'l Lockfile) -> Vec<Risk<'l>> {
    let mut baseline = Baseline::new(old);
    let mut risks = Vec::new();
    for package in &new.packages {
        let subject = format!("`{} {}`", package.name, package.version);
        if let Some((rule, line_text)) = baseline.check_hashes(package) {
            risks.push(Risk { rule, subject: subject.clone(), line_text });
        }
        for (host, url) in package.hosts() {
            // A new host is reported once, for the first package that uses it.
            if baseline.hosts.insert(host.clone()) {
                risks.push(Risk { rule: NEW_SOURCE, subject: format!("{subject}, `{host}`"), line_text: url });
            }
        }
        let had_install_script = baseline.names_with_install_script.contains(package.name.as_str());
        if package.runs_install_script && old.lists_scripts && !had_install_script {
            risks.push(Risk { rule: INSTALL_SCRIPT, subject, line_text: &package.heading });
        }
    }
    risks
}
