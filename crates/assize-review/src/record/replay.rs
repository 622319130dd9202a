//! The part of the record that lets `assize verify` repeat the review with no model.

use std::collections::BTreeMap;

use assize_change::redacted_path;
use assize_core::Redacted;
use assize_core::pack::Attachment;
use assize_core::replay::{Replay, SeriesStep};
use assize_git::ChangeCommit;

use crate::confirm::TriedTests;
use crate::load::{LoadedChange, Settings};
use crate::reviewers::Reviewers;
use crate::scan::{ScanRun, is_final_version};

/// After a breach of a deliberation limit, the transcripts hold none of the model's words.
pub(super) fn write(
    change: &LoadedChange,
    settings: &Settings,
    background: &[Attachment],
    scans: &[&ScanRun],
    tests: TriedTests,
    reviewers: &Reviewers<'_>,
    has_breach: bool,
) -> Replay {
    let mut outcomes = BTreeMap::new();
    for run in scans {
        let mut outcome = run.outcome.clone();
        for finding in outcome.findings_mut() {
            finding.file = redacted_path(&finding.file);
        }
        outcomes.insert(run.record.name.clone(), outcome);
    }
    Replay {
        trusted: change.git.trusted.map(|id| id.to_string()),
        config: settings.setup.loaded.operators_text.as_deref().map(Redacted::new),
        patch: if change.is_committed() { None } else { Some(change.workspace.to_patch()) },
        series: change.git.commits.as_ref().map(|steps| steps.iter().map(|step| series_step(step, change)).collect()),
        background: background.to_vec(),
        scans: outcomes,
        model: reviewers.model_facts().cloned(),
        model_missing: reviewers.missing_model.clone(),
        transcripts: reviewers.clients().flat_map(|client| client.transcripts(has_breach)).collect(),
        tests,
        // This comes last, since the fields above may still redact something.
        hid_known_secrets: assize_secrets::known::was_used(),
    }
}

fn series_step(step: &ChangeCommit, change: &LoadedChange) -> SeriesStep {
    let in_between = step.written.iter().filter(|(path, id)| !is_final_version(&change.workspace, path, *id));
    SeriesStep {
        id: step.id.map(|id| id.to_string()),
        mark: step.mark(),
        message: Redacted::prose(&step.message),
        written: in_between.map(|(path, id)| (redacted_path(path), id.to_string())).collect(),
        replaced: step.replaced.iter().map(ToString::to_string).collect(),
    }
}
