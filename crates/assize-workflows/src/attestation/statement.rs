//! The in-toto statement that an attestation signs.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::gate::Decision;
use assize_core::subject::Subject;
use assize_core::{Reason, sha256_hex};
use assize_git::{ChangeFingerprint, ObjectId};
use serde::{Deserialize, Serialize};

/// An in-toto statement about a review. A statement of any other type fails to parse.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    #[serde(rename = "_type")]
    kind: Kind,
    subject: Vec<Resource>,
    predicate_type: PredicateType,
    pub(crate) predicate: Review,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    #[serde(rename = "https://in-toto.io/Statement/v1")]
    Statement,
}

#[derive(Serialize, Deserialize)]
enum PredicateType {
    #[serde(rename = "urn:assize:review:1")]
    Review,
}

#[derive(Serialize, Deserialize)]
struct Resource {
    name: String,
    digest: BTreeMap<String, String>,
}

/// The statement's predicate: what was reviewed, under which settings, and with what result.
#[derive(Serialize, Deserialize)]
pub(crate) struct Review {
    version: String,
    pub(crate) decision: Decision,
    /// The exit code of the whole command. It is worse than the gate's if publishing the review failed.
    pub(crate) exit_code: u8,
    pub(crate) reasons: Vec<Reason>,
    waivers: usize,
    /// The fingerprints of the findings that a waiver or an exception set aside.
    #[serde(default)]
    pub(crate) accepted: BTreeSet<String>,
    pub(crate) policy_sha256: Option<String>,
    policy_matches: Vec<String>,
    pub(crate) config_sha256: Option<String>,
    record_sha256: String,
    pub(crate) model: Option<String>,
    pub(crate) scripted: bool,
    pub(crate) subject: Subject,
    pub(crate) base: Option<String>,
    head: Option<String>,
    /// An identifier for each reviewed commit, which stays the same after a rebase.
    commits: Vec<String>,
}

impl Statement {
    pub(super) fn of(audit: &Audit, saved: &[u8], exit_code: u8, commits: Vec<String>) -> Self {
        let accepted =
            audit.findings.iter().filter(|finding| matches!(finding.status, Status::Waived | Status::Excepted));
        let review = Review {
            version: audit.version.clone(),
            decision: audit.gate.decision,
            exit_code,
            reasons: audit.gate.reasons.clone(),
            waivers: audit.gate.waivers.len(),
            accepted: accepted.map(|finding| finding.fingerprint.clone()).collect(),
            policy_sha256: audit.config.policy.as_ref().map(|policy| policy.sha256.clone()),
            policy_matches: audit.policy_matches.clone(),
            config_sha256: audit.config.sha256.clone(),
            record_sha256: sha256_hex(saved),
            model: Some(audit.usage.model.clone()).filter(|name| !name.is_empty()),
            scripted: audit.usage.scripted,
            subject: audit.subject.clone().unwrap_or_default(),
            base: audit.change.base.clone(),
            head: audit.change.head.clone(),
            commits,
        };
        let resource = |name: &str, kind: &str, hash: &String| Resource {
            name: name.to_owned(),
            digest: [(kind.to_owned(), hash.clone())].into(),
        };
        let mut subject = vec![resource("record", "sha256", &review.record_sha256)];
        if let Some(tree) = &review.subject.head_tree {
            subject.push(resource("tree", "gitTree", tree));
        }
        Self { kind: Kind::Statement, subject, predicate_type: PredicateType::Review, predicate: review }
    }
}

impl Review {
    /// Returns what identifies the reviewed change. It is `None` if the review ended before it had read the change.
    pub(crate) fn fingerprint_of_change(&self) -> Option<ChangeFingerprint> {
        let parse_id = |hex: &Option<String>| ObjectId::from_hex(hex.as_ref()?);
        let Subject { base_tree, head_tree, change_sha256, .. } = &self.subject;
        let mut fingerprint_of_change =
            ChangeFingerprint::new(parse_id(base_tree)?, parse_id(head_tree)?, change_sha256.clone()?);
        fingerprint_of_change.range =
            parse_id(&self.base).zip(parse_id(&self.head)).filter(|(base, head)| base != head);
        fingerprint_of_change.marks.clone_from(&self.commits);
        Some(fingerprint_of_change)
    }
}
