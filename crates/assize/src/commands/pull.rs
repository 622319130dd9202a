//! A review of a pull request: what the forge says of it, and publishing the record there.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, ensure};
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::memory::RememberedFinding;
use assize_core::pack::Attachment;
use assize_core::{Redacted, say};
use assize_forge::{Address, FollowUp, Forge, ForgeError, Kind, Publication, Pull, Refused, State};
use assize_git::{ChangeSpec, Remote, Repository};
use assize_host::{Host, Progress};
use assize_review::Options;

use crate::{environment, render};

/// A review that ran out of time still has to say so on the forge.
const PUBLISHING_TIME: Duration = Duration::from_secs(15);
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
    /// github, gitlab or gitea (Forgejo too), where it cannot be told
    #[arg(long, value_name = "FORGE")]
    forge: Option<Kind>,
}

pub struct PullRequest {
    forge: Forge,
    pull: Pull,
    /// What a merge queue would land. It is reviewed, and gets the status, instead of the pull's own commits.
    queued: Option<Pull>,
    publishes: bool,
    /// The findings that the state held when this review began.
    known: OnceLock<BTreeSet<String>>,
    progress: Arc<dyn Progress>,
}

impl PullFlags {
    /// The pull request that the flags name, if they name one. The host then takes the name of its repository.
    pub fn open(self, host: &mut Host, repo: Option<String>) -> anyhow::Result<Option<PullRequest>> {
        let Some(number) =
            self.pr.or_else(|| assize_forge::pull_in_ci(&environment::variable).filter(|_| self.publish))
        else {
            ensure!(!self.publish && self.forge.is_none(), "name the pull request with --pr N");
            return Ok(None);
        };
        let remote_url = Repository::discover(&host.dir, host.deadline)?.origin_url();
        let address = Address { kind: self.forge, repo, remote_url };
        let forge =
            Forge::connect(address, &environment::variable, host.deadline.map(|deadline| deadline + PUBLISHING_TIME))?;
        host.repository = Some(forge.repository().to_owned());
        let pull = forge.pull(number).with_context(|| format!("cannot read pull request {number}"))?;
        let queued = forge.queued(&pull)?;
        Ok(Some(PullRequest {
            forge,
            pull,
            queued,
            publishes: self.publish,
            known: OnceLock::new(),
            progress: Arc::clone(&host.progress),
        }))
    }
}

impl PullRequest {
    fn reviewed(&self) -> &Pull {
        self.queued.as_ref().unwrap_or(&self.pull)
    }

    fn comments(&self) -> bool {
        self.publishes && self.queued.is_none()
    }

    /// Fetches the commits, and tells the review what the forge knows. The diff is always computed here.
    pub fn describe(&self, host: &Host, options: &mut Options) -> anyhow::Result<()> {
        let (forge, pull) = (&self.forge, self.reviewed());
        let access = forge.git_access(pull);
        let remote = Remote { url: &access.url, header: access.header.as_deref(), refs: &access.refs };
        let fetched = Repository::discover(&host.dir, host.deadline)?.fetch_range(&pull.base, &pull.head, remote);
        fetched.with_context(|| format!("cannot get the commits of pull request {}", pull.number))?;
        options.change = ChangeSpec::Range { base: pull.base.clone(), head: Some(pull.head.clone()) };
        (options.pull_request, options.author) = (Some(self.pull.number), Some(self.pull.author.clone()));

        let locale = assize_config::language(&host.dir);
        // Without these the review is only stricter, so a token that may not read them does not stop it.
        let mut without = |what: &str, error: ForgeError| {
            options.notes.push(format!("warning: going on without {what}: {error}"));
        };
        let checks =
            forge.finished_checks(pull).map_err(|error| without("the finished checks", error)).unwrap_or_default();
        // A review that went on without the earlier findings could pass what they block.
        let unread =
            || format!("cannot read the comments of pull request {}, which hold its earlier findings", pull.number);
        let discussion = forge.discussion(&self.pull).with_context(unread)?;
        let (kept, doubt) = discussion.since().with_context(unread)?;
        self.known.get_or_init(|| {
            kept.memory
                .iter()
                .flat_map(|memory| &memory.findings)
                .map(|kept| kept.finding.fingerprint.clone())
                .collect()
        });
        let offers = discussion.offers().map_err(|error| without("waivers from comments", error)).unwrap_or_default();
        match &mut options.since {
            Some(given) => given.replies = kept.replies,
            None => {
                options.since = Some(kept);
                options.notes.extend(doubt.map(|doubt| say!(locale, &format!("state-{doubt}"))));
            }
        }
        // Nobody would be answered, and the same reply could be tried without end.
        if !self.comments() {
            options.since.iter_mut().for_each(|since| since.replies.clear());
        }
        options.offered_waivers = offers.waivers;
        options.notes.extend(offers.refused.into_iter().map(|Refused { by, target, flaw, .. }| {
            let why = say!(locale, &format!("waiver-refused-{flaw}"));
            say!(locale, "waiver-refused", target = format!("{target:?}"), by = by, why = why)
        }));
        let told = [
            ("The pull request: its author's words", format!("{}\n{}", pull.title, pull.body)),
            ("Its finished checks", checks.join("\n")),
        ];
        let told = told.into_iter().filter(|(_, text)| !text.trim().is_empty());
        options
            .background
            .extend(told.map(|(name, text)| Attachment { name: name.to_owned(), text: Redacted::prose(&text) }));
        Ok(())
    }

    /// Gives the pull request that holds a success back, if one does.
    fn status(&self, state: State, text: &str) -> anyhow::Result<Option<u64>> {
        if !self.publishes {
            return Ok(None);
        }
        self.forge.report_status(self.reviewed(), state, text).context("cannot set the commit status")
    }

    pub fn begin(&self) -> anyhow::Result<()> {
        self.status(State::Pending, "Assize is reviewing this commit").map(drop)
    }

    /// Says that the review was refused, so that the status is not left pending.
    pub fn abandon(&self) -> anyhow::Result<()> {
        self.status(State::Error, "Not reviewed: bad configuration or input; see the log").map(drop)
    }

    pub fn comment(&self, audit: &Audit) -> anyhow::Result<()> {
        if !self.comments() {
            return Ok(());
        }
        self.ensure_not_overtaken(audit)?;
        let locale = audit.language;
        let publication = Publication {
            audit,
            summary: &|findings| render::comments::summary(audit, findings),
            inline: &|finding| render::comments::inline(audit, finding),
            resolved: &say!(locale, "comment-resolved"),
        };
        let follow_up = FollowUp { memory: audit.memory.as_ref(), answers: render::answers(audit) };
        let done =
            self.forge.publish_with(&self.pull, &publication, &follow_up).context("cannot publish the comments")?;
        ensure!(
            !done.head_moved,
            "the pull request got a new commit during the review, so nothing was published: review it again"
        );
        self.progress.log(&say!(locale, "published", added = done.added, resolved = done.resolved));
        Ok(())
    }

    /// Of two reviews that run side by side, the one that misses a defect must not undo the one that found it.
    fn ensure_not_overtaken(&self, audit: &Audit) -> anyhow::Result<()> {
        let Some(known) = self.known.get() else { return Ok(()) };
        let (now, _) = self
            .forge
            .discussion(&self.pull)
            .and_then(|discussion| discussion.since())
            .context("cannot publish the comments")?;
        let is_missed = |kept: &RememberedFinding| {
            let fingerprint = &kept.finding.fingerprint;
            kept.has_stood
                && !kept.is_fixed
                && !known.contains(fingerprint)
                && !audit.findings.iter().any(|own| own.fingerprint == *fingerprint)
        };
        ensure!(
            !now.memory.iter().flat_map(|memory| &memory.findings).any(is_missed),
            "another review has published a finding that this one lacks, so nothing was published: review it again"
        );
        Ok(())
    }

    /// Sets the last status: success only for exit 0, and never in words that call unchecked work passed.
    pub fn conclude(&self, audit: &Audit, exit_code: u8) -> anyhow::Result<()> {
        let (locale, gate) = (audit.language, &audit.gate);
        let reasons = gate.reasons.iter().map(|reason| reason.as_str()).collect::<Vec<_>>().join(", ");
        let (state, text) = match gate.decision {
            Decision::Blocked => (State::Failure, render::headline(audit)),
            _ if exit_code != gate.exit_code => (State::Error, say!(locale, "status-undelivered")),
            Decision::Pass => (State::Success, render::headline(audit)),
            Decision::Waived => (State::Success, say!(locale, "status-text-waived", count = gate.waivers.len())),
            Decision::Inconclusive if exit_code == 0 => {
                (State::Success, say!(locale, "status-tolerated", reasons = reasons))
            }
            Decision::Inconclusive => (State::Failure, say!(locale, "verdict-inconclusive", reasons = reasons)),
        };
        if let Some(number) = self.status(state, &text)? {
            self.progress.warn(&say!(locale, "status-held", number = number));
        } else if self.publishes && !self.forge.takes_status(&self.pull) {
            self.progress.log(&say!(locale, "status-none"));
        }
        Ok(())
    }
}
