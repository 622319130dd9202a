//! Merges a repository's configuration with a central policy. The repository may be stricter, but never looser.
//!
//! Scanners and profiles are not merged here. The code that reads them takes them from both layers.

use std::collections::BTreeSet;

use assize_core::Reason;
use assize_core::gate::Handling;
use assize_core::overrule::{BINARY_RULE, Exception, matches_rule};
use assize_host::Refusal;

use super::Policy;
use crate::config::Config;
use crate::file::Layer;
use crate::keys::{Keys, keys_of, parse_untyped};
use crate::sections::{Gate, Level, Limits, Packs, Review, RuleSetting, Tests, Verification};

pub(crate) struct Merged {
    /// The configuration in force.
    pub(crate) config: Config,
    /// The sections in which the policy overrides something that the repository sets.
    pub(crate) overridden_sections: Vec<String>,
}

pub(crate) fn merge(policy: &Policy, repository: &Layer) -> Result<Merged, Refusal> {
    let mut merger = Merger {
        policy_keys: &policy.explicit_keys,
        repo_keys: keys_of(&parse_untyped(&repository.file)?),
        overridden_sections: BTreeSet::new(),
    };
    let config = merger.config(&policy.layer.config, &repository.config);
    Ok(Merged { config, overridden_sections: merger.overridden_sections.into_iter().collect() })
}

/// Chooses the value of each key, and keeps track of where the repository's value lost.
struct Merger<'p> {
    /// The keys that the policy sets explicitly.
    policy_keys: &'p Keys,
    /// The keys that the repository sets explicitly.
    repo_keys: Keys,
    overridden_sections: BTreeSet<String>,
}

impl Merger<'_> {
    fn config(&mut self, policy: &Config, repo: &Config) -> Config {
        Config {
            review: self.review(&policy.review, &repo.review),
            deliberation: self.deliberation(&policy.deliberation, &repo.deliberation),
            gate: self.gate(&policy.gate, &repo.gate),
            quality_gates: policy.quality_gates.clone(),
            pack: self.pack(&policy.pack, &repo.pack),
            exceptions: self.exceptions(policy, repo),
            ignore: self.policy_only("ignore", &policy.ignore),
            scan_only: self.policy_only("scan_only", &policy.scan_only),
            rules: policy.rules.clone(),
            may_except: policy.may_except.clone(),
            may_waive: policy.may_waive.clone(),
            repositories: Vec::new(),
            raising_rules: self.raising_rules(&repo.rules),
        }
    }

    fn review(&mut self, policy: &Review, repo: &Review) -> Review {
        let require_model = policy.require_model || repo.require_model;
        Review {
            language: self.prefer_policy("review.language", policy.language, repo.language),
            concurrency: self.prefer_policy("review.concurrency", policy.concurrency, repo.concurrency),
            require_model: self.enforce("review.require_model", require_model, repo.require_model),
            max_prompt_tokens: self.limit("review.max_prompt_tokens", policy.max_prompt_tokens, repo.max_prompt_tokens),
            max_batches: self.limit("review.max_batches", policy.max_batches, repo.max_batches),
            profiles: policy.profiles.clone(),
            verification: self.verification(&policy.verification, &repo.verification),
            tests: self.tests(&policy.tests, &repo.tests),
        }
    }

    /// Only a repository knows how its tests run, unless the policy says so for all.
    fn tests(&mut self, policy: &Tests, repo: &Tests) -> Tests {
        let command = if policy.command.is_empty() { &repo.command } else { &policy.command };
        Tests {
            command: self.enforce("review.tests", command, &repo.command).clone(),
            timeout_seconds: self.limit("review.tests", policy.timeout_seconds, repo.timeout_seconds),
        }
    }

    /// The verifier can only dismiss findings, so less verification is stricter.
    fn verification(&mut self, policy: &Verification, repo: &Verification) -> Verification {
        Verification {
            enabled: self.enforce("review.verification", policy.enabled && repo.enabled, repo.enabled),
            max_calls: self.enforce("review.verification", policy.max_calls.min(repo.max_calls), repo.max_calls),
        }
    }

    fn deliberation(&mut self, policy: &Limits, repo: &Limits) -> Limits {
        Limits {
            enabled: self.limit("deliberation.enabled", policy.enabled, repo.enabled),
            max_rounds: self.limit("deliberation.max_rounds", policy.max_rounds, repo.max_rounds),
            max_cost_tokens: self.limit("deliberation.max_cost_tokens", policy.max_cost_tokens, repo.max_cost_tokens),
            per_tool_timeout_seconds: self.limit(
                "deliberation.per_tool_timeout_seconds",
                policy.per_tool_timeout_seconds,
                repo.per_tool_timeout_seconds,
            ),
            max_read_bytes: self.limit("deliberation.max_read_bytes", policy.max_read_bytes, repo.max_read_bytes),
            secret_paths: policy.secret_paths.clone(),
            // The repository may declare a single file secret. Its patterns are not trusted, because one pattern
            // could cover all of its code.
            untrusted_secret_paths: repo.secret_paths.clone(),
            trusts_exact_paths: true,
        }
    }

    fn gate(&mut self, policy: &Gate, repo: &Gate) -> Gate {
        let tolerated_by_repo = tolerated_reasons(repo);
        let mut tolerated = tolerated_reasons(policy);
        if self.repo_keys.contains("gate.inconclusive") {
            tolerated.retain(|reason| tolerated_by_repo.contains(reason));
        }
        let tolerated = self.enforce("gate.inconclusive", tolerated, tolerated_by_repo);
        Gate {
            fail_on: self.enforce("gate.fail_on", policy.fail_on.min(repo.fail_on), repo.fail_on),
            inconclusive: tolerated.into_iter().map(|reason| (reason, Handling::Warn)).collect(),
            waivers: self.enforce("gate.waivers", policy.waivers && repo.waivers, repo.waivers),
        }
    }

    fn pack(&mut self, policy: &Packs, repo: &Packs) -> Packs {
        if self.policy_keys.contains("pack") { self.policy_only("pack", policy) } else { repo.clone() }
    }

    /// Returns the policy's exceptions, followed by as much of the repository's as `may_except` allows.
    fn exceptions(&mut self, policy: &Config, repo: &Config) -> Vec<Exception> {
        let mut exceptions = policy.exceptions.clone();
        for exception in &repo.exceptions {
            let allowed = allowed_part(exception, &policy.may_except);
            exceptions.extend(allowed.exceptions);
            if !allowed.is_complete {
                self.overridden_sections.insert("exceptions".to_owned());
            }
        }
        exceptions
    }

    /// Keeps the repository's `rules`, which can now only raise a severity. `info` and `off` raise nothing.
    fn raising_rules(&mut self, repo: &[RuleSetting]) -> Vec<RuleSetting> {
        if repo.iter().any(|setting| setting.severity < Level::Warning) {
            self.overridden_sections.insert("rules".to_owned());
        }
        repo.to_vec()
    }

    /// Merges a key for which no value is stricter than another. The policy's value wins if the policy sets the key.
    fn prefer_policy<T: Copy + PartialEq>(&mut self, key: &str, policy: T, repo: T) -> T {
        let value = if self.policy_keys.contains(key) { policy } else { repo };
        self.enforce(key, value, repo)
    }

    /// Merges a limit. If the policy sets it, that value wins. Otherwise the repository may raise it but not lower it.
    fn limit<T: Copy + Ord>(&mut self, key: &str, policy: T, repo: T) -> T {
        let value = if self.policy_keys.contains(key) { policy } else { policy.max(repo) };
        self.enforce(key, value, repo)
    }

    /// Merges a section that only the policy may set.
    fn policy_only<T: Clone>(&mut self, section: &str, policy: &T) -> T {
        if self.repo_keys.contains(section) {
            self.overridden_sections.insert(section.to_owned());
        }
        policy.clone()
    }

    /// Returns `value`, and marks the key's section as overridden if the repository set the key to something else.
    fn enforce<T: PartialEq>(&mut self, key: &str, value: T, repo: T) -> T {
        if value != repo && self.repo_keys.contains(key) {
            let section = key.split_once('.').map_or(key, |(section, _)| section);
            self.overridden_sections.insert(section.to_owned());
        }
        value
    }
}

/// Returns the reasons for an inconclusive review that `gate` only warns about.
fn tolerated_reasons(gate: &Gate) -> BTreeSet<Reason> {
    let warnings = gate.inconclusive.iter().filter(|(_, handling)| **handling == Handling::Warn);
    warnings.map(|(reason, _)| *reason).collect()
}

/// The part of a repository's exception that the policy allows.
struct AllowedPart {
    exceptions: Vec<Exception>,
    /// False if the policy is known to have removed something from the exception.
    is_complete: bool,
}

/// Narrows `exception` to the rules in `may_except`. For example, `code/*` becomes `code/eval` if only that is allowed.
fn allowed_part(exception: &Exception, may_except: &[String]) -> AllowedPart {
    let allowed_rules = || may_except.iter().map(|pattern| pattern.trim());
    let is_for_binary = exception.sha256.is_some();
    let requested = if is_for_binary { BINARY_RULE } else { exception.rule.as_deref().unwrap_or("*") };
    if allowed_rules().any(|allowed| matches_rule(allowed, requested)) {
        return AllowedPart { exceptions: vec![exception.clone()], is_complete: true };
    }
    if is_for_binary {
        return AllowedPart { exceptions: Vec::new(), is_complete: false };
    }
    let exceptions: Vec<Exception> = allowed_rules()
        .filter(|allowed| matches_rule(requested, allowed))
        .map(|allowed| Exception { rule: Some(allowed.to_owned()), ..exception.clone() })
        .collect();
    // An exception with only a fingerprint does not say which rule it is for, so it may have lost nothing.
    let is_complete = exception.rule.is_none() && !exceptions.is_empty();
    AllowedPart { exceptions, is_complete }
}
