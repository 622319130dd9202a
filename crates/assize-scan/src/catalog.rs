//! The built-in rules of `rules/`. Each is embedded as text, and is parsed and compiled only when a file needs it.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use assize_core::text::{clip, printable_line};
use assize_core::{Finding, Locale, Origin, Redacted, Severity};
use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRule, SerializableRuleCore};
use ast_grep_language::SupportLang;
use regex::Regex;
use serde::Deserialize;

use crate::code::language_name;
use crate::description::{RuleDescription, Translated};
use crate::flow::{self, BuiltSinks, Vulnerability};

/// The longest list of names from the code that is appended to a rule's message.
const MAX_SUBJECT_BYTES: usize = 300;

/// The keys of a rule file that decide whether the rule applies to a file. `build.rs` extracts them.
pub(crate) struct RuleEntry {
    pub id: &'static str,
    /// The languages of a structural rule. Empty for any other rule.
    pub languages: &'static [SupportLang],
    /// The path patterns of a rule that matches text with a regular expression. Empty for any other rule.
    pub paths: &'static str,
    /// Every match contains one of these literals, so the rule can be skipped for code that has none.
    pub triggers: &'static [&'static str],
    /// If this list is not empty, the file must contain one of its literals somewhere, such as the name of an import.
    pub requires: &'static [&'static str],
    pub silent_in_tests: bool,
    /// Set for a rule that data flow matches: what a string that is built from a variable must not become.
    pub built_into: Option<Vulnerability>,
    /// The whole rule file.
    yaml: &'static str,
}

pub(crate) static RULE_ENTRIES: &[RuleEntry] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl RuleEntry {
    pub(crate) fn has_required_literal(&self, text: &str) -> bool {
        self.requires.is_empty() || self.requires.iter().any(|literal| text.contains(literal))
    }
}

type NamedSubRules = HashMap<String, SerializableRule>;

/// The keys of a rule file that are parsed when the rule is first used.
#[derive(Deserialize)]
struct RuleFile {
    severity: Severity,
    cwe: Option<u32>,
    message: Translated,
    fix: Translated,
    /// The ast-grep rule of a structural rule.
    rule: Option<SerializableRule>,
    constraints: Option<NamedSubRules>,
    built: Option<BuiltSinks>,
    /// See [`TextPatterns`] for these two keys.
    text: Option<String>,
    last_of: Option<String>,
    fires_on: Vec<String>,
    silent_on: Vec<String>,
}

/// The compiled regular expressions of a rule that matches text.
pub(crate) struct TextPatterns {
    /// The text to report.
    pub text: Regex,
    /// If this is set, matches of `text` before its last match are ignored. For example, only the last `USER` of a
    /// Dockerfile matters.
    pub last_of: Option<Regex>,
}

/// A built-in rule whose file has been parsed.
pub(crate) struct CodeRule {
    entry: &'static RuleEntry,
    file: RuleFile,
    /// One matcher for each of the entry's languages.
    matchers: Vec<OnceLock<RuleCore>>,
    text_patterns: OnceLock<TextPatterns>,
}

impl CodeRule {
    /// Returns the rule with this id, and parses its file on first use.
    ///
    /// Panics on an unknown id or an invalid file. Both are programming errors, which the tests catch.
    pub(crate) fn named(id: &str) -> &'static Self {
        static CACHE: LazyLock<Vec<OnceLock<CodeRule>>> =
            LazyLock::new(|| RULE_ENTRIES.iter().map(|_| OnceLock::new()).collect());
        let index = RULE_ENTRIES.iter().position(|entry| entry.id == id).expect("a built-in rule");
        let entry = &RULE_ENTRIES[index];
        CACHE[index].get_or_init(|| Self {
            entry,
            file: ast_grep_config::from_str(entry.yaml).unwrap_or_else(|error| panic!("{id}: {error}")),
            matchers: entry.languages.iter().map(|_| OnceLock::new()).collect(),
            text_patterns: OnceLock::new(),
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

    /// Returns a finding whose message ends with `subject`, such as the name of a deleted test.
    pub(crate) fn finding_about(&self, subject: &str, path: &str, line: u32, locale: Locale) -> Finding {
        // Redact before clipping: a secret that is cut in two would no longer be recognised.
        let subject = printable_line(&clip(&Redacted::new(subject), MAX_SUBJECT_BYTES));
        let message = format!("{}: {subject}.", self.file.message.get(locale).trim_end_matches('.'));
        Finding { message: Redacted::new(&message), ..self.finding(path, (line, line), locale) }
    }

    pub(crate) fn severity(&self) -> Severity {
        self.file.severity
    }

    /// Returns `None` unless the rule is about strings that are built from variables.
    pub(crate) fn built_sinks(&self) -> Option<&BuiltSinks> {
        self.file.built.as_ref()
    }

    /// Returns `None` unless the rule matches text.
    pub(crate) fn text_patterns(&self) -> Option<&TextPatterns> {
        let text = self.file.text.as_deref()?;
        let compile = |pattern: &str| Regex::new(pattern).unwrap_or_else(|error| panic!("{}: {error}", self.entry.id));
        Some(
            self.text_patterns.get_or_init(|| TextPatterns {
                text: compile(text),
                last_of: self.file.last_of.as_deref().map(compile),
            }),
        )
    }

    /// Returns `None` unless this is a structural rule for `language`.
    pub(crate) fn matcher(&self, language: SupportLang) -> Option<&RuleCore> {
        let index = self.entry.languages.iter().position(|listed| *listed == language)?;
        let rule = self.file.rule.as_ref()?;
        Some(self.matchers[index].get_or_init(|| {
            let constraints = self.file.constraints.clone();
            let utils = self.entry.yaml.contains("matches: ").then(|| shared_sub_rules(language));
            SerializableRuleCore { rule: rule.clone(), constraints, utils, transform: None }
                .get_matcher(DeserializeEnv::new(language))
                .unwrap_or_else(|error| panic!("{}: {error:?}", self.entry.id))
        }))
    }

    fn describe(&self, locale: Locale) -> RuleDescription {
        RuleDescription {
            id: self.entry.id.to_owned(),
            severity: self.file.severity,
            languages: self.entry.languages.iter().copied().map(language_name).collect(),
            message: self.file.message.get(locale).to_owned(),
            fix: Some(self.file.fix.get(locale).to_owned()),
            cwe: self.file.cwe,
            fires_on: self.file.fires_on.clone(),
            silent_on: self.file.silent_on.clone(),
        }
    }
}

/// Returns the sub-rules that a language's rules may refer to under `matches`.
fn shared_sub_rules(language: SupportLang) -> NamedSubRules {
    use SupportLang::{JavaScript, Python, Tsx, TypeScript};
    let yaml = match language {
        Python => include_str!("../rules/shared/python.yml"),
        JavaScript | TypeScript | Tsx => include_str!("../rules/shared/javascript.yml"),
        _ => "{}",
    };
    ast_grep_config::from_str(yaml).unwrap_or_else(|error| panic!("shared rules of {language}: {error}"))
}

/// Returns the ids of the built-in `code/*` rules.
///
/// The data-flow rules come last because listing them parses their files. A search that stops early avoids that cost.
pub fn built_in_ids() -> impl Iterator<Item = &'static str> {
    RULE_ENTRIES.iter().map(|entry| entry.id).chain(flow::rule_ids())
}

/// Describes every built-in `code/*` rule, in the order of their ids.
pub fn code_rules(locale: Locale) -> Vec<RuleDescription> {
    let mut rules: Vec<_> = RULE_ENTRIES.iter().map(|entry| CodeRule::named(entry.id).describe(locale)).collect();
    rules.extend(flow::describe_rules(locale));
    rules.sort_by(|a, b| a.id.cmp(&b.id));
    rules
}
