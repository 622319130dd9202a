//! Finds the manifests and workflows that a change leaves unreadable.
//!
//! Tools find these files by name and need one exact format, so an error in one is certain. Other JSON and YAML may be
//! read by anything.

use std::sync::LazyLock;

use assize_core::text::Lines;
use assize_core::{Finding, Locale};
use assize_syntax::{extension, folder};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::IgnoredAny;

use crate::Target;
use crate::catalog::CodeRule;
use crate::gap::Gap;
use crate::names::Names;
use crate::paths::{is_fixture, is_in_examples, is_workflow};
use crate::yaml::{Yaml, before_comment};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    Toml,
    Xml,
    Yaml,
}

/// The lockfiles that `dependencies` parses are not listed, because it reports those that it cannot.
const PATHS: [(Format, &str); 5] = [
    (
        Format::Json,
        "*/{package,composer,bower,lerna,vercel,vcpkg,packages.lock}.json */{composer,deno,flake,pipfile,renv}.lock \
        */package.resolved",
    ),
    (
        Format::Jsonc,
        "*/{tsconfig,jsconfig,devcontainer,.devcontainer,angular,turbo,nx,renovate}.json */tsconfig.*.json \
        */deno.{json,jsonc} */bun.lock",
    ),
    (Format::Toml, "*/{cargo,pyproject,pixi,netlify,wrangler,rust-toolchain,libs.versions}.toml */pipfile */pdm.lock"),
    (Format::Xml, "*/{pom,androidmanifest}.xml *.{csproj,fsproj,vbproj,nuspec} */directory.{build,packages}.props"),
    (
        Format::Yaml,
        "*/{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines,cloudbuild}.{yml,yaml} \
        /{.circleci/config,.github/dependabot,.woodpecker/*,.buildkite/pipeline}.{yml,yaml} \
        */{compose,docker-compose,compose.*,docker-compose.*}.{yml,yaml} \
        */{.pre-commit-config,chart,kustomization,pnpm-workspace,pubspec}.yaml */{pubspec,pixi}.lock */conda-lock.yml",
    ),
];
const TEMPLATE_FOLDERS: [&str; 4] = ["template", "templates", "skeleton", "archetype-resources"];
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

/// Returns the format that the file's name demands.
pub(crate) fn format_of_path(path: &str) -> Option<Format> {
    static NAMES: LazyLock<[(Format, Names); 5]> =
        LazyLock::new(|| PATHS.map(|(format, paths)| (format, Names::new(paths))));
    if is_workflow(path) {
        return Some(Format::Yaml);
    }
    let rooted = format!("/{}", path.to_ascii_lowercase());
    NAMES.iter().find(|(_, names)| names.has(&rooted)).map(|(format, _)| *format)
}

/// Reports a manifest that does not parse, unless its old version did not either.
pub(crate) fn check(file: Target<'_>, old: Option<Target<'_>>, locale: Locale) -> Option<Finding> {
    if file.is_deleted {
        return None;
    }
    let format = format_of_path(file.path).or_else(|| is_kubernetes_object(file).then_some(Format::Yaml))?;
    let line = first_error(format, file.text)?;
    let was_broken = old.is_some_and(|old| first_error(format, old.text).is_some());
    if was_broken || may_be_invalid_on_purpose(file, line, old.is_none()) {
        return None;
    }
    Some(CodeRule::named("code/broken-manifest").finding(file.path, (line, line), locale))
}

/// These go by any name, and say what they are in two keys.
fn is_kubernetes_object(file: Target<'_>) -> bool {
    let has_key = |key: &str| file.text.text().lines().any(|line| line.starts_with(key));
    matches!(extension(file.path).as_str(), "yml" | "yaml") && has_key("apiVersion:") && has_key("kind:")
}

/// Whether the file is a fixture, a new example or a template.
fn may_be_invalid_on_purpose(file: Target<'_>, error_line: u32, is_new: bool) -> bool {
    // A forge reads these as they are, whatever they are called.
    if file.path.starts_with('.') && is_workflow(file.path) {
        return false;
    }
    if is_fixture(file.path) || (is_new && is_in_examples(file.path)) {
        return true;
    }
    let is_template_folder = |name: &str| TEMPLATE_FOLDERS.contains(&name) || name.contains("{{");
    if folder(file.path).to_ascii_lowercase().split('/').any(is_template_folder) {
        return true;
    }
    // A mark inside a string breaks no syntax, unless the template has quotes of its own.
    let is_outside_quotes = |before: &str| ['"', '\''].iter().all(|quote| before.matches(*quote).count() % 2 == 0);
    let has_own_quotes = |inside: &str| inside.split(['}', '>']).next().is_some_and(|code| code.contains(['"', '\'']));
    (1..).zip(file.text.text().lines().map(before_comment)).any(|(number, line)| {
        let mut marks = TEMPLATE_MARKS.iter().filter_map(|mark| line.split_once(mark));
        marks.any(|(before, inside)| {
            // `${{ … }}` is an expression of a CI system, and valid YAML.
            !before.ends_with('$') && (is_outside_quotes(before) || (number == error_line && has_own_quotes(inside)))
        })
    })
}

/// Returns the line of the first syntax error.
fn first_error(format: Format, lines: &Lines) -> Option<u32> {
    let text = lines.text();
    let line = match format {
        Format::Json => serde_json::from_str::<IgnoredAny>(text).err()?.line() as u32,
        Format::Jsonc => {
            let options = ParseOptions {
                allow_missing_commas: false,
                allow_loose_object_property_names: false,
                ..ParseOptions::default()
            };
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).err()?.line_display() as u32
        }
        Format::Toml => lines.line_at(toml_edit::Document::parse(text).err()?.span().map_or(0, |span| span.start)),
        Format::Xml => {
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..roxmltree::ParsingOptions::default() };
            match roxmltree::Document::parse_with_options(text, options).err()? {
                // Maven knows the entities of HTML, and does not look at namespaces.
                roxmltree::Error::UnknownEntityReference(..) | roxmltree::Error::UnknownNamespace(..) => return None,
                error => error.pos().row,
            }
        }
        Format::Yaml => match Yaml::parse(text) {
            Err(Gap::Unparsed { line }) => line,
            _ => return None,
        },
    };
    Some(line.min(lines.count()).max(1))
}
