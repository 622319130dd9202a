//! The stop hook: an agent finishes only with work that passes, or with a loud word that it did not.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assize_config::language;
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::text::{clip, printable};
use assize_core::{Problem, Reason, Redacted, say};
use assize_git::{ChangeSpec, checkout};
use assize_host::{Host, Silent};
use assize_review::{Interim, Options, is_outage, since_record};
use serde_json::json;

use super::session::Session;
use super::{Agent, Payload, work};
use crate::commands::flags::{GateFlags, ModelFlags, NoModel};
use crate::commands::scan::review_in_time;
use crate::{log, output, render};

/// Below the agent's own timeout, after which it would finish without a word.
pub(super) const TIME: Duration = Duration::from_secs(540);
/// Claude Code cuts a hook's words at 10,000 characters.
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
struct Setback {
    headline: String,
    details: String,
    /// Whether sending the agent back could help.
    can_be_mended: bool,
    /// Its id in the log.
    record: Option<String>,
}

impl Setback {
    fn of(audit: &Audit, record: Option<String>) -> Self {
        Self {
            headline: render::headline(audit),
            details: anstream::adapter::strip_str(&render::terminal(audit)).to_string(),
            can_be_mended: audit.gate.exit_code != 0 && !is_outage(audit),
            record,
        }
    }
}

pub fn run(arguments: Arguments, payload: anyhow::Result<Payload>, mut host: Host) -> anyhow::Result<u8> {
    host.deadline = host.deadline.or(Some(Instant::now() + TIME));
    let (payload, unread) = payload.map_or_else(|error| (Payload::default(), Err(error)), |payload| (payload, Ok(())));
    let session = Session::of(&payload);
    let folder = host.dir.join(payload.cwd.as_deref().unwrap_or(Path::new("")));
    let locale = language(&folder);
    let setback = unread.and_then(|()| review_all(&arguments, &session, &folder, &host)).unwrap_or_else(|error| {
        let headline = say!(locale, "hook-failed", cause = printable(&Redacted::new(&format!("{error:#}"))));
        // Without a record, the log would end with an earlier pass.
        let mut audit = Interim::default().report(Reason::InternalError).audit;
        audit.problems = vec![Problem::new(Reason::InternalError, &headline)];
        let mut host = host.clone();
        host.dir.clone_from(&folder);
        audit.subject = Some(host.subject());
        let record = folder.is_dir().then(|| log::keep(&host, &audit)).flatten();
        Some(Setback { headline, details: String::new(), can_be_mended: true, record })
    });
    let Some(Setback { headline, details, can_be_mended, record }) = setback else {
        session.set_tries(0);
        return Ok(0);
    };

    let tries = session.tries().saturating_add(1);
    // With nowhere to count, the agent's own flag allows one try.
    let is_counted = || session.set_tries(tries) || payload.stop_hook_active == Some(false);
    let answer = if can_be_mended && tries <= arguments.tries && is_counted() {
        let lead = say!(locale, "hook-sent-back", tries = tries, most = arguments.tries);
        let shown = if details.is_empty() { &headline } else { &details };
        arguments.agent.return_to_work(&format!("{lead}\n\n{}", clip(shown, MAX_FINDINGS_BYTES)))
    } else {
        session.set_tries(0);
        let kept = record.map(|id| say!(locale, "hook-record", id = id)).unwrap_or_default();
        let message = format!("{} {headline} {kept}", say!(locale, "hook-let-go"));
        output::aside(&format!("{message}\n{details}"));
        json!({"systemMessage": message.trim_end()})
    };
    output::deliver(&output::json_line(&answer)?)?;
    Ok(0)
}

/// An agent may stand in another checkout than its project's when it stops, so both are reviewed.
fn review_all(arguments: &Arguments, session: &Session, folder: &Path, host: &Host) -> anyhow::Result<Option<Setback>> {
    let starts = session.starts();
    let roots = work::checkouts(arguments.agent.project_folder().into_iter().chain([folder.to_owned()]), &starts);
    anyhow::ensure!(!roots.is_empty(), "{} is in no git repository", folder.display());
    let mut failures = Vec::new();
    for root in roots {
        let mut host = host.clone();
        host.models = arguments.no_model.settings(&arguments.model)?;
        host.dir = root;
        let changes = match &arguments.base {
            Some(base) => [("work".to_owned(), ChangeSpec::Uncommitted { base: Some(base.clone()) })].into(),
            None => work::changes(&host, starts.iter().find(|start| start.root == host.dir))?,
        };
        for (name, change) in changes {
            let memory = session.file(&host.dir, &format!("review-{name}.json"));
            let audit = review(arguments, change, memory.as_deref(), &host)?;
            session.write(memory, &output::json_line(&audit)?);
            let is_idle = audit.change.files == 0 && audit.gate.decision == Decision::Pass;
            let record = (!is_idle).then(|| log::keep(&host, &audit)).flatten();
            failures.extend((audit.gate.decision != Decision::Pass).then(|| Setback::of(&audit, record)));
        }
        if failures.is_empty() {
            failures.extend(blocked_in_index(arguments, host)?);
        }
    }
    Ok(failures.into_iter().max_by_key(|setback| setback.can_be_mended))
}

/// What is mended on disk may still be staged, and the next commit would take it. The scanners are enough to see that.
fn blocked_in_index(arguments: &Arguments, mut host: Host) -> anyhow::Result<Option<Setback>> {
    if !checkout::has_staged_work(&host.dir, host.deadline) {
        return Ok(None);
    }
    host.progress = Arc::new(Silent);
    let mut options = options(arguments, ChangeSpec::Staged)?;
    options.no_model = true;
    let audit = review_in_time(host.clone(), options)?.audit;
    // A model that a policy requires has read the work tree.
    let is_unchecked = audit.gate.exit_code != 0 && audit.gate.reasons.iter().any(|it| *it != Reason::ModelUnavailable);
    let fails = audit.gate.decision == Decision::Blocked || is_unchecked;
    Ok(fails.then(|| Setback::of(&audit, log::keep(&host, &audit))))
}

fn options(arguments: &Arguments, change: ChangeSpec) -> anyhow::Result<Options> {
    let mut options = Options::new(change);
    // These count from where the hook was started, and the review from a repository's root.
    options.config = arguments.gate.config.as_ref().map(std::path::absolute).transpose()?;
    options.policy = arguments.gate.policy()?.map(std::path::absolute).transpose()?;
    options.require_model = arguments.model.require_model;
    options.no_model = arguments.no_model.no_model;
    options.max_cost_usd = arguments.model.max_cost;
    Ok(options)
}

fn review(arguments: &Arguments, change: ChangeSpec, memory: Option<&Path>, host: &Host) -> anyhow::Result<Audit> {
    let mut options = options(arguments, change)?;
    // A state folder that cannot be read costs the memory, not the review.
    options.since = memory.and_then(|file| since_record(file).ok()).map(|(since, _)| since);
    let earlier = options.since.as_ref().and_then(|since| since.memory.clone());
    let mut audit = review_in_time(host.clone(), options)?.audit;
    audit.memory = audit.memory.or(earlier);
    Ok(audit)
}
