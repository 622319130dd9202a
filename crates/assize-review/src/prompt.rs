//! What the reviewer is asked.

use assize_config::{Profile, Section, Skill};
use assize_conversation::tools::Toolbox;
use assize_core::Redacted;
use assize_core::globs::Glob;
use assize_core::overrule::Exception;
use assize_core::pack::{Attachment, Entry, Pack};
use assize_core::text::{clip, one_line, printable_line, spell_out};

use crate::input::Input;
use crate::{instructions, listing};

/// What the headings of a prompt may take beyond its pack.
pub(crate) const HEADING_BYTES: usize = 120;
/// Skills up to this size go into the prompt whole, which is cheaper than a round spent fetching them.
const INLINE_SKILL_BYTES: usize = 6000;
const MAX_ACCEPTED_BYTES: usize = 3000;

/// The part that the team and Assize wrote. Its start is the same for every change, so that providers can cache it.
pub(crate) fn system(input: &Input, toolbox: &Toolbox, profile: Option<&Profile>, budget: u64) -> Redacted {
    let offer = assize_conversation::offer(toolbox, &input.config().deliberation);
    let mut text =
        [include_str!("../prompts/review.md"), &offer, assize_conversation::language(input.locale())].concat();
    text.push_str(&instructions::of_repository(input, budget));
    let rules = rules(input, !toolbox.specs().is_empty());
    if !rules.is_empty() {
        text.push_str(&format!(
            "\n# The team's rules\nA breach is an issue too: add \"rule\":\"ITS#id\" to it.\n{rules}"
        ));
    }
    text.push_str(&accepted(input));
    if let Some(Profile { name, text: focus }) = profile {
        text.push_str(&format!("\n# Your profile: {name}\n{focus}"));
    }
    Redacted::instructions(&text)
}

/// The rules that apply to any file under review: whole, or by their first words if the model can fetch the rest.
fn rules(input: &Input, can_fetch: bool) -> String {
    let applies = |skill: &&Skill| {
        input.workspace.files_to_review().any(|file| skill.applies_to(file.path(), file.latest_text()))
    };
    let applying: Vec<&Skill> = input.setup.guidance.skills.iter().filter(applies).collect();
    let sections = || applying.iter().flat_map(|skill| skill.sections.iter().map(move |section| (skill, section)));
    let is_whole = !can_fetch || sections().map(|(_, section)| section.text.len()).sum::<usize>() <= INLINE_SKILL_BYTES;
    let rule = |(skill, section): (&&Skill, &Section)| {
        let text = if is_whole { section.text.clone() } else { clip(&one_line(&section.text), 120).into_owned() };
        format!("{}{}: {text}\n", section.id, skill.scope())
    };
    sections().map(rule).collect()
}

/// The reasons for the exceptions that hold for any file under review.
fn accepted(input: &Input) -> String {
    let applies = |exception: &&Exception| {
        let covers = |glob: &Glob| input.workspace.files_to_review().any(|file| glob.matches(file.path()));
        exception.sha256.is_none() && exception.holds_on(input.host.today) && exception.path.as_ref().is_none_or(covers)
    };
    let line = |Exception { rule, path, reason, fingerprint, .. }: &Exception| {
        let scope = path.as_ref().map(|path| format!(" in {}", path.as_str())).unwrap_or_default();
        format!(
            "- {}{scope}: {}\n",
            rule.as_deref().filter(|_| fingerprint.is_none()).unwrap_or("one finding"),
            one_line(reason)
        )
    };
    let mut lines: Vec<String> = input.config().exceptions.iter().filter(applies).map(line).collect();
    lines.dedup();
    let lines = lines.concat();
    let heading = "\n# What the team has accepted, and why\nThis excuses nothing else.\n";
    if lines.is_empty() { lines } else { format!("{heading}{}", clip(&lines, MAX_ACCEPTED_BYTES)) }
}

/// A pack as the reviewer reads it. Every line that the change's author wrote has a prefix, so none can pose as ours.
pub(crate) fn question(input: &Input, pack: &Pack) -> Redacted {
    let layers = &pack.layers;
    let mut text = format!("# {}\n", layers.l0.brief);
    for Entry { path, note, .. } in &layers.l1.outline {
        text.push_str(&format!("- {}: {}\n", printable_line(path), note.as_deref().unwrap_or_default()));
    }
    text.extend((!layers.l5.history.is_empty()).then_some("\n# Commit messages: the stated intent\n"));
    text.extend(layers.l5.history.iter().map(|commit| quoted(&commit.subject)));
    for Attachment { name, text: lines } in &layers.l6.attachments {
        text.push_str(&format!("\n# {}\n{}", printable_line(name), quoted(lines)));
    }
    let mut question = Redacted::new(&text);
    question.push(&listing::write(&layers.l2.files, &layers.l3.relevant_snippets, &input.workspace));
    question
}

/// Someone else's words, each line marked as such.
pub(crate) fn quoted(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("> {}\n", spell_out(line))).collect()
}
