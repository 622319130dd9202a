//! Adds up the records of an overview. A finding counts once per repository, however many reviews reported it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use assize_core::Reason;
use assize_core::gate::Decision;
use assize_core::memory::CarriedFinding;
use assize_core::overrule::{Date, Waiver, is_fingerprint};
use assize_core::usage::UsageRecord;
use jiff::tz::Offset;

use super::summary::{OutcomeKind, RecordSummary, ReviewSummary};

/// The name of a repository, or `None` for the records that name no repository.
type Repository<'a> = Option<&'a str>;

/// A number of reviews, findings or inconclusive reasons.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: u64,
    /// How many of them stopped a change. A waived finding counts if it was severe enough to block.
    pub blocking: u64,
}

#[derive(Clone, Copy, Default)]
pub struct UsageTotals {
    pub tokens: u64,
    /// The cost of the tokens that had a price, or `None` if none had.
    pub cost_usd: Option<f64>,
    /// The number of tokens that had no price, and so are not in the cost.
    pub unpriced_tokens: u64,
}

/// Where and when a record was made.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub repository: Repository<'a>,
    pub pull_request: Option<u64>,
    pub day: Option<Date>,
}

/// A finding that was fixed and has not come back.
pub struct FixedFinding<'a> {
    pub occurrence: Occurrence<'a>,
    /// The rule is known only if the overview also has a review that reported the finding.
    pub rule: Option<&'a str>,
    pub finding: &'a CarriedFinding,
}

pub struct ListedWaiver<'a> {
    pub occurrence: Occurrence<'a>,
    /// A description of what was waived.
    pub label: &'a str,
    pub waiver: &'a Waiver,
}

/// All the figures of the overview page.
#[derive(Default)]
pub struct Totals<'a> {
    /// The number of reviews with each decision, for each day in UTC. Records without a time are under `None`.
    pub decisions_by_day: BTreeMap<Option<Date>, BTreeMap<Decision, u64>>,
    pub reviews_by_repository: BTreeMap<Repository<'a>, Count>,
    pub findings_by_rule: BTreeMap<&'a str, Count>,
    pub findings_by_repository: BTreeMap<Repository<'a>, Count>,
    /// The fixed findings, newest first.
    pub fixed: Vec<FixedFinding<'a>>,
    /// The waivers, newest first.
    pub waivers: Vec<ListedWaiver<'a>>,
    pub inconclusive_reasons: BTreeMap<Reason, Count>,
    /// The number of councils with each decision, and of missions with each outcome.
    pub outcomes: BTreeMap<(OutcomeKind, &'static str), u64>,
    pub usage: UsageTotals,
    pub usage_by_repository: BTreeMap<Repository<'a>, UsageTotals>,
    pub usage_by_model: BTreeMap<&'a str, UsageTotals>,
}

impl Count {
    fn add(&mut self, is_blocking: bool) {
        self.all += 1;
        self.blocking += u64::from(is_blocking);
    }
}

impl UsageTotals {
    /// Adds `usage`. The numbers come from files, so absurd values are clamped and cannot overflow.
    fn add(&mut self, usage: &UsageRecord) {
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
        self.tokens = self.tokens.saturating_add(tokens);
        match usage.cost_usd {
            Some(cost) => self.cost_usd = Some((self.cost_usd.unwrap_or(0.0) + cost.max(0.0)).min(f64::MAX)),
            None => self.unpriced_tokens = self.unpriced_tokens.saturating_add(tokens),
        }
    }
}

impl<'a> Occurrence<'a> {
    fn of(RecordSummary { subject, .. }: &'a RecordSummary) -> Self {
        let day = subject.time.map(|time| Offset::UTC.to_datetime(time).date());
        Self { repository: subject.repository.as_deref(), pull_request: subject.pull_request, day }
    }
}

impl<'a> Totals<'a> {
    /// Adds up `records`, which must be sorted from oldest to newest.
    pub(super) fn of(records: &'a [RecordSummary]) -> Self {
        let mut totals = Self::default();
        let mut reviews = Vec::new();
        for record in records {
            let occurrence = Occurrence::of(record);
            if let Some(outcome) = record.outcome {
                *totals.outcomes.entry(outcome).or_default() += 1;
            }
            for usage in record.paid_usage() {
                totals.usage.add(usage);
                totals.usage_by_repository.entry(occurrence.repository).or_default().add(usage);
                totals.usage_by_model.entry(&usage.model).or_default().add(usage);
            }
            if let Some(review) = &record.review {
                reviews.push((occurrence, review));
            }
        }
        totals.count_decisions(&reviews);
        totals.count_findings(&reviews);
        totals.list_waivers(&reviews);
        totals
    }

    fn count_decisions(&mut self, reviews: &[(Occurrence<'a>, &'a ReviewSummary)]) {
        for (occurrence, review) in reviews {
            let decision = review.decision;
            *self.decisions_by_day.entry(occurrence.day).or_default().entry(decision).or_default() += 1;
            self.reviews_by_repository.entry(occurrence.repository).or_default().add(decision == Decision::Blocked);
            if decision == Decision::Inconclusive {
                for reason in &review.reasons {
                    self.inconclusive_reasons.entry(*reason).or_default().add(!review.exited_zero);
                }
            }
        }
    }

    /// Counts each distinct finding once, and lists the fixed ones.
    fn count_findings(&mut self, reviews: &[(Occurrence<'a>, &'a ReviewSummary)]) {
        // The key of both maps is a repository and a fingerprint.
        let mut reported: HashMap<(Repository<'a>, &str), (&str, bool)> = HashMap::new();
        let mut fixed = BTreeMap::new();
        for (review_index, (occurrence, review)) in reviews.iter().enumerate() {
            for finding in &review.fixed {
                let key = (occurrence.repository, finding.fingerprint.as_str());
                fixed.entry(key).or_insert((review_index, *occurrence, finding));
            }
            for finding in &review.findings {
                let key = (occurrence.repository, finding.fingerprint.as_str());
                let (_, has_blocked) = reported.entry(key).or_insert((&finding.rule, false));
                *has_blocked |= finding.is_blocking;
                // A finding that is reported again no longer counts as fixed.
                fixed.remove(&key);
            }
        }
        for ((repository, _), (rule, has_blocked)) in &reported {
            self.findings_by_rule.entry(rule).or_default().add(*has_blocked);
            self.findings_by_repository.entry(*repository).or_default().add(*has_blocked);
        }

        let mut fixed: Vec<_> = fixed.into_iter().collect();
        fixed.sort_by_key(|(_, (review_index, ..))| Reverse(*review_index));
        for (key, (_, occurrence, finding)) in fixed {
            let rule = reported.get(&key).map(|(rule, _)| *rule);
            self.fixed.push(FixedFinding { occurrence, rule, finding });
        }
    }

    /// Lists each distinct waiver once.
    fn list_waivers(&mut self, reviews: &[(Occurrence<'a>, &'a ReviewSummary)]) {
        let mut seen = HashSet::new();
        for (occurrence, review) in reviews {
            for (label, waiver) in &review.waivers {
                let Waiver { target, by, because } = waiver;
                // The waiver of a finding carries over to later reviews, so it is listed once. The waiver of a reason
                // is given again for each commit, so it is listed once per commit.
                let commit = if is_fingerprint(target) { None } else { review.head.as_ref() };
                let key =
                    (occurrence.repository, occurrence.pull_request, commit, target, by.as_str(), because.as_str());
                if seen.insert(key) {
                    self.waivers.push(ListedWaiver { occurrence: *occurrence, label, waiver });
                }
            }
        }
        self.waivers.reverse();
    }
}
