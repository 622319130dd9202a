//! Generates the table of built-in rules from `rules/*.yml`.
//!
//! The table holds each file's text, and the few keys that decide whether a rule applies to a file. A scan can
//! therefore choose its rules without parsing any YAML at start-up. `RuleEntry` in `src/catalog.rs` explains the keys.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;

/// The keys of a rule file that go into the table. The other keys are parsed when the rule is first used.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Applicability {
    languages: Vec<String>,
    paths: String,
    triggers: Vec<String>,
    requires: Vec<String>,
    silent_in_tests: bool,
    built: Option<Built>,
}

#[derive(Deserialize)]
struct Built {
    into: Language,
}

/// What a built string can be. Each variant is also one of `flow::Vulnerability`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Language {
    Sql,
    Shell,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut table = String::from("&[\n");
    for path in rule_files()? {
        table += &table_row(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    table += "]";
    fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), table)?;
    Ok(())
}

/// Lists the rule files in the order of their ids.
fn rule_files() -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("rules")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yml") {
            paths.push(path);
        }
    }
    paths.sort_by_key(|path| path.with_extension(""));
    Ok(paths)
}

/// Returns the Rust expression for one rule's `RuleEntry`.
fn table_row(path: &Path) -> Result<String, Box<dyn Error>> {
    let yaml = fs::read_to_string(path)?;
    let id = format!("code/{}", path.file_stem().unwrap_or_default().display());
    let Applicability { languages, paths, triggers, requires, silent_in_tests, built } = serde_saphyr::from_str(&yaml)?;
    // Each language is the name of an enum variant, so the compiler rejects one that ast-grep does not know.
    let languages: Vec<String> = languages.iter().map(|name| format!("SupportLang::{name}")).collect();
    let languages = languages.join(", ");
    let built_into = built.map_or("None".to_owned(), |built| format!("Some(Vulnerability::{:?})", built.into));
    Ok(format!(
        "RuleEntry {{ id: {id:?}, languages: &[{languages}], paths: {paths:?}, triggers: &{triggers:?}, \
         requires: &{requires:?}, silent_in_tests: {silent_in_tests}, built_into: {built_into}, \
         yaml: {yaml:?} }},\n"
    ))
}
