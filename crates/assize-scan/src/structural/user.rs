//! The set of a repository's own rules, which are written in ast-grep's format.

use std::collections::HashMap;

use assize_core::Severity;
use assize_core::yaml::FileError;
use ast_grep_language::SupportLang;
use serde_json::Value;

use super::user_file::{UserRule, split_documents};
use crate::Target;
use crate::catalog::built_in_ids;
use crate::code::language_name;
use crate::description::RuleDescription;

/// The compiled rules of `.assize/rules/`.
#[derive(Default)]
pub struct UserRules {
    rules: Vec<UserRule>,
}

/// What a rule matches and how severely it reports. Comparing two versions shows whether an edit weakened the rule.
#[derive(Clone, Copy, Debug)]
pub struct RuleScope<'r> {
    pub id: &'r str,
    pub file: &'r str,
    pub severity: Severity,
    /// The values of the keys that decide what the rule matches, and in which files.
    pub matching: &'r Value,
}

impl UserRules {
    /// Compiles the rules in `(path, content)` pairs. As in ast-grep, only `.yml` and `.yaml` files hold rules.
    pub fn load(files: &[(String, Vec<u8>)]) -> Result<Self, FileError> {
        let mut rules = Vec::new();
        let mut defined_at: HashMap<String, String> = HashMap::new();
        for (file, content) in files.iter().filter(|(file, _)| is_yaml(file)) {
            for document in split_documents(file, content)? {
                let Some(rule) = document.parse_rule()? else { continue };
                let id = &rule.config.id;
                let mut owner = defined_at.insert(id.clone(), format!("{file}:{}", document.line_of_key("id")));
                if owner.is_none() && is_reserved(id) {
                    owner = Some("the built-in rules".to_owned());
                }
                if let Some(owner) = owner {
                    return Err(document.error_at("id", format!("the id `{id}` is taken by {owner}; choose another")));
                }
                rules.push(rule);
            }
        }
        Ok(Self { rules })
    }

    /// Describes the rules that are not `off`, in the order of their files.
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

    pub fn scopes(&self) -> impl Iterator<Item = RuleScope<'_>> {
        self.rules.iter().map(|rule| RuleScope {
            id: &rule.config.id,
            file: &rule.file,
            severity: rule.severity,
            matching: &rule.matching,
        })
    }

    /// Whether any rule applies to code of this language at `path`.
    pub(crate) fn any_applies(&self, path: &str, language: SupportLang) -> bool {
        self.rules.iter().any(|rule| rule.config.language == language && rule.covers(path))
    }

    /// Whether the same rules cover both paths.
    pub(crate) fn treats_alike(&self, from: &str, to: &str) -> bool {
        self.rules.iter().all(|rule| rule.covers(from) == rule.covers(to))
    }

    /// Returns the rules that could match in a file.
    pub(super) fn candidates(&self, target: Target<'_>, language: SupportLang) -> Vec<&UserRule> {
        let could_match = |rule: &&UserRule| {
            rule.config.language == language
                && rule.covers(target.path)
                && rule.trigger.as_deref().is_none_or(|trigger| target.text.text().contains(trigger))
        };
        self.rules.iter().filter(could_match).collect()
    }
}

/// Whether an id belongs to the built-in rules.
fn is_reserved(id: &str) -> bool {
    if id.starts_with("secret/") {
        return true;
    }
    id.starts_with("code/") && built_in_ids().any(|taken| taken == id)
}

fn is_yaml(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("yml") || end.eq_ignore_ascii_case("yaml"))
}
