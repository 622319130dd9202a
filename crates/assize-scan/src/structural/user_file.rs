//! Parses and compiles the rules in one of a repository's rule files, with errors that name the line.

use std::error::Error;
use std::iter::successors;
use std::path::Path;

use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Finding, Origin, Redacted, Severity, named, text};
use assize_syntax::FileType;
use ast_grep_config::{GlobalRules, RuleConfig, RuleCore, SerializableRuleConfig};
use ast_grep_core::Pattern;
use ast_grep_language::SupportLang;
use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::tree::Match;
use crate::code::{language_name, language_of};

const SEVERITIES: [&str; 5] = ["error", "warning", "info", "hint", "off"];
/// The keys that decide what a rule matches, and in which files.
const MATCHING_KEYS: [&str; 6] = ["language", "rule", "constraints", "utils", "files", "ignores"];
/// A message may quote the code that matched, and that may be a whole file.
const MAX_MESSAGE_BYTES: usize = 2000;

/// One compiled rule.
pub(super) struct UserRule {
    pub config: RuleConfig<SupportLang>,
    pub severity: Severity,
    files: Option<GlobSet>,
    ignores: Option<GlobSet>,
    /// A word that every match contains, if one is known.
    pub trigger: Option<String>,
    /// The file that defines the rule.
    pub file: String,
    /// The values of [`MATCHING_KEYS`].
    pub matching: Value,
}

impl UserRule {
    /// Whether `files` and `ignores` let the rule run on `path`.
    pub fn covers(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|globs| globs.is_match(path))
            && self.ignores.as_ref().is_none_or(|globs| !globs.is_match(path))
    }

    pub fn matcher(&self) -> &RuleCore {
        &self.config.matcher
    }

    pub fn finding(&self, path: &str, lines: (u32, u32), found: &Match<'_>) -> Finding {
        // Redact before clipping: a secret that is cut in two would no longer be recognised.
        let message = Redacted::new(self.config.get_message(found).trim());
        let message = text::clip(&message, MAX_MESSAGE_BYTES);
        Finding {
            help: self.config.note.as_deref().map(|note| Redacted::new(note.trim())),
            ..Finding::new(Origin::Analysis, &self.config.id, self.severity, path, lines, &message)
        }
    }
}

/// One YAML document of a rule file.
pub(super) struct Document<'a> {
    file: &'a str,
    /// How many lines of the file precede the document.
    lines_before: u64,
    text: String,
}

/// Splits a file at each `---` that starts a line, which in YAML always starts a document. Drops empty documents.
pub(super) fn split_documents<'a>(file: &'a str, content: &[u8]) -> Result<Vec<Document<'a>>, FileError> {
    if content.len() as u64 > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {MAX_FILE_BYTES} bytes; split it");
        return Err(FileError { file: file.to_owned(), line: 1, message });
    }
    let mut documents = Vec::new();
    let mut current = Document { file, lines_before: 0, text: String::new() };
    for (lines_before, line) in (0..).zip(text::decode(content).lines()) {
        if line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            documents.push(current);
            current = Document { file, lines_before, text: String::new() };
        }
        current.text.extend([line, "\n"]);
    }
    documents.push(current);
    let is_content = |line: &str| !line.starts_with('%') && !line.trim().is_empty() && !line.trim().starts_with('#');
    documents.retain(|document| document.text.lines().any(is_content));
    Ok(documents)
}

impl Document<'_> {
    /// Returns `None` for an empty document, and for a rule whose severity is `off`.
    pub fn parse_rule(&self) -> Result<Option<UserRule>, FileError> {
        let fields: Option<Map<String, Value>> = yaml::parse(self.file, self.text.as_bytes())
            .map_err(|error| FileError { line: error.line + self.lines_before, ..error })?;
        let Some(mut fields) = fields else { return Ok(None) };
        let Some(severity) = self.parse_severity(fields.remove("severity"))? else { return Ok(None) };
        let language = self.parse_language(fields.remove("language"))?;
        fields.insert("language".to_owned(), language_name(language).into());
        let matching = MATCHING_KEYS.iter().map(|key| fields.get(*key).cloned()).collect();
        let files = self.take_globs(&mut fields, "files")?;
        let ignores = self.take_globs(&mut fields, "ignores")?;
        let pattern = fields.get("rule").and_then(|rule| rule.get("pattern")?.as_str());
        let trigger = pattern.and_then(|pattern| trigger_of(pattern, language));

        let mut config =
            SerializableRuleConfig::deserialize(Value::Object(fields)).map_err(|error| self.ast_grep_error(&error))?;
        if config.id.trim().is_empty() {
            config.id = Path::new(self.file).file_stem().unwrap_or_default().display().to_string();
        }
        if config.message.trim().is_empty() {
            config.message = config.id.clone();
        }
        let config =
            RuleConfig::try_from(config, &GlobalRules::default()).map_err(|error| self.ast_grep_error(&error))?;
        Ok(Some(UserRule { config, severity, files, ignores, trigger, file: self.file.to_owned(), matching }))
    }

    /// Returns `None` for `off`. As in ast-grep, the default is `hint`.
    fn parse_severity(&self, value: Option<Value>) -> Result<Option<Severity>, FileError> {
        let name = value.map_or_else(|| "hint".to_owned(), value_text).trim().to_ascii_lowercase();
        match name.as_str() {
            "off" => Ok(None),
            "hint" => Ok(Some(Severity::Info)),
            other => match other.parse() {
                Ok(severity) => Ok(Some(severity)),
                Err(_) => Err(self.error_at("severity", named::unknown("severity", other, &SEVERITIES))),
            },
        }
    }

    fn parse_language(&self, value: Option<Value>) -> Result<SupportLang, FileError> {
        let Some(value) = value else { return Err(self.error_at("language", "the rule has no `language`".to_owned())) };
        language_named(&value_text(value)).map_err(|message| self.error_at("language", message))
    }

    /// Removes a list of globs from `fields`, and compiles it.
    fn take_globs(&self, fields: &mut Map<String, Value>, key: &str) -> Result<Option<GlobSet>, FileError> {
        match fields.remove(key) {
            None | Some(Value::Null) => Ok(None),
            Some(list) => glob_set(list).map(Some).map_err(|message| self.error_at(key, message)),
        }
    }

    /// Converts an error of ast-grep's, which has no position.
    ///
    /// Most such errors quote the offending key or value, so this looks for the quoted text, innermost cause first.
    fn ast_grep_error(&self, error: &(dyn Error + 'static)) -> FileError {
        let causes: Vec<_> = successors(Some(error), |error| (*error).source()).map(ToString::to_string).collect();
        let mut quotations =
            causes.iter().rev().filter_map(|cause| cause.split('`').nth(1)).filter(|quoted| !quoted.is_empty());
        let line = quotations.find_map(|quoted| {
            self.first_line_where(|line| {
                line.trim_start_matches([' ', '-']).starts_with(quoted) || line.ends_with(quoted)
            })
        });
        let causes: Vec<_> = causes.iter().map(|cause| cause.trim_end_matches('.')).collect();
        FileError {
            file: self.file.to_owned(),
            line: line.unwrap_or_else(|| self.line_of_key("rule")),
            message: format!("not a valid ast-grep rule: {}", text::one_line(&causes.join(": "))),
        }
    }

    pub fn error_at(&self, key: &str, message: String) -> FileError {
        FileError { file: self.file.to_owned(), line: self.line_of_key(key), message }
    }

    /// Returns the line of a top-level key, or the document's first line if the key is missing.
    pub fn line_of_key(&self, key: &str) -> u64 {
        let line = self.first_line_where(|line| line.split_once(':').is_some_and(|(name, _)| name.trim_end() == key));
        line.unwrap_or(self.lines_before + 1)
    }

    fn first_line_where(&self, predicate: impl Fn(&str) -> bool) -> Option<u64> {
        (self.lines_before + 1..).zip(self.text.lines()).find(|(_, line)| predicate(line)).map(|(number, _)| number)
    }
}

/// Returns a string without its quotes, and any other value as JSON.
fn value_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Looks up a language by its name or an alias, in any letter case.
fn language_named(given: &str) -> Result<SupportLang, String> {
    FileType::named(given).and_then(language_of).ok_or_else(|| {
        let mut names: Vec<String> = FileType::all().filter_map(language_of).map(language_name).collect();
        names.sort();
        format!("rules cannot be written for the language `{given}`; use one of {}", names.join(", "))
    })
}

/// Returns the longest literal word of a pattern. PHP has no trigger, because its keywords match in any letter case.
fn trigger_of(pattern: &str, language: SupportLang) -> Option<String> {
    let word = Pattern::try_new(pattern, language).ok()?.fixed_string().into_owned();
    let is_word = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_word && language != SupportLang::Php).then_some(word)
}

/// Compiles globs as ast-grep does, so `*` matches across folders. In addition, a folder matches everything in it.
fn glob_set(list: Value) -> Result<GlobSet, String> {
    let Value::Array(items) = list else { return Err("expected a list of globs, such as [src/**]".to_owned()) };
    let mut set = GlobSet::builder();
    for item in &items {
        let pattern = item.get("glob").unwrap_or(item).as_str().filter(|pattern| !pattern.starts_with('!'));
        let pattern = pattern.ok_or_else(|| format!("{item} is not a glob; to leave files out, use `ignores`"))?;
        let ignore_case = item.get("caseInsensitive").and_then(Value::as_bool).unwrap_or(false);
        let body = pattern.trim_start_matches("./").trim_matches('/');
        for form in [body, &format!("{body}/**")] {
            let glob = GlobBuilder::new(form).case_insensitive(ignore_case).build();
            set.add(glob.map_err(|error| format!("bad glob `{pattern}`: {}", error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}
