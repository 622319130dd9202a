//! What every view says of the reviews before this one, as plain text.

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::memory::{CarriedFinding, CarriedOutcome, TotalUsage};
use assize_core::text::one_line;
use assize_core::{Finding, Origin, say};

use super::words::{self, Section};

fn has_earlier(audit: &Audit) -> bool {
    audit.since.as_ref().is_some_and(|since| since.memory.is_some())
}

fn is_carried(audit: &Audit, finding: &Finding) -> bool {
    audit.carried.iter().any(|carried| carried.fingerprint == finding.fingerprint)
}

/// Whether a finding is new or was there before, if there was a review before. A board votes afresh each time.
pub fn age(audit: &Audit, finding: &Finding) -> Option<String> {
    let key = if is_carried(audit, finding) { "age-earlier" } else { "age-new" };
    (has_earlier(audit) && finding.origin != Origin::Council).then(|| say!(audit.language, key))
}

/// How many findings are new, and what became of the others.
pub fn progress(audit: &Audit) -> Option<String> {
    let standing = audit.findings.iter().filter(|finding| finding.status == Status::Standing && !finding.is_remark());
    let (old, new): (Vec<_>, Vec<_>) = standing.partition(|finding| is_carried(audit, finding));
    let fixed = fixed(audit).1.len();
    has_earlier(audit).then(|| say!(audit.language, "progress", new = new.len(), standing = old.len(), fixed = fixed))
}

pub fn fixed(audit: &Audit) -> Section {
    let fixed = audit.carried.iter().filter(|carried| carried.outcome == CarriedOutcome::Fixed);
    let line = |CarriedFinding { file, message, .. }: &CarriedFinding| one_line(&format!("{file}: {message}"));
    (say!(audit.language, "heading-fixed"), fixed.map(line).collect())
}

/// What was not read again, and what all the reviews have cost, as labelled rows.
pub fn facts(audit: &Audit) -> Vec<(String, String)> {
    let locale = audit.language;
    let paths: Vec<&str> = audit.read_earlier.iter().map(String::as_str).collect();
    let read = (!paths.is_empty()).then(|| (say!(locale, "row-read-earlier"), words::name_some(&paths, locale)));
    let spent = audit.memory.as_ref().map(|memory| &memory.spent);
    let spent = spent.filter(|spent| spent.reviews > 1 && spent.input_tokens > 0).map(|spent: &TotalUsage| {
        let tokens = say!(locale, "tokens", input = spent.input_tokens, cached = 0, output = spent.output_tokens);
        let (reviews, cost) = (say!(locale, "reviews", count = spent.reviews), words::cost(spent.cost_usd, locale));
        (say!(locale, "row-so-far"), format!("{reviews} · {tokens} · {cost}"))
    });
    read.into_iter().chain(spent).collect()
}
