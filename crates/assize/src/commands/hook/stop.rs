//! The stop hook: an agent finishes only with work that passes, or with a clear message that it did not.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use assize_config::language;
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::text::{clip, printable};
use assize_core::{Locale, Problem, Reason, Redacted, say};
use assize_git::{ChangeSpec, checkout, path_on_disk};
use assize_host::{Host, Silent};
use assize_review::{Options, since_record, unfinished_audit};
use serde_json::json;

use super::session::Session;
use super::{Agent, Payload, work};
use crate::commands::flags::{GateFlags, ModelFlags, NoModel};
use crate::commands::review::review_in_time;
use crate::{log, output, render};

/// Less than the agent's own timeout for the hook, after which the agent would finish with no message.
pub(super) const TIME: Duration = Duration::from_secs(540);
/// Claude Code cuts a hook's message at 10,000 characters.
const MAX_FINDINGS_BYTES: usize = 8000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Whose protocol to speak
    #[arg(long, value_enum, ignore_case = true)]
    agent: Agent,
    /// Send the agent back at most N times in a row
    #[arg(long, value_name = "N", default_value_t = 3)]
    tries: u32,
    /// Review all that HEAD and the work tree add to REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    no_model: NoModel,
    #[command(flatten)]
    gate: GateFlags,
}

/// Why the work did not pass.
struct NotPassed {
    headline: String,
    details: String,
    /// Whether sending the agent back could help.
    can_be_mended: bool,
    /// Its id in the log.
    record: Option<String>,
}

impl NotPassed {
    fn of(audit: &Audit, record: Option<String>) -> Self {
        Self {
            headline: render::headline(audit),
            details: render::terminal_within(audit, MAX_FINDINGS_BYTES),
            can_be_mended: audit.gate.exit_code != 0 && !audit.gate.is_outage(),
            record,
        }
    }
}

pub fn run(arguments: Arguments, payload: anyhow::Result<Payload>, mut host: Host) -> anyhow::Result<u8> {
    host.deadline = host.deadline.or(Some(Instant::now() + TIME));
    let (payload, payload_error) = match payload {
        Ok(payload) => (payload, None),
        Err(error) => (Payload::default(), Some(error)),
    };
    let session = Session::of(&payload);
    let folder = host.dir.join(payload.cwd.as_deref().unwrap_or(Path::new("")));
    let locale = language(&folder);
    let reviewed = match payload_error {
        None => review_all(&arguments, &session, &folder, &host),
        Some(error) => Err(error),
    };
    let NotPassed { headline, details, can_be_mended, record } = match reviewed {
        Ok(None) => {
            session.set_tries(0);
            return Ok(0);
        }
        Ok(Some(not_passed)) => not_passed,
        Err(error) => could_not_review(&error, Host { dir: folder, ..host }, locale),
    };

    let tries = session.tries().saturating_add(1);
    // If the count cannot be saved, the agent's own flag still allows one try.
    let count_this_try = || session.set_tries(tries) || payload.stop_hook_active == Some(false);
    let answer = if can_be_mended && tries <= arguments.tries && count_this_try() {
        let lead = say!(locale, "hook-sent-back", tries = tries, most = arguments.tries);
        let shown = if details.is_empty() { &headline } else { &details };
        arguments.agent.continue_reply(&format!("{lead}\n\n{}", clip(shown, MAX_FINDINGS_BYTES)))
    } else {
        session.set_tries(0);
        let kept = record.map(|id| say!(locale, "hook-record", id = id)).unwrap_or_default();
        let message = format!("{} {headline} {kept}", say!(locale, "hook-let-go"));
        output::print_to_stderr(&format!("{message}\n{details}"));
        json!({"systemMessage": message.trim_end()})
    };
    output::print_or_fail(&output::json_line(&answer)?)?;
    Ok(0)
}

fn could_not_review(error: &anyhow::Error, host: Host, locale: Locale) -> NotPassed {
    let headline = say!(locale, "hook-failed", cause = printable(&Redacted::new(&format!("{error:#}"))));
    let mut record = None;
    // Without a record of this failure, the log would end with an earlier pass.
    if host.dir.is_dir() {
        let audit = unfinished_audit(Problem::new(Reason::InternalError, &headline), None, Some(host.subject()));
        record = log::save(&host, &audit);
    }
    NotPassed { headline, details: String::new(), can_be_mended: true, record }
}

/// Reviews the agent's work, and returns None if all of it passes.
///
/// When it stops, an agent may be in another checkout than its project's, so both are reviewed.
fn review_all(
    arguments: &Arguments,
    session: &Session,
    folder: &Path,
    host: &Host,
) -> anyhow::Result<Option<NotPassed>> {
    let starts = session.starts();
    let mut roots = work::checkouts(arguments.agent.project_folder().into_iter().chain([folder.to_owned()]), &starts);
    anyhow::ensure!(!roots.is_empty(), "{} is in no git repository", folder.display());
    let models = arguments.no_model.settings(&arguments.model)?;
    let host_at = |root: PathBuf| Host { dir: root, models: models.clone(), ..host.clone() };
    let mut pending = VecDeque::new();
    for host in roots.iter().cloned().map(host_at) {
        let start = starts.iter().find(|start| start.root == host.dir);
        let changes = match &arguments.base {
            Some(base) => work::changes_since(base, &host, start)?,
            None => work::changes(&host, start)?,
        };
        pending.push_back((host, changes));
    }

    let mut not_passed = Vec::new();
    while let Some((host, changes)) = pending.pop_front() {
        for (name, change) in changes {
            let last_record = session.file(&host.dir, &format!("review-{name}.json"));
            let audit = review(arguments, change, last_record.as_deref(), &host)?;
            session.write(last_record, &output::json_line(&audit)?);
            let inner_checkouts = work::inner_checkouts(&audit, &host.dir);
            for path in &inner_checkouts {
                let inner = host_at(host.dir.join(path_on_disk(path)));
                if roots.insert(inner.dir.clone()) {
                    let changes = work::inner_changes(&inner, &host.dir, path)?;
                    pending.push_back((inner, changes));
                }
            }
            if audit.gate.decision != Decision::Pass && !lacks_only(&inner_checkouts, &audit) {
                not_passed.push(NotPassed::of(&audit, log::save(&host, &audit)));
            } else if audit.change.files > 0 {
                log::save(&host, &audit);
            }
        }
        if not_passed.is_empty() {
            not_passed.extend(scan_staged(arguments, host)?);
        }
    }
    Ok(not_passed.into_iter().max_by_key(|not_passed| not_passed.can_be_mended))
}

/// Whether `audit` would pass but for the work in `inner_checkouts`, each of which gets a review of its own.
fn lacks_only(inner_checkouts: &[&str], audit: &Audit) -> bool {
    audit.gate.decision != Decision::Blocked
        && audit.problems.is_empty()
        && audit.gate.reasons == [Reason::PartialCoverage]
        && audit.coverage.unreviewed.len() == inner_checkouts.len()
}

/// A defect that is fixed on disk may still be staged, and the next commit would take it. The scanners look for that.
fn scan_staged(arguments: &Arguments, mut host: Host) -> anyhow::Result<Option<NotPassed>> {
    if !checkout::has_staged_work(&host.dir, host.deadline) {
        return Ok(None);
    }
    host.progress = Arc::new(Silent);
    let options = Options { no_model: true, ..options(arguments, ChangeSpec::Staged)? };
    let audit = review_in_time(&host, options)?.audit;
    // A policy may require a model, which this scan leaves out. That is no failure: the model has read the work tree.
    let lacks_only_the_model = audit.gate.decision != Decision::Blocked
        && audit.gate.reasons.iter().all(|reason| *reason == Reason::ModelUnavailable);
    if audit.gate.exit_code == 0 || lacks_only_the_model {
        return Ok(None);
    }
    Ok(Some(NotPassed::of(&audit, log::save(&host, &audit))))
}

fn options(arguments: &Arguments, change: ChangeSpec) -> anyhow::Result<Options> {
    Ok(Options {
        // These paths are relative to where the hook was started, and the review runs at a repository's root.
        config: arguments.gate.config.as_ref().map(std::path::absolute).transpose()?,
        policy: arguments.gate.policy()?.map(std::path::absolute).transpose()?,
        require_model: arguments.model.require_model,
        no_model: arguments.no_model.no_model,
        max_cost_usd: arguments.model.max_cost,
        ..Options::new(change)
    })
}

/// Reviews `change`, continuing from the hook's `last_record` of it.
fn review(arguments: &Arguments, change: ChangeSpec, last_record: Option<&Path>, host: &Host) -> anyhow::Result<Audit> {
    let since = last_record.map(since_record).transpose()?.map(|(since, _)| since);
    Ok(review_in_time(host, Options { since, ..options(arguments, change)? })?.audit)
}
