//! Reviews a pull request: reads it from the forge before the review, and publishes the result afterwards.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, ensure};
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::memory::EarlierReview;
use assize_core::pack::Attachment;
use assize_core::{Locale, Redacted, say};
use assize_forge::{
    Address, Forge, ForgeError, Kind, OfferedWaivers, Publication, Pull, RefusedWaiver, StateProblem, StatusState,
};
use assize_git::{ChangeSpec, Remote, Repository};
use assize_host::{Host, Progress};
use assize_review::Options;

use crate::{environment, render};

/// Requests to the forge may continue this long past the deadline, so that a review that timed out can
/// still report that.
const PUBLISHING_TIME: Duration = Duration::from_secs(15);
/// The flags that select a local change, which cannot be combined with a pull request.
const LOCAL_CHANGES: [&str; 5] = ["base", "commit", "staged", "uncommitted", "patch"];

#[derive(clap::Args)]
#[command(next_help_heading = "A pull request")]
pub struct PullFlags {
    /// Review pull request N; commits that are missing are fetched
    #[arg(long, value_name = "N", conflicts_with_all = LOCAL_CHANGES)]
    pr: Option<u64>,
    /// Comment on it and set the status assize/gate; in a forge's CI, --pr may be left out
    #[arg(long, alias = "publicar", conflicts_with_all = LOCAL_CHANGES)]
    publish: bool,
    #[arg(long, value_name = "FORGE", help = format!("{}, where it cannot be told", Kind::list_for_help()))]
    forge: Option<Kind>,
}

/// A pull request under review.
pub struct PullRequest {
    forge: Forge,
    pull: Pull,
    /// The commits that a merge queue would land. If present, they are reviewed and get the status instead of `pull`'s.
    queued: Option<Pull>,
    /// Whether `--publish` was given.
    publishes: bool,
    /// The fingerprints of the findings that the stored state held when this review began.
    fingerprints_at_start: OnceLock<BTreeSet<String>>,
    progress: Arc<dyn Progress>,
}

impl PullFlags {
    /// Reads the pull request that the flags name, if they name one, and sets `host.repository` to its repository.
    pub fn open(self, host: &mut Host, repo: Option<String>) -> anyhow::Result<Option<PullRequest>> {
        let mut number = self.pr;
        if number.is_none() && self.publish {
            number = assize_forge::pull_in_ci(&environment::variable);
        }
        let Some(number) = number else {
            ensure!(!self.publish && self.forge.is_none(), "name the pull request with --pr N");
            return Ok(None);
        };
        let remote_url = Repository::discover(&host.dir, host.deadline)?.origin_url();
        let address = Address { kind: self.forge, repo, remote_url };
        let deadline = host.deadline.map(|deadline| deadline + PUBLISHING_TIME);
        let forge = Forge::connect(address, &environment::variable, deadline)?;
        host.repository = Some(forge.repository().to_owned());
        let pull = forge.pull(number).with_context(|| format!("cannot read pull request {number}"))?;
        let queued = forge.queued(&pull)?;
        Ok(Some(PullRequest {
            forge,
            pull,
            queued,
            publishes: self.publish,
            fingerprints_at_start: OnceLock::new(),
            progress: Arc::clone(&host.progress),
        }))
    }
}

impl PullRequest {
    /// Returns the pull request with the commits that are under review.
    fn reviewed(&self) -> &Pull {
        self.queued.as_ref().unwrap_or(&self.pull)
    }

    /// Whether this run posts comments. A run for a merge queue only sets the status.
    fn posts_comments(&self) -> bool {
        self.publishes && self.queued.is_none()
    }

    /// Fetches the commits, and fills in `options` with what the forge knows about the pull request.
    ///
    /// The diff under review is always computed locally, never taken from the forge.
    pub fn describe(&self, host: &Host, options: &mut Options) -> anyhow::Result<()> {
        let pull = self.reviewed();
        self.fetch_commits(host)?;
        options.change = ChangeSpec::Range { base: pull.base.clone(), head: Some(pull.head.clone()) };
        options.pull_request = Some(self.pull.number);
        options.author = Some(self.pull.author.clone());

        let locale = assize_config::language(&host.dir);
        let checks = or_warn(self.forge.finished_checks(pull), "the finished checks", options);
        // This failure is fatal, because a review without the earlier findings could pass a change that they block.
        let unreadable =
            || format!("cannot read the comments of pull request {}, which hold its earlier findings", pull.number);
        let discussion = self.forge.discussion(&self.pull).with_context(unreadable)?;
        let (earlier, problem) = discussion.earlier_review().with_context(unreadable)?;
        let stored = discussion.stored_memory().with_context(unreadable)?;
        let remembered = stored.iter().flat_map(|memory| &memory.findings);
        self.fingerprints_at_start.get_or_init(|| remembered.map(|known| known.finding.fingerprint.clone()).collect());
        let offered = or_warn(discussion.offered_waivers(), "waivers from comments", options);

        self.add_earlier_review(options, earlier, problem, locale);
        add_waivers(options, offered, locale);
        add_background(options, "The pull request: its author's words", &format!("{}\n{}", pull.title, pull.body));
        add_background(options, "Its finished checks", &checks.join("\n"));
        Ok(())
    }

    fn fetch_commits(&self, host: &Host) -> anyhow::Result<()> {
        let pull = self.reviewed();
        let access = self.forge.git_access(pull);
        let remote = Remote { url: &access.url, header: access.header.as_deref(), refs: &access.refs };
        let fetched = Repository::discover(&host.dir, host.deadline)?.fetch_range(&pull.base, &pull.head, remote);
        fetched.with_context(|| format!("cannot get the commits of pull request {}", pull.number))?;
        Ok(())
    }

    fn add_earlier_review(
        &self,
        options: &mut Options,
        mut earlier: EarlierReview,
        problem: Option<StateProblem>,
        locale: Locale,
    ) {
        // A run that posts no answers must not examine replies, or the same reply could be retried until it succeeds.
        if !self.posts_comments() {
            earlier.replies.clear();
        }
        // An earlier review that was given on the command line overrides the state on the forge.
        if let Some(given) = &mut options.since {
            given.replies = earlier.replies;
            return;
        }
        options.since = Some(earlier);
        if let Some(problem) = problem {
            options.notes.push(say!(locale, &format!("state-{problem}")));
        }
    }

    /// Sets the commit status if this run publishes.
    /// Returns the number of the pull request that holds a success back, if any.
    fn set_status(&self, state: StatusState, description: &str) -> anyhow::Result<Option<u64>> {
        if !self.publishes {
            return Ok(None);
        }
        self.forge.set_status(self.reviewed(), state, description).context("cannot set the commit status")
    }

    /// Sets the status to pending.
    pub fn begin(&self) -> anyhow::Result<()> {
        self.set_status(StatusState::Pending, "Assize is reviewing this commit")?;
        Ok(())
    }

    /// Sets the status to error after the review was refused, so that it is not left pending.
    pub fn abandon(&self) -> anyhow::Result<()> {
        self.set_status(StatusState::Error, "Not reviewed: bad configuration or input; see the log")?;
        Ok(())
    }

    /// Publishes the inline comments, the summary and the answers to replies.
    pub fn comment(&self, audit: &Audit) -> anyhow::Result<()> {
        if !self.posts_comments() {
            return Ok(());
        }
        self.ensure_not_overtaken(audit)?;
        let locale = audit.language;
        let publication = Publication {
            audit,
            summary: &|findings| render::comments::summary(audit, findings),
            inline: &|finding| render::comments::inline(audit, finding),
            resolved: &say!(locale, "comment-resolved"),
            memory: audit.memory.as_ref(),
            answers: &render::answers(audit),
        };
        let published = self.forge.publish(&self.pull, &publication).context("cannot publish the comments")?;
        ensure!(
            !published.head_moved,
            "the pull request got a new commit during the review, so nothing was published: review it again"
        );
        self.progress.log(&say!(locale, "published", added = published.added, resolved = published.resolved));
        Ok(())
    }

    /// Fails if a concurrent review has published a standing finding that this review missed, because
    /// publishing would erase it.
    fn ensure_not_overtaken(&self, audit: &Audit) -> anyhow::Result<()> {
        let Some(at_start) = self.fingerprints_at_start.get() else { return Ok(()) };
        let latest = self
            .forge
            .discussion(&self.pull)
            .and_then(|discussion| discussion.stored_memory())
            .context("cannot publish the comments")?;
        let Some(memory) = latest else { return Ok(()) };
        for standing in memory.findings.iter().filter(|known| known.has_stood && !known.is_fixed) {
            let fingerprint = &standing.finding.fingerprint;
            ensure!(
                at_start.contains(fingerprint) || audit.findings.iter().any(|own| own.fingerprint == *fingerprint),
                "another review has published a finding that this one lacks, so nothing was published: review it again"
            );
        }
        Ok(())
    }

    /// Sets the final status.
    pub fn conclude(&self, audit: &Audit, exit_code: u8) -> anyhow::Result<()> {
        let locale = audit.language;
        let (state, description) = final_status(audit, exit_code);
        if let Some(number) = self.set_status(state, &description)? {
            self.progress.warn(&say!(locale, "status-held", number = number));
        } else if self.publishes && !self.forge.uses_status(&self.pull) {
            self.progress.log(&say!(locale, "status-none"));
        }
        Ok(())
    }
}

/// Returns the state and the description of the final status.
///
/// The state is a success only for exit code 0, and the description never says that unchecked work passed.
fn final_status(audit: &Audit, exit_code: u8) -> (StatusState, String) {
    let locale = audit.language;
    let gate = &audit.gate;
    // The exit code differs from the gate's if some output could not be delivered.
    if gate.decision != Decision::Blocked && exit_code != gate.exit_code {
        return (StatusState::Error, say!(locale, "status-undelivered"));
    }
    let reasons = gate.reasons.iter().map(|reason| reason.as_str()).collect::<Vec<_>>().join(", ");
    match gate.decision {
        Decision::Blocked => (StatusState::Failure, render::headline(audit)),
        Decision::Pass => (StatusState::Success, render::headline(audit)),
        Decision::Waived => (StatusState::Success, say!(locale, "status-text-waived", count = gate.waivers.len())),
        Decision::Inconclusive if exit_code == 0 => {
            (StatusState::Success, say!(locale, "status-tolerated", reasons = reasons))
        }
        Decision::Inconclusive => (StatusState::Failure, say!(locale, "verdict-inconclusive", reasons = reasons)),
    }
}

/// Returns the value, or adds a warning and returns the default.
///
/// This is for input whose absence only makes the review stricter, so a token that may not read it need not
/// stop the review.
fn or_warn<T: Default>(result: Result<T, ForgeError>, what: &str, options: &mut Options) -> T {
    match result {
        Ok(value) => value,
        Err(error) => {
            options.notes.push(format!("warning: going on without {what}: {error}"));
            T::default()
        }
    }
}

fn add_waivers(options: &mut Options, offered: OfferedWaivers, locale: Locale) {
    options.offered_waivers = offered.waivers;
    for RefusedWaiver { by, target, reason } in offered.refused {
        let why = say!(locale, &format!("waiver-refused-{reason}"));
        options.notes.push(say!(locale, "waiver-refused", target = format!("{target:?}"), by = by, why = why));
    }
}

fn add_background(options: &mut Options, name: &str, text: &str) {
    if !text.trim().is_empty() {
        options.background.push(Attachment { name: name.to_owned(), text: Redacted::prose(text) });
    }
}
