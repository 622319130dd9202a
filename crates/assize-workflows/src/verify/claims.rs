//! What an audit holds on its own word: checked where that can be done, and named where it cannot.
//!
//! An edited record can be consistent with itself. So nothing that only the record states may be what lets a change
//! through, where the repository alone would block it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use assize_change::{Treatment, shown_path};
use assize_config::{BUILT_IN, ConfigFile};
use assize_core::finding::Status;
use assize_core::gate::Outcome;
use assize_core::{Finding, Severity, say, sha256_hex};
use assize_host::Refusal;
use assize_host::files::real_path;
use assize_review::Loaded;
use assize_secrets::{MARK, has_mark};
use assize_syntax::is_test_path;

use super::releases::Release;
use super::result::{Verification, name};
use super::subject::{Subject, VerifyOptions};

pub(super) fn check(subject: &Subject<'_>, given: &VerifyOptions, result: &mut Verification) -> Result<(), Refusal> {
    let (locale, recorded) = (result.language, subject.recorded);
    scan_again(subject, result);
    if !has_its_hash(subject) {
        result.field_differs("config.sha256");
    }
    let said = [
        (recorded.model.is_some(), "unrepeated-model"),
        (subject.saved.council.is_some(), "unrepeated-board"),
        (subject.is_rebuilt, "unrepeated-work"),
        (subject.saved.since.as_ref().is_some_and(|since| since.memory.is_some()), "unrepeated-earlier"),
        (!subject.saved.gate.waivers.is_empty(), "unrepeated-waivers"),
        (subject.rests_on_recorded_name, "unrepeated-repository"),
    ];
    result.unrepeated.extend(said.iter().filter(|(is_so, _)| *is_so).map(|(_, key)| say!(locale, key)));

    let is_config_confirmed = confirm_config(subject, given, result)?;
    result.unrepeated.extend((!is_config_confirmed).then(|| say!(locale, "unrepeated-config")));
    if subject.saved.gate.exit_code != 0 || !result.differences.is_empty() {
        return Ok(());
    }
    if !is_config_confirmed {
        // A base that is itself broken has nothing to say against the record.
        let obstacle = Refusal::unless_invalid(subject.under_the_base())?
            .and_then(|loaded| obstacle(&loaded, &subject.saved.findings).or_else(|| missing_check(&loaded, subject)));
        obstacle.into_iter().for_each(|what| result.doubt(say!(locale, "rests-on-config", what = what)));
    }
    if subject.is_rebuilt {
        let commits = (subject.loaded.change.git.base != subject.loaded.change.git.head)
            .then(|| subject.commits_alone())
            .transpose()?;
        let obstacle = commits.and_then(|loaded| obstacle(&loaded, &[])).or_else(|| unexplained_secret(subject));
        obstacle.into_iter().for_each(|what| result.doubt(say!(locale, "rests-on-patch", what = what)));
    }
    Ok(())
}

/// Runs the scanners that can be run without trusting the record. They must find nothing that it lacks.
fn scan_again(subject: &Subject<'_>, result: &mut Verification) {
    let (loaded, locale) = (&subject.loaded, result.language);
    let release = Release::named(&subject.saved.version).unwrap_or(Release::This);
    let own_rules: BTreeSet<&str> = loaded.settings.setup.rules.reaches().map(|rule| rule.id).collect();
    let built_in = loaded.scanners.rerun_built_in();
    let was_looked_for = |finding: &&Finding| {
        let is_of_history = || loaded.scanners.history_findings().contains(finding);
        own_rules.contains(finding.rule.as_str())
            || release.had_rule(&finding.rule) && (release == Release::This || !is_of_history())
    };
    let (had, later): (Vec<_>, Vec<_>) = built_in.iter().partition(was_looked_for);
    if let Some(first) = later.first() {
        result.unrepeated.push(say!(locale, "unrepeated-later-rules", count = later.len(), first = name(first)));
    }
    if result.differences.is_empty() {
        result.findings_differ("replay-missing", lacking(had, subject, BUILT_IN).into_iter());
    }

    // A record that does not let the change through gains nothing by hiding a finding.
    let is_worth_it = subject.saved.gate.exit_code == 0 && !subject.is_rebuilt;
    for scanner in
        loaded.settings.setup.scanners.iter().filter(|scanner| subject.recorded.scans.contains_key(&scanner.name))
    {
        match is_worth_it.then(|| loaded.scanners.rerun_outside(scanner)).flatten() {
            Some(found) => result
                .findings_differ("replay-missing", lacking(found.iter().collect(), subject, &scanner.name).into_iter()),
            None => result.unrepeated.push(say!(locale, "unrepeated-scanner", name = scanner.name.as_str())),
        }
    }
}

/// Those of `found` that a recorded scan does not have, standing and at least as grave.
fn lacking<'f>(mut found: Vec<&'f Finding>, subject: &Subject<'_>, scan: &str) -> Vec<&'f Finding> {
    // A record could lend a finding the fingerprint that an exception names.
    let named =
        subject.loaded.settings.config().exceptions.iter().filter_map(|exception| exception.fingerprint.as_ref());
    let mut lent: BTreeSet<String> = named.map(|fingerprint| fingerprint.to_lowercase()).collect();
    found.iter().for_each(|finding| _ = lent.remove(&finding.fingerprint));
    let counts =
        |finding: &&Finding| finding.status == Status::Standing && !lent.contains(&finding.fingerprint.to_lowercase());

    let place = |finding: &Finding| (finding.rule.clone(), shown_path(&finding.file), finding.line);
    let mut known: BTreeMap<_, Severity> = BTreeMap::new();
    for finding in subject.recorded.scans.get(scan).into_iter().flat_map(Outcome::findings).filter(counts) {
        let severity = known.entry(place(finding)).or_insert(finding.severity);
        *severity = finding.severity.max(*severity);
    }
    found.retain(|finding| known.get(&place(finding)).is_none_or(|severity| *severity < finding.severity));
    found
}

/// Whether the recorded hash is that of the configuration. Of an operator's file only the redacted text is kept.
fn has_its_hash(subject: &Subject<'_>) -> bool {
    let stated = &subject.saved.config.sha256;
    let Some(text) = &subject.recorded.config else {
        return *stated == subject.loaded.settings.setup.loaded.record.sha256;
    };
    let marked = format!("\u{feff}{text}");
    let wide =
        [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>());
    let forms = [text.as_bytes(), marked.as_bytes(), &wide[0], &wide[1]];
    let is_altered = has_mark(text) || text.contains(char::REPLACEMENT_CHARACTER);
    stated.as_ref().is_some_and(|stated| is_altered || forms.iter().any(|form| sha256_hex(form) == *stated))
}

/// Whether anything but the record shows that its configuration was the operator's, or the base branch's.
fn confirm_config(subject: &Subject<'_>, given: &VerifyOptions, result: &mut Verification) -> Result<bool, Refusal> {
    let Subject { saved, recorded, loaded, .. } = subject;
    let (host, repository) = (&loaded.settings.host, subject.repository());
    if let Some(path) = &given.config {
        if recorded.config != Some(ConfigFile::at(&host.dir, path)?.redacted()) {
            result.field_differs("replay.config");
        }
        return Ok(true);
    }
    if let Some(text) = &recorded.config {
        // A file inside the work tree may be the change's own.
        let path = Path::new(&saved.config.source);
        let is_outside = |file: std::path::PathBuf| {
            file.is_file() && repository.work_tree().is_none_or(|root| !file.starts_with(root))
        };
        let is_there = real_path(&host.dir.join(path)).is_ok_and(is_outside)
            && ConfigFile::at(&host.dir, path).is_ok_and(|file| file.redacted() == *text);
        return Ok(is_there);
    }
    match (loaded.change.git.trusted.filter(|trusted| Some(*trusted) != loaded.change.git.base), &saved.change.base_ref)
    {
        (None, _) => Ok(true),
        (Some(trusted), Some(branch)) => Ok(repository.is_in_history(trusted, branch)?),
        (Some(_), None) => Ok(false),
    }
}

/// Something that keeps `loaded` from passing: a built-in finding, one of `more`, or a file that cannot be read.
fn obstacle(loaded: &Loaded, more: &[Finding]) -> Option<String> {
    let stood = |finding: &Finding| match finding.status {
        Status::Excepted => Finding { status: Status::Standing, ..finding.clone() },
        _ => finding.clone(),
    };
    let mut findings = loaded.scanners.rerun_built_in().into_iter().chain(more.iter().map(stood));
    let unreadable =
        || loaded.change.workspace.files.iter().find(|file| matches!(file.treatment, Treatment::Impossible(_)));
    findings
        .find(|finding| loaded.gate.blocks(finding))
        .map(|finding| name(&finding))
        .or_else(|| Some(shown_path(unreadable()?.path())))
}

/// A check that `loaded` demands and the record lacks. A scanner that can be run now is none if it blocks nothing.
fn missing_check(loaded: &Loaded, subject: &Subject<'_>) -> Option<String> {
    let has_model = subject.recorded.model.is_some();
    let locale = loaded.settings.locale();
    if loaded.settings.config().review.require_model && !has_model && loaded.change.has_files_to_review() {
        return Some("review.require_model".to_owned());
    }
    let due = loaded.settings.due_scanners(has_model);
    let mut scanners = loaded.settings.setup.scanners.iter().filter(|scanner| due.contains(&scanner.name.as_str()));
    scanners.find_map(|scanner| match loaded.scanners.rerun_outside(scanner) {
        Some(found) => found.iter().find(|finding| loaded.gate.blocks(finding)).map(name),
        None if subject.recorded.scans.contains_key(&scanner.name) => None,
        None => Some(say!(locale, "unrepeated-scanner", name = scanner.name.as_str())),
    })
}

/// An added line from which a secret was taken, and on which the record has no finding. In tests a made-up one is none.
fn unexplained_secret(subject: &Subject<'_>) -> Option<String> {
    let secrets = subject.saved.findings.iter().filter(|finding| finding.rule.starts_with("secret/"));
    let explained: BTreeSet<(&str, u32)> = secrets
        .flat_map(|finding| (finding.line..=finding.end_line).take(1000).map(|line| (finding.file.as_str(), line)))
        .collect();
    subject.loaded.change.workspace.files_to_review().filter(|file| !is_test_path(file.path())).find_map(|file| {
        let is_unexplained =
            |line: &u32| has_mark(file.new.raw.line(*line)) && !explained.contains(&(file.path(), *line));
        file.added.iter().cloned().flatten().find(is_unexplained).map(|line| format!("{}:{line} {MARK}", file.path()))
    })
}
