//! The built-in rules: embedded as text, and read and compiled only when a file calls for them.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use assize_core::text::{clip, printable_line};
use assize_core::{Finding, Locale, Origin, Redacted, Severity};
use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRule, SerializableRuleCore};
use ast_grep_language::SupportLang::{self, C, Cpp, Go, Hcl, Java, JavaScript, Kotlin, Python, Rust, Tsx, TypeScript};
use regex::Regex;
use serde::Deserialize;

use crate::code::language_name;
use crate::description::{RuleDescription, Translated};
use crate::flow;

/// One file of `rules/`, as the build script saw it.
pub(crate) struct Entry {
    pub id: &'static str,
    /// Empty unless it matches syntax trees.
    pub languages: &'static [SupportLang],
    /// Patterns of paths. Empty unless it matches text.
    pub paths: &'static str,
    /// Every match holds one of these.
    pub triggers: &'static [&'static str],
    /// The file has to hold one of these somewhere, if there are any.
    pub requires: &'static [&'static str],
    pub silent_in_tests: bool,
    source: &'static str,
}

pub(crate) static ENTRIES: &[Entry] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl Entry {
    pub(crate) fn has_what_it_requires(&self, text: &str) -> bool {
        self.requires.is_empty() || self.requires.iter().any(|literal| text.contains(literal))
    }
}

/// The most of a message that names things in the code.
const MAX_SUBJECT_BYTES: usize = 300;

type Utils = HashMap<String, SerializableRule>;

#[derive(Deserialize)]
struct RuleFile {
    severity: Severity,
    cwe: Option<u32>,
    message: Translated,
    fix: Translated,
    rule: Option<SerializableRule>,
    constraints: Option<Utils>,
    text: Option<String>,
    last_of: Option<String>,
    fires_on: Vec<String>,
    silent_on: Vec<String>,
}

/// A built-in rule whose file has been read.
pub(crate) struct CodeRule {
    entry: &'static Entry,
    file: RuleFile,
    /// One for each of the entry's languages.
    matchers: Vec<OnceLock<RuleCore>>,
    patterns: OnceLock<[Option<Regex>; 2]>,
}

impl CodeRule {
    /// Panics on an id that is not built in, or a broken file: both are faults of the build, which the tests catch.
    pub(crate) fn named(id: &str) -> &'static Self {
        static READ: LazyLock<Vec<OnceLock<CodeRule>>> =
            LazyLock::new(|| ENTRIES.iter().map(|_| OnceLock::new()).collect());
        let (entry, cell) = ENTRIES.iter().zip(&*READ).find(|(entry, _)| entry.id == id).expect("a built-in rule");
        cell.get_or_init(|| Self {
            entry,
            file: ast_grep_config::from_str(entry.source).unwrap_or_else(|error| panic!("{id}: {error}")),
            matchers: entry.languages.iter().map(|_| OnceLock::new()).collect(),
            patterns: OnceLock::new(),
        })
    }

    pub(crate) fn finding(&self, path: &str, lines: (u32, u32), locale: Locale) -> Finding {
        let RuleFile { severity, cwe, message, fix, .. } = &self.file;
        Finding {
            help: Some(Redacted::new(fix.get(locale))),
            cwe: *cwe,
            ..Finding::new(Origin::Analysis, self.entry.id, *severity, path, lines, message.get(locale))
        }
    }

    /// With a message that ends in what it is about.
    pub(crate) fn finding_about(&self, subject: &str, path: &str, line: u32, locale: Locale) -> Finding {
        // Redacted first: a secret that is cut in two would no longer be recognised.
        let subject = printable_line(&clip(&Redacted::new(subject), MAX_SUBJECT_BYTES));
        let message = format!("{}: {subject}.", self.file.message.get(locale).trim_end_matches('.'));
        Finding { message: Redacted::new(&message), ..self.finding(path, (line, line), locale) }
    }

    /// Its `text` and its `last_of`.
    pub(crate) fn patterns(&self) -> &[Option<Regex>; 2] {
        let compile =
            |pattern: &String| Regex::new(pattern).unwrap_or_else(|error| panic!("{}: {error}", self.entry.id));
        self.patterns.get_or_init(|| [&self.file.text, &self.file.last_of].map(|pattern| pattern.as_ref().map(compile)))
    }

    pub(crate) fn matcher(&self, language: SupportLang) -> Option<&RuleCore> {
        let (_, cell) = self.entry.languages.iter().zip(&self.matchers).find(|(own, _)| **own == language)?;
        let rule = self.file.rule.as_ref()?;
        Some(cell.get_or_init(|| {
            let constraints = self.file.constraints.clone();
            let utils = self.entry.source.contains("matches: ").then(|| shared_utils(language));
            SerializableRuleCore { rule: rule.clone(), constraints, utils, transform: None }
                .get_matcher(DeserializeEnv::new(language))
                .unwrap_or_else(|error| panic!("{}: {error:?}", self.entry.id))
        }))
    }
}

/// The sub-rules that a language's rules may name under `matches`.
fn shared_utils(language: SupportLang) -> Utils {
    let source = match language {
        Python => include_str!("../rules/shared/python.yml"),
        JavaScript | TypeScript | Tsx => include_str!("../rules/shared/javascript.yml"),
        Go => include_str!("../rules/shared/go.yml"),
        Java => include_str!("../rules/shared/java.yml"),
        _ => "{}",
    };
    ast_grep_config::from_str(source).unwrap_or_else(|error| panic!("shared rules of {language}: {error}"))
}

/// The ids of the built-in `code/*` rules. Those of data flow come last, as their files have to be read.
pub fn built_in_ids() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.id).chain(flow::ids())
}

/// Every built-in `code/*` rule, in the order of their ids.
pub fn code_rules(locale: Locale) -> Vec<RuleDescription> {
    let describe = |entry: &Entry| {
        let file = &CodeRule::named(entry.id).file;
        RuleDescription {
            id: entry.id.to_owned(),
            severity: file.severity,
            languages: entry.languages.iter().copied().map(language_name).collect(),
            message: file.message.get(locale).to_owned(),
            fix: Some(file.fix.get(locale).to_owned()),
            cwe: file.cwe,
            fires_on: file.fires_on.clone(),
            silent_on: file.silent_on.clone(),
        }
    };
    let mut rules: Vec<_> = ENTRIES.iter().map(describe).chain(flow::describe(locale)).collect();
    rules.sort_by(|a, b| a.id.cmp(&b.id));
    rules
}
