//! A policy is a floor: the repository may be stricter, and never looser.
//!
//! Scanners and profiles of both layers are kept side by side, where each is read.

use std::collections::BTreeSet;

use assize_core::gate::Handling;
use assize_core::overrule::Exception;
use assize_host::Refusal;

use crate::file::Layer;
use crate::gate::Gate;
use crate::keys::{Keys, data_of, keys_of};
use crate::policy::Policy;
use crate::rights;
use crate::severities::Level;
use crate::types::{Config, Limits, Review, Verification};

/// The configuration in force, and the sections in which something that the repository says does not apply.
pub(crate) fn merge(policy: &Policy, own: &Layer) -> Result<(Config, Vec<String>), Refusal> {
    let mut merger = Merger { policy: &policy.keys, own: keys_of(&data_of(&own.file)?), overruled: BTreeSet::new() };
    let (policy, own) = (&policy.layer.config, &own.config);
    let config = Config {
        review: merger.review(&policy.review, &own.review),
        deliberation: merger.limits(&policy.deliberation, &own.deliberation),
        gate: merger.gate(&policy.gate, &own.gate),
        quality_gates: policy.quality_gates.clone(),
        pack: if merger.policy.contains("pack") { merger.replace("pack", &policy.pack) } else { own.pack.clone() },
        exceptions: merger.exceptions(policy, own),
        ignore: merger.replace("ignore", &policy.ignore),
        scan_only: merger.replace("scan_only", &policy.scan_only),
        rules: policy.rules.clone(),
        may_except: policy.may_except.clone(),
        may_waive: policy.may_waive.clone(),
        repositories: Vec::new(),
        raising_rules: own.rules.clone(),
    };
    let lowers = own.rules.iter().any(|setting| setting.severity < Level::Warning);
    merger.overruled.extend(lowers.then(|| "rules".to_owned()));
    Ok((config, merger.overruled.into_iter().collect()))
}

struct Merger<'p> {
    policy: &'p Keys,
    own: Keys,
    overruled: BTreeSet<String>,
}

impl Merger<'_> {
    fn exceptions(&mut self, policy: &Config, own: &Config) -> Vec<Exception> {
        let mut exceptions = policy.exceptions.clone();
        for (allowed, is_whole) in own.exceptions.iter().map(|wanted| rights::within(wanted, &policy.may_except)) {
            exceptions.extend(allowed);
            self.overruled.extend((!is_whole).then(|| "exceptions".to_owned()));
        }
        exceptions
    }

    fn review(&mut self, policy: &Review, own: &Review) -> Review {
        let (theirs, ours) = (&policy.verification, &own.verification);
        // A verifier can only clear findings, so less of it is stricter.
        let verification = Verification {
            enabled: self.settle("review.verification", theirs.enabled && ours.enabled, ours.enabled),
            max_calls: self.settle("review.verification", theirs.max_calls.min(ours.max_calls), ours.max_calls),
        };
        Review {
            language: self.neutral("review.language", policy.language, own.language),
            concurrency: self.neutral("review.concurrency", policy.concurrency, own.concurrency),
            require_model: self.settle(
                "review.require_model",
                policy.require_model || own.require_model,
                own.require_model,
            ),
            max_prompt_tokens: self.limit("review.max_prompt_tokens", policy.max_prompt_tokens, own.max_prompt_tokens),
            max_batches: self.limit("review.max_batches", policy.max_batches, own.max_batches),
            profiles: policy.profiles.clone(),
            verification,
        }
    }

    fn limits(&mut self, policy: &Limits, own: &Limits) -> Limits {
        let theirs = policy.per_tool_timeout_seconds;
        let ours = own.per_tool_timeout_seconds;
        Limits {
            enabled: self.limit("deliberation.enabled", policy.enabled, own.enabled),
            max_rounds: self.limit("deliberation.max_rounds", policy.max_rounds, own.max_rounds),
            max_cost_tokens: self.limit("deliberation.max_cost_tokens", policy.max_cost_tokens, own.max_cost_tokens),
            per_tool_timeout_seconds: self.limit("deliberation.per_tool_timeout_seconds", theirs, ours),
            max_read_bytes: self.limit("deliberation.max_read_bytes", policy.max_read_bytes, own.max_read_bytes),
            secret_paths: policy.secret_paths.clone(),
            // A file that is named in full is the repository's own business. A pattern could cover all of its code.
            doubted_secret_paths: own.secret_paths.clone(),
            trusts_single_names: true,
        }
    }

    fn gate(&mut self, policy: &Gate, own: &Gate) -> Gate {
        let tolerated = |gate: &Gate| -> BTreeSet<_> {
            let warned = gate.inconclusive.iter().filter(|(_, handling)| **handling == Handling::Warn);
            warned.map(|(reason, _)| *reason).collect()
        };
        let (theirs, ours) = (tolerated(policy), tolerated(own));
        let both = if self.own.contains("gate.inconclusive") { &theirs & &ours } else { theirs };
        let reasons = self.settle("gate.inconclusive", both, ours);
        Gate {
            fail_on: self.settle("gate.fail_on", policy.fail_on.min(own.fail_on), own.fail_on),
            inconclusive: reasons.into_iter().map(|reason| (reason, Handling::Warn)).collect(),
            waivers: self.settle("gate.waivers", policy.waivers && own.waivers, own.waivers),
        }
    }

    /// A setting that is neither strict nor loose: the policy's if it has one.
    fn neutral<T: Copy + PartialEq>(&mut self, key: &str, policy: T, own: T) -> T {
        self.settle(key, if self.policy.contains(key) { policy } else { own }, own)
    }

    /// A limit that the policy sets stands. One that it leaves at the default can be raised, but not lowered.
    fn limit<T: Copy + Ord>(&mut self, key: &str, policy: T, own: T) -> T {
        self.settle(key, if self.policy.contains(key) { policy } else { policy.max(own) }, own)
    }

    /// A section that only the policy may set.
    fn replace<T: Clone>(&mut self, section: &str, policy: &T) -> T {
        self.overruled.extend(self.own.get(section).cloned());
        policy.clone()
    }

    fn settle<T: PartialEq>(&mut self, key: &str, in_force: T, own: T) -> T {
        if in_force != own && self.own.contains(key) {
            self.overruled.extend(key.split('.').next().map(str::to_owned));
        }
        in_force
    }
}
