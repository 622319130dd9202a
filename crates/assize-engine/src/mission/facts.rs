//! What code can measure of a goal and a plan, before any of it runs.

use std::path::Path;

use assize_core::council::Matter;
use assize_core::mission::Tier;
use assize_core::{Locale, Redacted, say};
use assize_syntax::shell;

use super::plan::{Mission, Step};
use crate::council::{Evidence, Fact};

/// Starts of the words, in English and Portuguese, with which people say how success is checked.
const CHECK_WORDS: [&str; 14] = [
    "acceptance",
    "aceit",
    "assert",
    "check",
    "confer",
    "criteri",
    "critéri",
    "expect",
    "pass",
    "succe",
    "sucesso",
    "test",
    "valid",
    "verif",
];
const PLACEHOLDERS: [&str; 4] = ["TBD", "TODO", "FIXME", "TBA"];
const MIN_GOAL_WORDS: usize = 6;
const MIN_PLAN_WORDS: usize = 8;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn speaks_of_checking(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_check_word =
        |word: &str| CHECK_WORDS.iter().any(|start| word.starts_with(start)) && !word.starts_with("passw");
    text.contains("done when")
        || text.contains("definition of done")
        || words(&text).any(is_check_word)
        || code_in(&text).any(shell::verifies)
}

/// The fenced blocks and code spans of Markdown.
pub(super) fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").enumerate().flat_map(|(position, part)| match position % 2 {
        1 => vec![part.split_once('\n').map_or(part, |(_, body)| body)],
        _ => part.split('`').skip(1).step_by(2).collect(),
    })
}

/// The question of whether the mission may run unattended, with its evidence.
pub(super) fn evidence(mission: &Mission, dir: &Path, locale: Locale) -> Evidence {
    let said = |key| Redacted::new(&say!(locale, key));
    let constraints = vec![said("constraint-parking"), said("constraint-replay")];
    let mut evidence = Evidence::new(
        Matter {
            question: said("question-mission"),
            framing: said("framing-mission"),
            signals: Vec::new(),
            constraints,
        },
        locale,
    );
    for signal in texts(mission, locale) {
        evidence.signal(&signal);
    }
    let Mission { goal, plan, is_structured, steps } = mission;
    let unless = |holds: bool| (!holds).then(String::new);
    evidence.fact(
        Fact::GoalIsCheckable,
        unless(words(&goal.text).count() >= MIN_GOAL_WORDS && speaks_of_checking(&goal.text)),
    );

    let is_placeholder = |line: &str| {
        let mut words = words(line).filter(|word| word.parse::<u32>().is_err());
        words.next().is_some_and(|first| PLACEHOLDERS.contains(&first))
            || words.last().is_some_and(|last| PLACEHOLDERS.contains(&last))
    };
    let is_written = match is_structured {
        true => !steps.is_empty() && !steps.iter().any(|step| PLACEHOLDERS.contains(&step.script.trim())),
        false => words(&plan.text).count() >= MIN_PLAN_WORDS && !plan.text.lines().any(is_placeholder),
    };
    evidence.fact(Fact::PlanIsWritten, unless(is_written));

    // A check that runs before the work proves nothing about it. What follows a parked step is not the unattended part.
    let first_work = steps.iter().position(|step| step.tier != Some(Tier::Reads)).unwrap_or(0);
    let is_check = |step: &Step| {
        shell::verifies(&step.script) || (step.tier == Some(Tier::Reads) && speaks_of_checking(&step.name))
    };
    let verifies = steps[first_work..].iter().any(is_check) || (!is_structured && speaks_of_checking(&plan.text));
    evidence.fact(Fact::PlanVerifies, unless(verifies));

    let mut code: Vec<&str> = steps.iter().map(|step| step.script.as_str()).collect();
    let missing: Vec<String> = shell::needed_files(&code).into_iter().filter(|path| !dir.join(path).exists()).collect();
    evidence.fact(Fact::InputsExist, (!missing.is_empty()).then(|| missing.join(", ")));
    if !is_structured {
        let is_prose =
            [".md", ".markdown", ".txt"].iter().any(|ending| plan.judged.path.to_lowercase().ends_with(ending));
        code.extend(if is_prose { code_in(&plan.text).collect() } else { vec![plan.text.as_str()] });
    }
    evidence.fact(Fact::Pinned, code.iter().copied().find_map(shell::unpinned));
    evidence.fact(Fact::Repeatable, code.iter().copied().find_map(shell::unrepeatable));
    let parked = steps.iter().find_map(|step| Some(format!("{} ({})", step.name, step.irreversible()?)));
    evidence.fact(Fact::Reversible, parked);
    evidence
}

/// The first signals: the goal, the plan and each step, word for word.
pub(super) fn texts(mission: &Mission, locale: Locale) -> Vec<String> {
    let mut texts = vec![say!(locale, "signal-goal", text = mission.goal.text.trim())];
    texts.extend((!mission.is_structured).then(|| say!(locale, "signal-plan", text = mission.plan.text.trim())));
    texts.extend((1..).zip(&mission.steps).map(|(number, step)| {
        let tier = step.tier.map_or("-", Tier::as_str);
        say!(locale, "signal-step", number = number, name = step.name.as_str(), tier = tier, run = step.script.trim())
    }));
    texts
}
