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

use crate::catalog::CodeRule;
use crate::gap::Gap;
use crate::names::Names;
use crate::paths::{is_fixture, is_in_examples, is_workflow};
use crate::yaml::{Yaml, before_comment};
use crate::{Target, go_module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// A program, such as a `Gemfile`.
    Code,
    GoModule,
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    Toml,
    Xml,
    Yaml,
    /// YAML in which no key may repeat.
    Workflow,
}

/// The lockfiles that `dependencies` parses are not listed, because it reports those that it cannot.
const PATHS: [(Format, &str); 7] = [
    (Format::Code, "*/gemfile *.gemspec */setup.py"),
    (Format::GoModule, "*/go.{mod,work}"),
    (
        Format::Json,
        "*/{package,composer,bower,lerna,vercel,vcpkg,packages.lock}.json */{composer,deno,flake,pipfile,renv}.lock \
        */package.resolved",
    ),
    (
        Format::Jsonc,
        "*/{tsconfig,jsconfig,devcontainer,.devcontainer,angular,turbo,nx,manifest}.json */tsconfig.*.json \
        */deno.{json,jsonc} */bun.lock",
    ),
    (Format::Toml, "*/{cargo,pyproject,pixi,netlify,wrangler,rust-toolchain,libs.versions}.toml */pipfile */pdm.lock"),
    (Format::Xml, "*/{pom,androidmanifest}.xml *.{csproj,fsproj,vbproj,nuspec} */directory.{build,packages}.props"),
    (
        Format::Yaml,
        "*/{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines,cloudbuild}.{yml,yaml} \
        */{environment,serverless}.{yml,yaml} \
        /{.circleci/config,.github/dependabot,.woodpecker/*,.buildkite/pipeline}.{yml,yaml} \
        */{compose,docker-compose,compose.*,docker-compose.*}.{yml,yaml} \
        */{.pre-commit-config,chart,kustomization,pnpm-workspace,pubspec}.yaml */{pubspec,pixi}.lock */conda-lock.yml",
    ),
];
const FIXTURE_FOLDERS: [&str; 4] = ["testdata", "test-data", "test_data", "resources"];
const TEMPLATE_FOLDERS: [&str; 4] = ["template", "templates", "skeleton", "archetype-resources"];
const TEMPLATE_MARKS: [&str; 4] = ["{{", "{%", "<%", "%{"];

/// Returns the format that the file's name demands.
pub(crate) fn format_of_path(path: &str) -> Option<Format> {
    static NAMES: LazyLock<[(Format, Names); 7]> =
        LazyLock::new(|| PATHS.map(|(format, paths)| (format, Names::new(paths))));
    if is_workflow(path) {
        return Some(if path.starts_with('.') { Format::Workflow } else { Format::Yaml });
    }
    let rooted = format!("/{}", path.to_ascii_lowercase());
    NAMES.iter().find(|(_, names)| names.has(&rooted)).map(|(format, _)| *format)
}

/// Reports a manifest that does not parse, unless its old version did not either.
///
/// `code_error` is the line of a syntax error that the change has put into the file as code.
pub(crate) fn check(
    file: Target<'_>,
    old: Option<Target<'_>>,
    code_error: Option<u32>,
    locale: Locale,
) -> Option<Finding> {
    if file.is_deleted {
        return None;
    }
    let format = format_of_path(file.path).or_else(|| is_kubernetes_object(file).then_some(Format::Yaml))?;
    let line = if format == Format::Code { code_error? } else { first_error(format, file.text)? };
    let was_broken = old.is_some_and(|old| first_error(format, old.text).is_some());
    if was_broken || is_among_samples(file.path, old.is_none()) {
        return None;
    }
    // A forge reads a workflow as it is.
    if format != Format::Workflow && gains_template_marks(file, line) {
        return None;
    }
    Some(CodeRule::named("code/broken-manifest").finding(file.path, (line, line), locale))
}

/// These go by any name, and say what they are in two keys.
fn is_kubernetes_object(file: Target<'_>) -> bool {
    let has_key = |key: &str| file.text.text().lines().any(|line| line.starts_with(key));
    matches!(extension(file.path).as_str(), "yml" | "yaml") && has_key("apiVersion:") && has_key("kind:")
}

/// Whether the file's folder says that it may be invalid on purpose.
fn is_among_samples(path: &str, is_new: bool) -> bool {
    let folders = folder(path).to_ascii_lowercase();
    if folders.split('/').any(|name| TEMPLATE_FOLDERS.contains(&name) || name.contains("{{")) {
        return true;
    }
    if is_new {
        return is_fixture(path) || is_in_examples(path);
    }
    // Tests are often a project of their own, whose manifest has to go on parsing.
    is_fixture(path) && folders.split('/').any(|name| FIXTURE_FOLDERS.contains(&name) || name.contains("fixture"))
}

/// Whether the change adds a line that only a template has. The marks that the file had did not keep it from parsing.
fn gains_template_marks(file: Target<'_>, error_line: u32) -> bool {
    // A mark inside a string breaks no syntax, unless the template has quotes of its own.
    let is_outside_quotes = |before: &str| ['"', '\''].iter().all(|quote| before.matches(*quote).count() % 2 == 0);
    let has_own_quotes = |inside: &str| inside.split(['}', '>']).next().is_some_and(|code| code.contains(['"', '\'']));
    file.added_lines().any(|(number, line)| {
        let line = before_comment(line);
        let mut marks = TEMPLATE_MARKS.iter().filter_map(|mark| line.split_once(mark));
        let has_mark = marks.any(|(before, inside)| {
            // `${{ … }}` is an expression of a CI system, and valid YAML.
            !before.ends_with('$') && (is_outside_quotes(before) || (number == error_line && has_own_quotes(inside)))
        });
        has_mark || has_slot(line)
    })
}

/// Whether the line is `${NAME}` alone, or has a value such as `@NAME@` or `%NAME%`, for a build to fill in.
fn has_slot(line: &str) -> bool {
    let line = line.trim();
    let is_one_variable = line.starts_with("${") && line.ends_with('}') && !line.contains(' ');
    let value = line.rsplit(' ').next().unwrap_or_default();
    is_one_variable || ['@', '%'].iter().any(|sign| value.strip_prefix(*sign).is_some_and(|rest| rest.contains(*sign)))
}

/// Returns the line of the first syntax error.
fn first_error(format: Format, lines: &Lines) -> Option<u32> {
    let text = lines.text();
    let line = match format {
        Format::Code => return None,
        Format::GoModule => go_module::first_error(text)?,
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
        Format::Yaml | Format::Workflow => match Yaml::parse(text) {
            Ok(yaml) if format == Format::Workflow => yaml.repeated_key()?,
            Err(Gap::Unparsed { line }) => line,
            _ => return None,
        },
    };
    Some(line.min(lines.count()).max(1))
}
