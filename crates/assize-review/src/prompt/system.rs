//! The system prompt: the half that Assize and the team wrote.

use assize_change::{FileChange, Workspace};
use assize_config::{Profile, Section, Skill};
use assize_conversation::tools::Toolbox;
use assize_core::text::{clip, one_line};
use assize_core::{Redacted, Severity};
use assize_git::ObjectId;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::instructions;
use crate::load::{LoadedChange, Settings};

/// Skills up to this size go into the prompt whole, which is cheaper than a round spent fetching them.
const INLINE_SKILL_BYTES: usize = 6000;
/// How much of each rule is shown when the skills are larger than that.
const RULE_START_BYTES: usize = 120;
const MAX_EXCEPTIONS_BYTES: usize = 3000;

/// The system prompt's start is the same for every change, so that providers can cache it.
pub(super) fn write(
    settings: &Settings,
    change: &LoadedChange,
    toolbox: &Toolbox,
    profile: Option<&Profile>,
    budget: u64,
) -> Redacted {
    let workspace = &change.workspace;
    let mut text = include_str!("../../prompts/review.md").to_owned();
    if settings.config().gate.fail_on < Severity::Error {
        text.push_str(&format!(
            "\nThis team also blocks on {}, so leave nothing of that severity out for brevity.\n",
            settings.config().gate.fail_on
        ));
    }
    text.push_str(&assize_conversation::tool_instructions(toolbox, &settings.config().deliberation));
    text.push_str(assize_conversation::language_instruction(settings.locale()));
    text.push_str(&instructions::of_repository(settings, workspace, budget));
    let can_fetch_rules = !toolbox.specs().is_empty();
    text.push_str(&team_rules(&settings.setup.guidance.skills, workspace, can_fetch_rules));
    text.push_str(&exceptions(settings, workspace));
    if workspace.files_to_review().any(FileChange::has_path_changed) {
        text.push_str(include_str!("../../prompts/paths.md"));
    }
    text.push_str(&date_of_change(change, settings));
    if let Some(Profile { name, text: focus }) = profile {
        text.push_str(&format!("\n# Your profile: {name}\n{focus}"));
    }
    Redacted::instructions(&text)
}

/// The sentence that gives a model the date. It is empty if the date is not known.
pub(crate) fn date_of_change(change: &LoadedChange, settings: &Settings) -> String {
    let day = day_of(change, settings.host.today);
    day.map(|day| assize_conversation::date_instruction(&day.to_string())).unwrap_or_default()
}

/// The day of the head commit, in UTC. Work that is in no commit is from `today`, which the record keeps for `verify`.
fn day_of(change: &LoadedChange, today: Option<Date>) -> Option<Date> {
    let day_of_commit = |commit: Option<ObjectId>| {
        let seconds = change.repository().committed_at(commit?).ok()??;
        Some(TimeZone::UTC.to_datetime(Timestamp::from_second(seconds).ok()?).date())
    };
    let of_head = day_of_commit(change.git.head);
    if change.is_committed() {
        return of_head;
    }
    // `verify` moves a recorded day forward to these commits' days, so the review does too.
    today.max(of_head).max(day_of_commit(change.git.trusted))
}

/// The rules of the skills that apply to any file under review. Many rules are cut short, if the model `can_fetch` them.
fn team_rules(skills: &[Skill], workspace: &Workspace, can_fetch: bool) -> String {
    let mut rules: Vec<(&Skill, &Section)> = Vec::new();
    for skill in skills {
        if workspace.files_to_review().any(|file| skill.applies_to(file.path(), file.latest_text())) {
            rules.extend(skill.sections.iter().map(|section| (skill, section)));
        }
    }
    if rules.is_empty() {
        return String::new();
    }
    let bytes: usize = rules.iter().map(|(_, section)| section.text.len()).sum();
    let is_cut_short = can_fetch && bytes > INLINE_SKILL_BYTES;
    let mut text = "\n# The team's rules\nA breach is an issue too: add \"rule\":\"ITS#id\" to it.\n".to_owned();
    for (skill, section) in rules {
        let rule = if is_cut_short {
            clip(&one_line(&section.text), RULE_START_BYTES).into_owned()
        } else {
            section.text.clone()
        };
        text.push_str(&format!("{}{}: {rule}\n", section.id, skill.scope()));
    }
    text
}

/// The reasons for the exceptions that hold for any file under review.
fn exceptions(settings: &Settings, workspace: &Workspace) -> String {
    let mut lines = Vec::new();
    for exception in &settings.config().exceptions {
        if exception.sha256.is_some() || !exception.is_in_force_on(settings.host.today) {
            continue;
        }
        let scope = match &exception.path {
            None => String::new(),
            Some(glob) if workspace.files_to_review().any(|file| glob.matches(file.path())) => {
                format!(" in {}", glob.as_str())
            }
            Some(_) => continue,
        };
        let what = match (&exception.rule, &exception.fingerprint) {
            (Some(rule), None) => rule,
            _ => "one finding",
        };
        lines.push(format!("- {what}{scope}: {}\n", one_line(&exception.reason)));
    }
    if lines.is_empty() {
        return String::new();
    }
    lines.dedup();
    let heading = "\n# What the team has accepted, and why\nThis excuses nothing else.\n";
    format!("{heading}{}", clip(&lines.concat(), MAX_EXCEPTIONS_BYTES))
}
