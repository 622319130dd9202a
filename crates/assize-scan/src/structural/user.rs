//! A repository's own rules, in ast-grep's format.

use std::collections::HashMap;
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
use crate::{RuleDescription, Target, built_in_ids};

const SEVERITIES: [&str; 5] = ["error", "warning", "info", "hint", "off"];
const MATCHING_KEYS: [&str; 6] = ["language", "rule", "constraints", "utils", "files", "ignores"];
/// A message may quote what it matched, which may be a whole file.
const MAX_MESSAGE: usize = 2000;

/// The compiled rules of `.assize/rules/`.
#[derive(Default)]
pub struct UserRules {
    rules: Vec<UserRule>,
}

pub(super) struct UserRule {
    config: RuleConfig<SupportLang>,
    severity: Severity,
    files: Option<GlobSet>,
    ignores: Option<GlobSet>,
    /// Text that every match holds, where that is known.
    trigger: Option<String>,
    file: String,
    /// The keys that decide what it matches, and where.
    matching: Value,
}

/// How far a rule reaches, for telling whether an edit has weakened it.
#[derive(Clone, Copy, Debug)]
pub struct RuleReach<'r> {
    pub id: &'r str,
    pub file: &'r str,
    pub severity: Severity,
    /// The keys that decide what it matches, and where.
    pub matching: &'r Value,
}

/// One YAML document of a rule file.
struct Document<'a> {
    file: &'a str,
    lines_before: u64,
    text: String,
}

impl UserRules {
    /// Reads `(path, content)` pairs. As in ast-grep, only `.yml` and `.yaml` files hold rules.
    pub fn load(files: &[(String, Vec<u8>)]) -> Result<Self, FileError> {
        let mut rules = Vec::new();
        let mut defined: HashMap<String, String> = HashMap::new();
        for (file, content) in files.iter().filter(|(file, _)| is_yaml(file)) {
            for document in documents(file, content)? {
                let Some(rule) = document.read()? else { continue };
                let id = &rule.config.id;
                let built_in =
                    id.starts_with("secret/") || id.starts_with("code/") && built_in_ids().any(|taken| taken == id);
                let earlier = defined.insert(id.clone(), format!("{file}:{}", document.line_of("id")));
                if let Some(owner) = earlier.or_else(|| built_in.then(|| "the built-in rules".to_owned())) {
                    return Err(document.fault("id", format!("the id `{id}` is taken by {owner}; choose another")));
                }
                rules.push(rule);
            }
        }
        Ok(Self { rules })
    }

    /// The rules that are not `off`, in the order of their files.
    pub fn describe(&self) -> Vec<RuleDescription> {
        let describe = |rule: &UserRule| RuleDescription {
            id: rule.config.id.clone(),
            severity: rule.severity,
            languages: vec![language_name(rule.config.language)],
            message: rule.config.message.clone(),
            fix: rule.config.note.clone(),
            cwe: None,
            fires_on: Vec::new(),
            silent_on: Vec::new(),
        };
        self.rules.iter().map(describe).collect()
    }

    pub fn reaches(&self) -> impl Iterator<Item = RuleReach<'_>> {
        self.rules.iter().map(|UserRule { config, file, severity, matching, .. }| RuleReach {
            id: &config.id,
            file,
            severity: *severity,
            matching,
        })
    }

    /// Whether any rule applies to code of this language at `path`.
    pub(super) fn cover(&self, path: &str, language: SupportLang) -> bool {
        self.rules.iter().any(|rule| rule.config.language == language && rule.covers(path))
    }

    pub(crate) fn treats_alike(&self, from: &str, to: &str) -> bool {
        self.rules.iter().all(|rule| rule.covers(from) == rule.covers(to))
    }

    /// The rules that could match in a file.
    pub(super) fn for_file(&self, target: Target<'_>, language: SupportLang) -> Vec<&UserRule> {
        let applies = |rule: &&UserRule| {
            rule.config.language == language
                && rule.covers(target.path)
                && rule.trigger().is_none_or(|trigger| target.text.text().contains(trigger))
        };
        self.rules.iter().filter(applies).collect()
    }
}

impl UserRule {
    fn covers(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|globs| globs.is_match(path))
            && self.ignores.as_ref().is_none_or(|globs| !globs.is_match(path))
    }

    pub fn matcher(&self) -> &RuleCore {
        &self.config.matcher
    }

    pub fn trigger(&self) -> Option<&str> {
        self.trigger.as_deref()
    }

    pub fn finding(&self, path: &str, lines: (u32, u32), found: &Match<'_>) -> Finding {
        // Redacted first: a secret that is cut in two would no longer be recognised.
        let message = Redacted::new(self.config.get_message(found).trim());
        Finding {
            help: self.config.note.as_deref().map(|note| Redacted::new(note.trim())),
            ..Finding::new(
                Origin::Analysis,
                &self.config.id,
                self.severity,
                path,
                lines,
                &text::clip(&message, MAX_MESSAGE),
            )
        }
    }
}

impl Document<'_> {
    /// Nothing for an empty document or a rule that is `off`.
    fn read(&self) -> Result<Option<UserRule>, FileError> {
        let fields: Option<Map<String, Value>> = yaml::parse(self.file, self.text.as_bytes())
            .map_err(|error| FileError { line: error.line + self.lines_before, ..error })?;
        let Some(mut fields) = fields else { return Ok(None) };
        let word = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let given = fields.remove("severity").map_or_else(|| "hint".to_owned(), word).trim().to_ascii_lowercase();
        let severity = match given.as_str() {
            "off" => return Ok(None),
            "hint" => Severity::Info,
            other => {
                other.parse().map_err(|_| self.fault("severity", named::unknown("severity", other, &SEVERITIES)))?
            }
        };
        let language = fields.remove("language").map(word).ok_or_else(|| "the rule has no `language`".to_owned());
        let language = language.and_then(|name| language_named(&name)).map_err(|why| self.fault("language", why))?;
        fields.insert("language".to_owned(), language_name(language).into());
        let matching = MATCHING_KEYS.iter().map(|key| fields.get(*key).cloned()).collect();
        let mut globs = |key| {
            let list = fields.remove(key).filter(|list| !list.is_null());
            list.map(|list| glob_set(list).map_err(|why| self.fault(key, why))).transpose()
        };
        let (files, ignores) = (globs("files")?, globs("ignores")?);
        let pattern = fields.get("rule").and_then(|rule| rule.get("pattern")?.as_str());
        let trigger = pattern.and_then(|pattern| trigger_of(pattern, language));
        let mut config =
            SerializableRuleConfig::deserialize(Value::Object(fields)).map_err(|error| self.broken(&error))?;
        if config.id.trim().is_empty() {
            config.id = Path::new(self.file).file_stem().unwrap_or_default().display().to_string();
        }
        if config.message.trim().is_empty() {
            config.message = config.id.clone();
        }
        let config = RuleConfig::try_from(config, &GlobalRules::default()).map_err(|error| self.broken(&error))?;
        Ok(Some(UserRule { config, severity, files, ignores, trigger, file: self.file.to_owned(), matching }))
    }

    /// ast-grep's errors have no position, but mostly quote the key or value at fault; the innermost is the closest.
    fn broken(&self, error: &(dyn Error + 'static)) -> FileError {
        let causes: Vec<_> = successors(Some(error), |error| (*error).source()).map(ToString::to_string).collect();
        let line = causes.iter().rev().filter_map(|cause| cause.split('`').nth(1)).find_map(|quoted| {
            let holds = |line: &str| line.trim_start_matches([' ', '-']).starts_with(quoted) || line.ends_with(quoted);
            self.line_where(holds).filter(|_| !quoted.is_empty())
        });
        let causes: Vec<_> = causes.iter().map(|cause| cause.trim_end_matches('.')).collect();
        let fault = self.fault("rule", format!("not a valid ast-grep rule: {}", text::one_line(&causes.join(": "))));
        FileError { line: line.unwrap_or(fault.line), ..fault }
    }

    fn fault(&self, key: &str, message: String) -> FileError {
        FileError { file: self.file.to_owned(), line: self.line_of(key), message }
    }

    fn line_of(&self, key: &str) -> u64 {
        let line = self.line_where(|line| line.split_once(':').is_some_and(|(name, _)| name.trim_end() == key));
        line.unwrap_or(self.lines_before + 1)
    }

    fn line_where(&self, holds: impl Fn(&str) -> bool) -> Option<u64> {
        (self.lines_before + 1..).zip(self.text.lines()).find(|(_, line)| holds(line)).map(|(number, _)| number)
    }
}

/// Reads a name or an alias, in any letter case.
fn language_named(given: &str) -> Result<SupportLang, String> {
    FileType::named(given).and_then(language_of).ok_or_else(|| {
        let mut names: Vec<String> = FileType::all().iter().filter_map(language_of).map(language_name).collect();
        names.sort();
        format!("rules cannot be written for the language `{given}`; use one of {}", names.join(", "))
    })
}

fn is_yaml(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("yml") || end.eq_ignore_ascii_case("yaml"))
}

/// Splits a file at `---`, which YAML allows at the start of a line for nothing else.
fn documents<'a>(file: &'a str, content: &[u8]) -> Result<Vec<Document<'a>>, FileError> {
    if content.len() as u64 > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {MAX_FILE_BYTES} bytes; split it");
        return Err(FileError { file: file.to_owned(), line: 1, message });
    }
    let mut documents = Vec::new();
    let mut current = Document { file, lines_before: 0, text: String::new() };
    for (lines_before, line) in (0..).zip(text::decode(content).lines()) {
        if line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            documents.push(std::mem::replace(&mut current, Document { file, lines_before, text: String::new() }));
        }
        current.text.extend([line, "\n"]);
    }
    documents.push(current);
    let is_content = |line: &str| !line.starts_with('%') && !line.trim().is_empty() && !line.trim().starts_with('#');
    documents.retain(|document| document.text.lines().any(is_content));
    Ok(documents)
}

/// The longest word of a pattern. PHP's keywords match in any letter case, so it has none.
fn trigger_of(pattern: &str, language: SupportLang) -> Option<String> {
    let word = Pattern::try_new(pattern, language).ok()?.fixed_string().into_owned();
    let is_word = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_word && language != SupportLang::Php).then_some(word)
}

/// Globs as ast-grep reads them (`*` crosses folders); besides, a folder covers its content.
fn glob_set(list: Value) -> Result<GlobSet, String> {
    let Value::Array(items) = list else { return Err("expected a list of globs, such as [src/**]".to_owned()) };
    let mut set = GlobSet::builder();
    for item in &items {
        let pattern = item.get("glob").unwrap_or(item).as_str().filter(|pattern| !pattern.starts_with('!'));
        let pattern = pattern.ok_or_else(|| format!("{item} is not a glob; to leave files out, use `ignores`"))?;
        let any_case = item.get("caseInsensitive").and_then(Value::as_bool).unwrap_or(false);
        let body = pattern.trim_start_matches("./").trim_matches('/');
        for form in [body, &format!("{body}/**")] {
            let glob = GlobBuilder::new(form).case_insensitive(any_case).build();
            set.add(glob.map_err(|error| format!("bad glob `{pattern}`: {}", error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}
