//! A policy's `repositories`: more settings for those whose name matches.

use assize_core::globs::Glob;
use assize_core::overrule::Exception;
use assize_core::subject::Remote;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::defaults::or_default;
use crate::gate::Gate;
use crate::keys::Keys;
use crate::pack::Packs;
use crate::rights::Waivers;
use crate::scanners::QualityGates;
use crate::severities::RuleSetting;
use crate::types::{Config, Limits, Review};

/// Settings for some repositories. A value replaces the policy's, and a list adds to it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repositories {
    /// A pattern for `OWNER/NAME`, in any letter case.
    #[serde(rename = "match", deserialize_with = "name_pattern")]
    pub(crate) pattern: Glob,
    #[serde(default, deserialize_with = "or_default")]
    review: Review,
    #[serde(default, deserialize_with = "or_default")]
    deliberation: Limits,
    #[serde(default, deserialize_with = "or_default")]
    quality_gates: QualityGates,
    #[serde(default, deserialize_with = "or_default")]
    gate: Gate,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) exceptions: Vec<Exception>,
    #[serde(default, deserialize_with = "or_default")]
    pack: Packs,
    #[serde(default, deserialize_with = "or_default")]
    ignore: Vec<Glob>,
    #[serde(default, deserialize_with = "or_default")]
    scan_only: Vec<Glob>,
    #[serde(default, deserialize_with = "or_default")]
    rules: Vec<RuleSetting>,
    #[serde(default, deserialize_with = "or_default")]
    may_except: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    may_waive: Vec<Waivers>,
}

/// A pattern that misses the repository that it means would skip that repository's settings without a word.
fn name_pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Glob, D::Error> {
    let written = Glob::deserialize(deserializer)?.as_str().trim().to_lowercase();
    let address = Remote::parse(&written);
    let path = address.map_or(written.as_str(), |remote| remote.path).trim_start_matches('@');
    let whole = [".git", "/", "/**"].iter().find_map(|end| path.strip_suffix(end).filter(|rest| rest.contains('/')));
    let pattern = whole.unwrap_or(path);
    let is_list = pattern.contains(',') && !pattern.contains('{');
    if is_list || pattern.contains([' ', '|', '^', '$']) || pattern.contains("/.*") {
        return Err(D::Error::custom(format!("`{written}` fits no name; write `a/b`, `a/*` or `{{a/b,c/d}}`")));
    } else if !pattern.trim_end_matches('/').contains(['/', '*']) {
        let name = pattern.trim_end_matches('/');
        return Err(D::Error::custom(format!("`{name}` may be an owner or a name; write `{name}/*` or `*/{name}`")));
    } else if address.is_none()
        && let Some((first, rest)) = path.split_once('/')
        && first.contains('.')
        && !first.contains('{')
        && rest.trim_end_matches('/').contains('/')
    {
        let ways = format!("write `{rest}` for a host, or `https://HOST/{path}` for a group");
        return Err(D::Error::custom(format!("`{first}` may be a host or a group; {ways}")));
    }
    pattern.parse().map_err(D::Error::custom)
}

impl Repositories {
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.pattern.matches(&name.to_lowercase())
    }

    /// Whether it reads as if it took the policy's `may_except` away.
    pub(crate) fn has_empty_may_except(&self, written: &Keys) -> bool {
        written.contains("may_except") && self.may_except.is_empty()
    }

    /// `written` are the keys of this entry.
    pub(crate) fn add_to(self, config: &mut Config, written: &Keys) {
        macro_rules! replace_if_written {
            ($($($key:ident).+),+ $(,)?) => {$(
                if written.contains(&[$(stringify!($key)),+].join(".")) {
                    config.$($key).+ = self.$($key).+;
                }
            )+};
        }
        replace_if_written!(
            review.language,
            review.require_model,
            review.max_prompt_tokens,
            review.max_batches,
            review.concurrency,
            review.verification.enabled,
            review.verification.max_calls,
            deliberation.enabled,
            deliberation.max_rounds,
            deliberation.max_cost_tokens,
            deliberation.per_tool_timeout_seconds,
            deliberation.max_read_bytes,
            gate.fail_on,
            gate.waivers,
            pack.budget.default,
        );
        config.review.profiles.retain(|name| !self.review.profiles.contains(name));
        config.review.profiles.extend(self.review.profiles);
        config.deliberation.secret_paths.extend(self.deliberation.secret_paths);
        let scanners = self.quality_gates.scanners;
        config.quality_gates.scanners.retain(|old| !scanners.iter().any(|new| new.name() == old.name()));
        config.quality_gates.scanners.extend(scanners);
        config.gate.inconclusive.extend(self.gate.inconclusive);
        config.exceptions.extend(self.exceptions);
        config.pack.budget.per_model.extend(self.pack.budget.per_model);
        config.pack.budget.per_role.extend(self.pack.budget.per_role);
        config.ignore.extend(self.ignore);
        config.scan_only.extend(self.scan_only);
        config.rules.extend(self.rules);
        config.may_except.extend(self.may_except);
        config.may_waive.extend(self.may_waive);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::keys::keys_of;

    #[test]
    fn an_entry_can_set_every_key_of_the_schema() {
        let mut settings = json!({
            "review": {"language": "pt-BR", "require_model": true, "profiles": ["tests"], "max_prompt_tokens": 9,
                "max_batches": 9, "concurrency": 9, "verification": {"enabled": false, "max_calls": 9}},
            "deliberation": {"enabled": false, "max_rounds": 9, "max_cost_tokens": 9, "per_tool_timeout_seconds": 9,
                "max_read_bytes": 9, "secret_paths": ["a"]},
            "quality_gates": {"scanners": [{"engine": "sarif"}]},
            "gate": {"fail_on": "info", "inconclusive": "warn", "waivers": false},
            "exceptions": [{"rule": "a", "path": "a", "reason": "a"}],
            "pack": {"budget": {"perModel": {"a": 9}, "perRole": {"a": 9}, "default": 9}},
            "ignore": ["a"], "scan_only": ["a"], "rules": [{"rule": "a", "severity": "off"}],
            "may_except": ["a"], "may_waive": [{"rule": "a", "by": ["a"]}],
        });
        let written = keys_of(&settings);
        let schema = crate::schema().to_value();
        let mut due = vec![(String::new(), &schema)];
        while let Some((start, section)) = due.pop() {
            for (key, about) in
                section["properties"].as_object().into_iter().flatten().filter(|it| it.0 != "repositories")
            {
                assert!(written.contains(&format!("{start}{key}")), "this test lacks {start}{key}");
                let inner = about.pointer("/allOf/0/$ref").or(about.get("$ref")).and_then(Value::as_str);
                due.extend(
                    inner.and_then(|inner| schema.pointer(&inner[1..])).map(|it| (format!("{start}{key}."), it)),
                );
            }
        }

        let (at_the_top, mut config) = (Config::deserialize(&settings).unwrap(), Config::default());
        settings["match"] = "*".into();
        Repositories::deserialize(&settings).unwrap().add_to(&mut config, &written);
        assert_eq!(format!("{config:?}"), format!("{at_the_top:?}"));
    }
}
