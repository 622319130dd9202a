//! The `review` tool.

use anyhow::ensure;
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::test_output::failure_lines;
use assize_core::{Reason, Redacted};
use assize_git::ChangeSpec;
use assize_review::{Interim, Options, review};
use serde_json::Value;

use super::answer::Answer;
use super::call::{Operator, Request};
use crate::{log, render};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Review what HEAD adds to this ref, from their merge base. Uncommitted work is left out unless asked for.
    base: Option<String>,
    /// With `base`: review up to this ref instead of HEAD.
    head: Option<String>,
    /// Review one commit against its first parent.
    commit: Option<String>,
    /// Review what is staged.
    staged: Option<bool>,
    /// Review all uncommitted work, untracked files too; with `base`, the commits as well.
    uncommitted: Option<bool>,
    /// The text of a unified diff, to review as if applied to HEAD. No file is changed.
    patch: Option<String>,
}

impl Review {
    fn into_spec(self) -> anyhow::Result<ChangeSpec> {
        let staged = self.staged == Some(true);
        let uncommitted = self.uncommitted == Some(true);
        let arguments = [
            ("base", self.base.is_some()),
            ("head", self.head.is_some()),
            ("commit", self.commit.is_some()),
            ("staged", staged),
            ("uncommitted", uncommitted),
            ("patch", self.patch.is_some()),
        ];
        let given: Vec<_> = arguments.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect();
        ensure!(given != ["head"], "`head` needs `base`");
        ensure!(
            matches!(given[..], [] | [_] | ["base", "head" | "uncommitted"]),
            "`{}` conflict: give one of them; only `base` combines, with `head` or with `uncommitted`",
            given.join("` and `")
        );
        Ok(match self {
            Self { patch: Some(patch), .. } => ChangeSpec::Patch { patch: patch.into_bytes(), onto: None },
            Self { commit: Some(revision), .. } => ChangeSpec::Commit(revision),
            Self { base, .. } if uncommitted => ChangeSpec::Uncommitted { base },
            Self { base: Some(base), head, .. } => ChangeSpec::Range { base, head },
            _ if staged => ChangeSpec::Staged,
            _ => ChangeSpec::Auto,
        })
    }
}

impl Request for Review {
    const NAME: &'static str = "review";
    const TITLE: &'static str = "Review a change";
    const EXPENDABLE: &'static [&'static str] = &[
        "/memory",
        "/checked_by",
        "/batches",
        "/deliberation/calls",
        "/coverage/reviewed",
        "/coverage/ignored",
        "/details",
    ];
    const DESCRIPTION: &'static str = "Review a code change and decide whether it passes the project's gate. \
        With no arguments: all that the branch and the work tree add, else the last commit. Read `gate.decision`: \
        `pass`; `blocked`, so fix the findings and review again; or `inconclusive`, which is NOT a pass, because \
        something was not checked (`gate.reasons`).";

    fn answer(self, operator: &Operator) -> anyhow::Result<Answer> {
        let mut options = Options::new(self.into_spec()?);
        options.policy.clone_from(&operator.policy);
        options.require_model = operator.require_model;
        options.max_cost_usd = operator.max_cost_usd;
        let audit = review(&operator.host, &options, &operator.interim)?.audit;
        log::save(&operator.host, &audit);
        present(&audit)
    }

    fn cut_short(reason: Reason, interim: &Interim) -> anyhow::Result<Answer> {
        present(&interim.report(reason).audit)
    }
}

/// Keeps only the lines that say what failed of each test's output. Whole outputs would push `details` out of a result.
fn with_short_test_output(audit: &Audit) -> Audit {
    let mut audit = audit.clone();
    for proof in audit.details.values_mut().filter_map(|detail| detail.proof.as_mut()) {
        for run in proof.runs.iter_mut().chain(&mut proof.reruns) {
            run.output = Redacted::new(&failure_lines(&run.output, &proof.test.path));
        }
    }
    audit
}

fn present(audit: &Audit) -> anyhow::Result<Answer> {
    // This line is for a program or a model, so it does not follow the project's language.
    let lead = match audit.gate.decision {
        Decision::Pass => "PASS",
        Decision::Blocked => "BLOCKED: this change did not pass. Fix what blocks it, and review again.",
        Decision::Inconclusive => "INCONCLUSIVE: this is not a pass. Something that had to be checked was not.",
        Decision::Waived => "WAIVED: this is not a pass. The gate was overruled.",
    };
    let mut record = serde_json::to_value(with_short_test_output(audit))?;
    if let Value::Object(fields) = &mut record {
        fields.shift_remove("replay");
        // Some clients show a model only the record, and only its start.
        if let Some(gate) = fields.shift_remove("gate") {
            fields.shift_insert(0, "gate".to_owned(), gate);
        }
    }
    Ok(Answer::new(record, &format!("{lead}\n\n{}", render::terminal(audit))))
}
