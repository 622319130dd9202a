//! Applies an entry of a policy's `repositories` on top of the policy's general settings.

use crate::config::Config;
use crate::keys::Keys;
use crate::sections::Repositories;

/// Applies `entry` to `config`. A single value replaces the policy's value, and a list is added to the policy's list.
///
/// `explicit_keys` are the keys that the entry sets. Its other keys only hold their defaults, and replace nothing.
pub(super) fn apply(entry: Repositories, config: &mut Config, explicit_keys: &Keys) {
    macro_rules! replace_if_set {
            ($($($key:ident).+),+ $(,)?) => {$(
                if explicit_keys.contains(&[$(stringify!($key)),+].join(".")) {
                    config.$($key).+ = entry.$($key).+;
                }
            )+};
        }
    replace_if_set!(
        review.language,
        review.require_model,
        review.max_prompt_tokens,
        review.max_batches,
        review.concurrency,
        review.verification.enabled,
        review.verification.max_calls,
        review.tests.command,
        review.tests.timeout_seconds,
        deliberation.enabled,
        deliberation.max_rounds,
        deliberation.max_cost_tokens,
        deliberation.per_tool_timeout_seconds,
        deliberation.max_read_bytes,
        gate.fail_on,
        gate.waivers,
        pack.budget.default,
    );
    config.review.profiles.retain(|name| !entry.review.profiles.contains(name));
    config.review.profiles.extend(entry.review.profiles);
    config.deliberation.secret_paths.extend(entry.deliberation.secret_paths);
    let scanners = entry.quality_gates.scanners;
    config.quality_gates.scanners.retain(|old| !scanners.iter().any(|new| new.name() == old.name()));
    config.quality_gates.scanners.extend(scanners);
    config.gate.inconclusive.extend(entry.gate.inconclusive);
    config.exceptions.extend(entry.exceptions);
    config.pack.budget.per_model.extend(entry.pack.budget.per_model);
    config.pack.budget.per_role.extend(entry.pack.budget.per_role);
    config.ignore.extend(entry.ignore);
    config.scan_only.extend(entry.scan_only);
    config.rules.extend(entry.rules);
    config.may_except.extend(entry.may_except);
    config.may_waive.extend(entry.may_waive);
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;
    use crate::keys::keys_of;

    #[test]
    fn an_entry_can_set_every_key_of_the_schema() {
        let mut settings = json!({
            "review": {"language": "pt-BR", "require_model": true, "profiles": ["tests"], "max_prompt_tokens": 9,
                "max_batches": 9, "concurrency": 9, "verification": {"enabled": false, "max_calls": 9},
                "tests": {"command": ["a"], "timeout_seconds": 9}},
            "deliberation": {"enabled": false, "max_rounds": 9, "max_cost_tokens": 9, "per_tool_timeout_seconds": 9,
                "max_read_bytes": 9, "secret_paths": ["a"]},
            "quality_gates": {"scanners": [{"engine": "sarif"}]},
            "gate": {"fail_on": "info", "inconclusive": "warn", "waivers": false},
            "exceptions": [{"rule": "a", "path": "a", "reason": "a"}],
            "pack": {"budget": {"perModel": {"a": 9}, "perRole": {"a": 9}, "default": 9}},
            "ignore": ["a"], "scan_only": ["a"], "rules": [{"rule": "a", "severity": "off"}],
            "may_except": ["a"], "may_waive": [{"rule": "a", "by": ["a"]}],
        });
        let explicit_keys = keys_of(&settings);
        let schema = crate::schema().to_value();
        let mut pending = vec![(String::new(), &schema)];
        while let Some((start, section)) = pending.pop() {
            for (key, about) in
                section["properties"].as_object().into_iter().flatten().filter(|it| it.0 != "repositories")
            {
                assert!(explicit_keys.contains(&format!("{start}{key}")), "this test lacks {start}{key}");
                let inner = about.pointer("/allOf/0/$ref").or(about.get("$ref")).and_then(Value::as_str);
                pending.extend(
                    inner.and_then(|inner| schema.pointer(&inner[1..])).map(|it| (format!("{start}{key}."), it)),
                );
            }
        }

        let at_the_top = Config::deserialize(&settings).unwrap();
        let mut config = Config::default();
        settings["match"] = "*".into();
        apply(Repositories::deserialize(&settings).unwrap(), &mut config, &explicit_keys);
        assert_eq!(format!("{config:?}"), format!("{at_the_top:?}"));
    }
}
