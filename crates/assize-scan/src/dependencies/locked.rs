//! Tells which version of an imported library a lockfile installs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use assize_syntax::{Ecosystem, file_name};

use super::lockfile::Package;
use super::parser_for;
use crate::go_module;

/// How the name of a Python package may be made from the name of its module, which `*` stands for.
const PYTHON_NAMES: [&str; 7] = ["*", "py*", "python-*", "*-python", "*python", "*-binary", "django-*"];
/// Well-known Python modules whose package has an unrelated name.
const PYTHON_PACKAGES: [(&str, &str); 6] = [
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python"),
    ("pil", "pillow"),
    ("rest-framework", "djangorestframework"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
];

/// The packages of one lockfile or `go.mod`.
pub struct LockedVersions {
    ecosystem: Ecosystem,
    /// Each package as `name version`, by its normalised name.
    packages: HashMap<String, String>,
}

impl LockedVersions {
    /// The files that say which versions are installed, the most exact first.
    pub fn file_names(ecosystem: Ecosystem) -> &'static [&'static str] {
        match ecosystem {
            Ecosystem::Go => &["go.mod", "go.sum", "go.work.sum"],
            Ecosystem::JavaScript => &["pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json"],
            Ecosystem::Python => &["uv.lock", "poetry.lock"],
            Ecosystem::Rust => &["Cargo.lock"],
        }
    }

    /// A file that cannot be parsed has no packages.
    pub fn read(ecosystem: Ecosystem, path: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let versions = if file_name(path) == "go.mod" { go_module::requirements(text) } else { installed(path, text) };
        let described = |(name, version): (String, String)| (normalised(ecosystem, &name), format!("{name} {version}"));
        Self { ecosystem, packages: versions.into_iter().map(described).collect() }
    }

    /// Returns `name version` for the package that has the longest start of the path `import`.
    pub fn of_import(&self, import: &str) -> Option<&str> {
        let ends = import.match_indices('/').map(|(end, _)| end).chain([import.len()]);
        ends.rev().find_map(|end| self.of_module(&normalised(self.ecosystem, &import[..end])))
    }

    fn of_module(&self, module: &str) -> Option<&str> {
        let find = |name: &str| self.packages.get(name).map(String::as_str);
        if self.ecosystem != Ecosystem::Python {
            return find(module);
        }
        match PYTHON_PACKAGES.iter().find(|(known, _)| *known == module) {
            Some((_, package)) => find(package),
            None => PYTHON_NAMES.iter().find_map(|form| find(&form.replace('*', module))),
        }
    }
}

fn normalised(ecosystem: Ecosystem, name: &str) -> String {
    match ecosystem {
        Ecosystem::Python | Ecosystem::Rust => name.to_lowercase().replace(['_', '.', '/'], "-"),
        Ecosystem::Go | Ecosystem::JavaScript => name.to_owned(),
    }
}

/// Returns the version of each package. Where the lockfile does not say which of several is meant, all are given.
fn installed(path: &str, text: &str) -> BTreeMap<String, String> {
    let mut packages = parser_for(path).and_then(|parse| parse(text).ok()).unwrap_or_default().packages;
    // A package that comes from nowhere, beside others that do, is the project's own.
    let has_origin = |package: &Package| !package.hashes.is_empty() || package.urls.iter().any(|url| !url.is_empty());
    if packages.iter().any(has_origin) {
        packages.retain(has_origin);
    }
    let mut by_name: BTreeMap<&str, Vec<&Package>> = BTreeMap::new();
    for package in packages.iter().filter(|package| !package.version.is_empty()) {
        by_name.entry(&package.name).or_default().push(package);
    }
    let mut versions = BTreeMap::new();
    for (name, mut copies) in by_name {
        if copies.iter().any(|package| is_importable(package)) {
            copies.retain(|package| is_importable(package));
        }
        let distinct: BTreeSet<&str> = copies.iter().map(|package| package.version.as_str()).collect();
        versions.insert(name.to_owned(), Vec::from_iter(distinct).join(" or "));
    }
    versions
}

/// Whether this is known to be a copy that the project gets: npm's at the top, or Go's whose code is downloaded.
fn is_importable(package: &Package) -> bool {
    package.heading.matches("node_modules/").count() == 1
        || package.hashes.iter().any(|hash| hash.kind == package.version)
}
