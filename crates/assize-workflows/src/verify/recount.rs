//! Checking an audit whose prompts cannot be made again: does its decision follow from what it holds?

use std::collections::{BTreeMap, BTreeSet};

use assize_change::{FileChange, Treatment, shown_path};
use assize_config::{BUILT_IN, Config};
use assize_conversation::recorded_replies;
use assize_core::audit::GateRecord;
use assize_core::coverage::Skip;
use assize_core::finding::Status;
use assize_core::gate::{Checks, Outcome, Rules};
use assize_core::memory::RememberedFinding;
use assize_core::replay::Transcript;
use assize_core::{Finding, Reason, say};
use assize_review::Reviewers;

use super::releases::Release;
use super::result::Verification;
use super::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, result: &mut Verification) {
    let (saved, loaded) = (subject.saved, &subject.loaded);
    let (stated, actual) = (&saved.config, &loaded.settings.setup.loaded.record);
    let policy_hash =
        |config: &'_ assize_core::audit::ConfigRecord| config.policy.as_ref().map(|policy| policy.sha256.clone());
    let commits = [loaded.change.git.base, loaded.change.git.head].map(|id| id.map(|id| id.to_string()));
    let checks = [
        (
            "change",
            commits == [saved.change.base.clone(), saved.change.head.clone()]
                && saved.change.files == loaded.change.workspace.count(),
        ),
        ("config", stated.source == actual.source && policy_hash(stated) == policy_hash(actual)),
        ("coverage", is_coverage_possible(subject)),
        ("replay.scans", has_every_scan(subject)),
        ("replay.transcripts", follows_from_the_answers(subject)),
        ("council", saved.council.iter().all(|council| council.misstated().is_empty())),
    ];
    checks.iter().filter(|(_, holds)| !holds).for_each(|(field, _)| result.field_differs(field));
    decide_again(subject, result);
    if saved.gate.exit_code == 0 && loses_an_objection(subject) {
        result.doubt(say!(result.language, "rests-on-withdrawal"));
    }
    result.unrepeated.push(say!(result.language, "unrepeated-prompts", version = saved.version.as_str()));
}

/// The settings that decided. The first release let a policy replace the repository's, where they were stricter too.
fn config<'s>(subject: &'s Subject<'_>) -> &'s Config {
    let policy = subject.loaded.settings.setup.loaded.policy.as_ref().filter(|_| is_first_release(subject));
    policy.map_or(subject.loaded.settings.config(), |policy| &policy.layer.config)
}

fn is_first_release(subject: &Subject<'_>) -> bool {
    Release::named(&subject.saved.version) == Some(Release::FIRST)
}

/// The reasons that the record says cannot be tolerated. They only make the gate stricter, so its word is enough.
fn intolerable_reasons(gate: &GateRecord) -> BTreeSet<Reason> {
    match &gate.intolerable {
        Some(reasons) => reasons.iter().copied().collect(),
        // Records before 0.1.3 do not list them. There, only the exit code shows that something was not tolerated.
        None if gate.exit_code == 1 => gate.reasons.iter().copied().collect(),
        None => BTreeSet::new(),
    }
}

fn decide_again(subject: &Subject<'_>, result: &mut Verification) {
    let Subject { saved, recorded, loaded, .. } = subject;
    let undecided = |finding: &Finding| {
        let stays = finding.is_from_model() && matches!(finding.status, Status::Unverified | Status::Refuted);
        Finding { status: if stays { finding.status } else { Status::Standing }, ..finding.clone() }
    };
    let scanned = recorded.scans.values().flat_map(Outcome::findings);
    let findings = scanned.chain(saved.findings.iter().filter(|finding| finding.is_from_model())).map(undecided);
    let problems = recorded.scans.values().filter_map(Outcome::problem).chain(&saved.problems).cloned();
    let mut outcomes: Vec<Outcome> = problems.map(Outcome::failed).collect();
    outcomes.push(Outcome::Finished(findings.collect()));
    outcomes.extend(
        saved
            .council
            .iter()
            .map(|council| assize_review::board_outcome(council, &loaded.change.workspace, loaded.settings.locale())),
    );
    let built_in_failure = recorded.scans.get(BUILT_IN).and_then(Outcome::problem).map(|problem| problem.reason);
    let waivers = loaded.gate.with_waivers(outcomes.iter().flat_map(Outcome::findings), built_in_failure).waivers;
    let rules = Rules { waivers, ..config(subject).gate_rules(loaded.settings.host.today) };
    let gate = &saved.gate;
    let checks = Checks {
        outcomes,
        coverage: saved.coverage.clone(),
        intolerable: intolerable_reasons(gate),
        cut_short_by: None,
    };
    let ruling = assize_review::recount(&rules, checks);

    if gate.decision != ruling.verdict.decision() {
        result.differ(say!(
            result.language,
            "replay-gate",
            stated = gate.decision.as_str(),
            actual = ruling.verdict.decision().as_str()
        ));
    } else if gate.exit_code != ruling.verdict.exit_code()
        || gate.reasons != ruling.reasons
        || gate.fail_on != rules.fail_on
    {
        result.field_differs("gate");
    }
    let standing = |finding: &Finding| {
        let words = (shown_path(&finding.file), finding.line, finding.message.to_string());
        (finding.fingerprint.clone(), finding.rule.clone(), words, finding.severity, finding.status, finding.blocking)
    };
    for (key, these, those) in
        [("replay-missing", &ruling.findings, &saved.findings), ("replay-extra", &saved.findings, &ruling.findings)]
    {
        let known: BTreeSet<_> = those.iter().map(standing).collect();
        result.findings_differ(key, these.iter().filter(|finding| !known.contains(&standing(finding))));
    }
}

/// Whether the coverage names each changed path, and sets none aside that has to be read.
fn is_coverage_possible(Subject { saved, loaded, is_rebuilt, .. }: &Subject<'_>) -> bool {
    let coverage = &saved.coverage;
    let reviewed: BTreeSet<String> = coverage.reviewed.iter().map(|path| shown_path(path)).collect();
    let unreviewed: BTreeSet<String> = coverage.unreviewed.iter().map(|skipped| shown_path(&skipped.path)).collect();
    let ignored: BTreeMap<String, &str> =
        coverage.ignored.iter().map(|skipped| (shown_path(&skipped.path), skipped.reason.as_str())).collect();
    let is_same = |git: &&assize_git::ChangedFile| {
        git.old.as_ref().map(|entry| entry.id) == git.new.as_ref().map(|entry| entry.id)
    };
    let only_renamed: BTreeSet<&str> =
        loaded.change.git.files.iter().filter(is_same).map(|git| git.path.as_str()).collect();

    let is_possible = |file: &FileChange| {
        let path = shown_path(file.path());
        let was_only_renamed = file.git.renamed_from.is_some() && (*is_rebuilt || only_renamed.contains(file.path()));
        match (file.treatment, ignored.get(&path)) {
            _ if file.moved_to.is_some() || unreviewed.contains(&path) => true,
            (_, Some(&reason)) if reason == Skip::Rename.as_str() && was_only_renamed => true,
            (Treatment::Review, Some(&reason)) if reason == Skip::Sampled.as_str() => file.is_sampled(),
            (Treatment::Impossible(Skip::LfsPointer | Skip::LinkedCode | Skip::Encoding), listed) => {
                listed.is_some() || reviewed.contains(&path)
            }
            (Treatment::Impossible(_), _) | (Treatment::Review, Some(_)) => false,
            (_, listed) => listed.is_some() || reviewed.contains(&path),
        }
    };
    let changed: BTreeSet<String> = loaded.change.workspace.files.iter().map(|file| shown_path(file.path())).collect();
    loaded.change.workspace.files.iter().all(is_possible)
        && reviewed.iter().chain(&unreviewed).chain(ignored.keys()).all(|path| changed.contains(path))
}

fn has_every_scan(subject: &Subject<'_>) -> bool {
    let loaded = &subject.loaded.settings.setup.loaded;
    let mut due = subject.loaded.settings.due_scanners(subject.recorded.model.is_some());
    let of_policy = loaded.policy.as_ref().map_or(0, |policy| policy.layer.config.quality_gates.scanners.len());
    if is_first_release(subject)
        && loaded.record.policy.as_ref().is_some_and(|_| of_policy > 0 || was_replaced(subject, "quality_gates"))
    {
        due.truncate(1 + of_policy);
    }
    due.contains(&BUILT_IN) && due.iter().all(|name| subject.recorded.scans.contains_key(*name))
}

fn was_replaced(subject: &Subject<'_>, section: &str) -> bool {
    subject.saved.config.policy.iter().flat_map(|policy| &policy.replaced).any(|replaced| replaced == section)
}

/// Whether the model's findings and failures are those of its recorded answers, and it answered for each reviewed path.
fn follows_from_the_answers(subject: &Subject<'_>) -> bool {
    let Subject { saved, recorded, .. } = subject;
    if recorded.model.is_none() {
        let was_needed = config(subject).review.require_model || recorded.model_missing.is_some();
        let has_traces = !recorded.transcripts.is_empty() || !saved.usage.model.is_empty();
        return !has_traces && (!was_needed || saved.coverage.reviewed.is_empty());
    }
    let batches = || recorded.transcripts.iter().filter(|transcript| transcript.id.starts_with("batch "));
    let has_answer = |transcript: &&Transcript| {
        transcript.problem.is_none() && transcript.turns.last().is_some_and(|turn| turn.get("Ok").is_some())
    };
    // A finding that is made again keeps its first words.
    let may_be_reworded = saved
        .findings
        .iter()
        .any(|finding| remembered(subject, finding).is_some() && finding.severity >= saved.gate.fail_on);
    let keeps_findings = may_be_reworded
        || batches().filter(has_answer).all(|transcript| {
            assize_review::keeps_blocking_issues(&recorded_replies(transcript), &saved.findings, saved.gate.fail_on)
        });

    let answered: BTreeSet<&str> =
        batches().filter(has_answer).filter_map(|transcript| transcript.id.split(' ').nth(1)).collect();
    let (read, failed): (Vec<_>, Vec<_>) =
        saved.batches.iter().partition(|batch| batch.outcome == "answered" && answered.contains(batch.id.as_str()));
    let [read, failed] =
        [read, failed].map(|batches| batches.iter().flat_map(|batch| &batch.files).collect::<BTreeSet<_>>());
    let mut due = saved.coverage.read_by_model();
    let earlier = saved.since.iter().filter(|since| since.is_trusted).find_map(|since| since.memory.as_ref());
    let was_read = |path: &String| earlier.is_some_and(|memory| matches!(memory.paths.get(path), Some(Some(_))));
    let reads_every_path = due.all(|path| (read.contains(path) || was_read(path)) && !failed.contains(path));

    keeps_findings && reads_every_path
}

fn remembered<'s>(subject: &'s Subject<'_>, finding: &Finding) -> Option<&'s RememberedFinding> {
    let memory = subject.saved.since.as_ref()?.memory.as_ref()?;
    memory.findings.iter().find(|earlier| earlier.finding.fingerprint == finding.fingerprint)
}

/// Whether a model's objection was set aside in a way that does not count, though it may have in an earlier release.
fn loses_an_objection(subject: &Subject<'_>) -> bool {
    let Subject { saved, recorded, loaded, .. } = subject;
    let reviewers = Reviewers::recorded(saved, recorded, &loaded.settings);
    let is_refuted = |finding: &Finding| {
        remembered(subject, finding).is_some_and(|earlier| earlier.proof.is_some())
            || assize_review::is_refuted_by(&reviewers, finding, saved.detail(finding), loaded)
    };
    let withdraws = |batch: &Transcript| {
        assize_review::withdraws_an_objection(
            &recorded_replies(batch),
            &saved.deliberation.offered,
            &loaded.change.workspace,
            &loaded.settings.setup,
        )
    };
    let is_waived = saved.gate.waivers.iter().any(|waiver| waiver.target == Reason::ModelParseFailure.as_str());
    !saved.findings.iter().filter(|finding| finding.status == Status::Refuted).all(is_refuted)
        || !is_waived && recorded.transcripts.iter().filter(|talk| talk.id.starts_with("batch ")).any(withdraws)
}
