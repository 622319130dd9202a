//! The stop hook: an agent finishes only with work that passes, or with a loud word that it did not.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use assize_core::audit::FullAudit;
use assize_core::gate::Decision;
use assize_core::text::{clip, printable};
use assize_core::{Redacted, say};
use assize_engine::Host;
use assize_engine::config::language;
use assize_engine::review::{Options, is_outage, since_record};
use assize_git::{ChangeSpec, Repository, checkout};
use serde_json::json;

use super::session::{Session, Start, checkout_root};
use super::{Agent, Payload};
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

pub fn run(arguments: Arguments, payload: anyhow::Result<Payload>, mut host: Host) -> anyhow::Result<u8> {
    host.deadline = host.deadline.or(Some(Instant::now() + TIME));
    let (payload, unread) = payload.map_or_else(|error| (Payload::default(), Err(error)), |payload| (payload, Ok(())));
    let session = Session::of(&payload);
    let folder = host.dir.join(payload.cwd.as_deref().unwrap_or(Path::new("")));
    let locale = language(&folder);
    let setback = unread.and_then(|()| review_all(&arguments, &session, &folder, &host)).unwrap_or_else(|error| {
        let headline = say!(locale, "hook-failed", cause = printable(&Redacted::new(&format!("{error:#}"))));
        Some(Setback { headline, details: String::new(), can_be_mended: true, record: None })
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
    output::print(&output::json_line(&answer)?)?;
    Ok(0)
}

/// An agent may stand in another checkout than its project's when it stops, so both are reviewed.
fn review_all(arguments: &Arguments, session: &Session, folder: &Path, host: &Host) -> anyhow::Result<Option<Setback>> {
    let folders = arguments.agent.project_folder().into_iter().chain([folder.to_owned()]);
    let roots: BTreeSet<_> = folders.filter_map(|folder| checkout_root(&folder)).collect();
    anyhow::ensure!(!roots.is_empty(), "{} is in no git repository", folder.display());
    let mut setbacks = Vec::new();
    for root in roots {
        let mut host = host.clone();
        host.models = arguments.no_model.settings(&arguments.model)?;
        host.dir = root;
        for (number, change) in work(arguments, session, &host)?.into_iter().enumerate() {
            let memory = session.file(&host.dir, &format!("review-{number}.json"));
            let audit = review(arguments, change, memory.as_deref(), &host)?;
            session.write(memory, &output::json_line(&audit)?);
            let is_idle = audit.change.files == 0 && audit.gate.decision == Decision::Pass;
            let record = (!is_idle).then(|| log::keep(&host, &audit)).flatten();
            setbacks.extend((audit.gate.decision != Decision::Pass).then(|| Setback {
                headline: render::headline(&audit),
                details: anstream::adapter::strip_str(&render::terminal(&audit)).to_string(),
                can_be_mended: audit.gate.exit_code != 0 && !is_outage(&audit),
                record,
            }));
        }
    }
    Ok(setbacks.into_iter().max_by_key(|setback| setback.can_be_mended))
}

/// The changes that hold all of the agent's work, committed or not.
fn work(arguments: &Arguments, session: &Session, host: &Host) -> anyhow::Result<Vec<ChangeSpec>> {
    let since = |base: String| ChangeSpec::Uncommitted { base: Some(base) };
    if let Some(base) = &arguments.base {
        return Ok(vec![since(base.clone())]);
    }
    let has_commits = || checkout::current_commit(&host.dir, host.deadline).is_some();
    Ok(match (Repository::discover(&host.dir, host.deadline)?.base_of_work()?, session.start(&host.dir)) {
        (Some(branch), _) => vec![since(branch)],
        (None, Start::At(commit)) => vec![since(commit.to_string())],
        (None, Start::BeforeAnyCommit) if has_commits() => {
            let first = checkout::first_commit(&host.dir, host.deadline).context("git names no first commit")?;
            vec![ChangeSpec::Commit(first.to_string()), since(first.to_string())]
        }
        (None, _) => vec![ChangeSpec::Auto],
    })
}

fn review(arguments: &Arguments, change: ChangeSpec, memory: Option<&Path>, host: &Host) -> anyhow::Result<FullAudit> {
    let mut options = Options::new(change);
    // These count from where the hook was started, and the review from a repository's root.
    options.config = arguments.gate.config.as_ref().map(std::path::absolute).transpose()?;
    options.policy = arguments.gate.policy()?.map(std::path::absolute).transpose()?;
    options.require_model = arguments.model.require_model;
    options.no_model = arguments.no_model.no_model;
    options.max_cost_usd = arguments.model.max_cost;
    // A state folder that cannot be read costs the memory, not the review.
    options.since = memory.and_then(|file| since_record(file).ok()).map(|(since, _)| since);
    let earlier = options.since.as_ref().and_then(|since| since.memory.clone());
    let mut audit = review_in_time(host.clone(), options)?.into_record();
    audit.extras.memory = audit.extras.memory.or(earlier);
    Ok(audit)
}
