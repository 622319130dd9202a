//! `assize verify AUDIT`: repeating a review from the repository and the recorded answers and scans.

use std::path::{Path, PathBuf};

use assize_core::audit::{Audit, ChangeKind};
use assize_core::{Finding, Locale, say};
use assize_git::{Change, ChangeSpec, Repository};

use super::case::Case;
use super::reviewer::Reviewer;
use super::{Options, reading, record};
use crate::{Host, Refusal, Silent};

/// Each way in which the repeated review differs from `audit`. `policy` is where the policy is now, if it has moved.
pub(crate) fn replay(
    host: &Host,
    audit: &Audit,
    policy: Option<&Path>,
    locale: Locale,
) -> Result<Vec<String>, Refusal> {
    let Some(recorded) = &audit.replay else {
        return Ok(vec![say!(locale, "replay-impossible")]);
    };
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let change = resolve(&mut repository, audit, recorded.trusted.as_deref())?;
    let mut options = Options::new(ChangeSpec::Auto);
    options.config = recorded.config.as_ref().map(|_| PathBuf::from(&audit.config.source));
    options.policy =
        audit.config.policy.as_ref().map(|used| policy.map_or_else(|| PathBuf::from(&used.source), Path::to_owned));
    (options.profiles, options.waivers) = (audit.deliberation.profiles.clone(), audit.gate.waivers.clone());
    options.background = recorded.background.clone();
    // With no environment, a scanner that the record lacks cannot be found, and so cannot finish.
    let host =
        Host { today: audit.gate.day, environment: Vec::new(), progress: std::sync::Arc::new(Silent), ..host.clone() };
    let case = Case::open(&host, &options, repository, change, Some(recorded))?;
    // The built-in scan is cheap to repeat, but only this release's rules on the real text are sure to give the same.
    case.scans.restore(&recorded.scans, recorded.patch.is_some() || audit.version != env!("CARGO_PKG_VERSION"));

    let reviewer = recorded.model.clone().map(|facts| Reviewer::recorded(facts, &recorded.transcripts));
    let reading = match reviewer.as_ref().filter(|_| case.has_source()) {
        Some(reviewer) => reading::with_model(&case, reviewer),
        None => reading::without_model(&case, recorded.model_missing.clone().or_else(|| super::required_model(&case))),
    };
    let again = record::conclude(&case, reading, audit.council.clone()).audit;

    let hashes = |audit: &Audit| {
        (
            audit.config.sha256.clone().filter(|_| recorded.config.is_none()),
            audit.config.policy.clone().map(|policy| policy.sha256),
        )
    };
    let commits = |audit: &Audit| (audit.change.base.clone(), audit.change.head.clone());
    let checks = [
        ("change", commits(&again) == commits(audit)),
        ("config", hashes(&again) == hashes(audit)),
        ("pack", again.pack == audit.pack),
        ("coverage", again.coverage == audit.coverage),
        ("council", audit.council.iter().all(|council| council.misstated().is_empty())),
    ];
    let mut differences: Vec<String> =
        checks.iter().filter(|(_, same)| !same).map(|(part, _)| say!(locale, "replay-differs", part = *part)).collect();
    if again.gate != audit.gate {
        let (stated, actual) = (&audit.gate, &again.gate);
        differences.push(say!(
            locale,
            "replay-gate",
            stated = format!("{}: {}", stated.decision, stated.reason),
            actual = format!("{}: {}", actual.decision, actual.reason)
        ));
    }
    for (key, these, those) in
        [("replay-missing", &again.findings, &audit.findings), ("replay-extra", &audit.findings, &again.findings)]
    {
        let known: std::collections::HashMap<&str, &Finding> =
            those.iter().map(|finding| (finding.fingerprint.as_str(), finding)).collect();
        let unmatched = these.iter().filter(|finding| known.get(finding.fingerprint.as_str()) != Some(finding));
        differences.extend(
            unmatched.map(|finding| {
                say!(locale, key, finding = format!("{}:{} {}", finding.file, finding.line, finding.rule))
            }),
        );
    }
    Ok(differences)
}

/// The recorded change, by its commits. For uncommitted work, the commits that it stood on.
fn resolve(repository: &mut Repository, audit: &Audit, trusted: Option<&str>) -> Result<Change, Refusal> {
    let mut change = match (audit.change.kind, trusted, audit.change.head.clone()) {
        (ChangeKind::Commit, _, Some(head)) => repository.change(&ChangeSpec::Commit(head))?,
        (_, Some(base), head @ Some(_)) => repository.change(&ChangeSpec::Range { base: base.to_owned(), head })?,
        _ => repository.before_any_commit(),
    };
    if !matches!(audit.change.kind, ChangeKind::Range | ChangeKind::Commit) {
        change.kind = assize_git::ChangeKind::Uncommitted;
    }
    Ok(change)
}
