//! Adding the records up. A finding counts once, however many reviews of its repository made it.

use std::collections::{BTreeMap, HashMap, HashSet};

use assize_core::Reason;
use assize_core::audit::UsageRecord;
use assize_core::gate::Decision;
use assize_core::memory::CarriedFinding;
use assize_core::overrule::{Date, Waiver, is_fingerprint};
use jiff::tz::Offset;

use super::digest::{Digest, Review};

/// None for the records that name no repository.
type Repository<'d> = Option<&'d str>;

/// How many there are, and how many of them weigh more: findings that block, or causes that stopped a change.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: u64,
    pub grave: u64,
}

#[derive(Clone, Copy, Default)]
pub struct UsageTotals {
    pub tokens: u64,
    pub cost_usd: Option<f64>,
    /// Tokens that are not in the cost, because they had no price.
    pub unpriced: u64,
}

/// Where and when something happened.
#[derive(Clone, Copy)]
pub struct Occasion<'d> {
    pub repository: Repository<'d>,
    pub pull_request: Option<u64>,
    pub day: Option<Date>,
}

#[derive(Default)]
pub struct Tally<'d> {
    /// The reviews of each day, in UTC, by decision.
    pub days: BTreeMap<Option<Date>, BTreeMap<Decision, u64>>,
    pub reviews: BTreeMap<Repository<'d>, Count>,
    pub caught_by_rule: BTreeMap<&'d str, Count>,
    pub caught_by_repository: BTreeMap<Repository<'d>, Count>,
    /// Newest first, each with its rule if a record has it.
    pub fixed: Vec<(Occasion<'d>, Option<&'d str>, &'d CarriedFinding)>,
    /// Newest first, each with what it waives.
    pub waivers: Vec<(Occasion<'d>, &'d str, &'d Waiver)>,
    pub causes: BTreeMap<Reason, Count>,
    pub endings: BTreeMap<(&'static str, &'static str), u64>,
    pub spent: UsageTotals,
    pub spent_by_repository: BTreeMap<Repository<'d>, UsageTotals>,
    pub spent_by_model: BTreeMap<&'d str, UsageTotals>,
}

impl Count {
    fn add(&mut self, is_grave: bool) {
        self.all += 1;
        self.grave += u64::from(is_grave);
    }
}

impl UsageTotals {
    fn add(&mut self, usage: &UsageRecord) {
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
        self.tokens = self.tokens.saturating_add(tokens);
        match usage.cost_usd {
            Some(cost) => self.cost_usd = Some((self.cost_usd.unwrap_or(0.0) + cost.max(0.0)).min(f64::MAX)),
            None => self.unpriced = self.unpriced.saturating_add(tokens),
        }
    }
}

impl<'d> Occasion<'d> {
    fn of(Digest { subject, .. }: &'d Digest) -> Self {
        let day = subject.time.map(|time| Offset::UTC.to_datetime(time).date());
        Self { repository: subject.repository.as_deref(), pull_request: subject.pull_request, day }
    }
}

impl<'d> Tally<'d> {
    /// `digests` are in order of time.
    pub(super) fn of(digests: &'d [Digest]) -> Self {
        let mut tally = Self::default();
        for digest in digests {
            digest.ending.into_iter().for_each(|ending| *tally.endings.entry(ending).or_default() += 1);
            for usage in digest.paid() {
                tally.spent.add(usage);
                tally.spent_by_repository.entry(Occasion::of(digest).repository).or_default().add(usage);
                tally.spent_by_model.entry(&usage.model).or_default().add(usage);
            }
        }
        let reviews: Vec<_> = digests.iter().filter_map(|it| Some((Occasion::of(it), it.review.as_ref()?))).collect();
        tally.count_decisions(&reviews);
        tally.count_findings(&reviews);
        tally.list_waivers(&reviews);
        tally
    }

    fn count_decisions(&mut self, reviews: &[(Occasion<'d>, &'d Review)]) {
        for (occasion, review) in reviews {
            *self.days.entry(occasion.day).or_default().entry(review.decision).or_default() += 1;
            self.reviews.entry(occasion.repository).or_default().add(review.decision == Decision::Blocked);
            for cause in review.causes.iter().filter(|_| review.decision == Decision::Inconclusive) {
                self.causes.entry(*cause).or_default().add(!review.is_let_through);
            }
        }
    }

    fn count_findings(&mut self, reviews: &[(Occasion<'d>, &'d Review)]) {
        let mut caught: HashMap<(Repository<'d>, &str), (&str, bool)> = HashMap::new();
        let mut fixed = BTreeMap::new();
        for (order, (occasion, review)) in reviews.iter().enumerate() {
            for carried in &review.fixed {
                fixed.entry((occasion.repository, carried.fingerprint.as_str())).or_insert((order, *occasion, carried));
            }
            for finding in &review.caught {
                let key = (occasion.repository, finding.fingerprint.as_str());
                caught.entry(key).or_insert((&finding.rule, false)).1 |= finding.is_grave;
                // It has come back.
                fixed.remove(&key);
            }
        }
        for ((repository, _), (rule, is_grave)) in &caught {
            self.caught_by_rule.entry(rule).or_default().add(*is_grave);
            self.caught_by_repository.entry(*repository).or_default().add(*is_grave);
        }
        let mut fixed = Vec::from_iter(fixed);
        fixed.sort_by_key(|(_, (order, ..))| std::cmp::Reverse(*order));
        let with_rule = |(key, (_, occasion, carried))| (occasion, caught.get(&key).map(|(rule, _)| *rule), carried);
        self.fixed = fixed.into_iter().map(with_rule).collect();
    }

    fn list_waivers(&mut self, reviews: &[(Occasion<'d>, &'d Review)]) {
        let mut listed = HashSet::new();
        for (occasion, review) in reviews {
            for (what, waiver) in &review.waivers {
                // A finding's waiver lasts from review to review. A reason is waived anew for each commit.
                let commit = review.head.as_ref().filter(|_| !is_fingerprint(&waiver.target));
                let Waiver { target, by, because } = waiver;
                if listed.insert((
                    occasion.repository,
                    occasion.pull_request,
                    commit,
                    target,
                    by.as_str(),
                    because.as_str(),
                )) {
                    self.waivers.push((*occasion, what, waiver));
                }
            }
        }
        self.waivers.reverse();
    }
}
