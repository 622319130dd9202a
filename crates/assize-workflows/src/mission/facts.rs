//! What code can measure of a goal and a plan, before any of it runs.

use std::path::Path;

use assize_core::council::BoardQuestion;
use assize_core::mission::Tier;
use assize_core::{Locale, Redacted, say};
use assize_council::{Evidence, Fact};
use assize_syntax::shell;

use super::goal;
use super::plan::{Mission, Step};

const PLACEHOLDERS: [&str; 4] = ["TBD", "TODO", "FIXME", "TBA"];
const MIN_PLAN_WORDS: usize = 8;

/// The question of whether the mission may run unattended, with its evidence.
pub(super) fn evidence(mission: &Mission, dir: &Path, locale: Locale) -> Evidence {
    let said = |key| Redacted::new(&say!(locale, key));
    let constraints = vec![said("constraint-parking"), said("constraint-replay")];
    let matter = BoardQuestion {
        question: said("question-mission"),
        framing: said("framing-mission"),
        signals: Vec::new(),
        constraints,
    };
    let mut evidence = Evidence::new(matter, locale);
    for signal in texts(mission, locale) {
        evidence.signal(&Redacted::prose(&signal));
    }
    for check in mission.checks() {
        evidence.signal(&say!(locale, "signal-check", name = check.name.as_str(), run = check.script.trim()));
    }
    let unless = |holds: bool| (!holds).then(String::new);
    evidence.fact(Fact::GoalIsCheckable, unless(goal::is_checkable(&mission.goal.text)));
    evidence.fact(Fact::PlanIsWritten, unless(is_written_out(mission)));
    evidence.fact(Fact::PlanVerifies, unless(verifies(mission)));

    let in_plan = mission.written.iter().flat_map(|written| &written.commands);
    let commands: Vec<&str> =
        in_plan.chain(mission.steps.iter().map(|step| &step.script)).map(String::as_str).collect();
    evidence.signal(&say!(locale, "signal-measured", count = commands.len()));
    if !commands.is_empty() {
        let missing = missing_inputs(mission, dir);
        evidence.fact(Fact::InputsExist, (!missing.is_empty()).then(|| missing.join(", ")));
        evidence.fact(Fact::Pinned, commands.iter().copied().find_map(shell::unpinned));
        evidence.fact(Fact::Repeatable, commands.iter().copied().find_map(shell::unrepeatable));
    }
    let parked = mission.steps.iter().find_map(|step| Some(format!("{} ({})", step.name, step.irreversible.as_ref()?)));
    let irreversible = parked.or_else(|| mission.irreversible_in_plan.clone());
    if irreversible.is_some() || !commands.is_empty() {
        evidence.fact(Fact::Reversible, irreversible);
    }
    evidence
}

fn is_written_out(Mission { plan, written, steps, work, .. }: &Mission) -> bool {
    let words = |text| str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_placeholder = |line| {
        let mut words = words(line).filter(|word| word.parse::<u32>().is_err());
        [words.next(), words.next_back()].into_iter().flatten().any(|word| PLACEHOLDERS.contains(&word))
    };
    match written {
        None => *work > 0 && !steps.iter().any(|step| PLACEHOLDERS.contains(&step.script.trim())),
        Some(_) => words(&plan.text).count() >= MIN_PLAN_WORDS && !plan.text.lines().any(is_placeholder),
    }
}

fn verifies(mission: &Mission) -> bool {
    let work = &mission.steps[..mission.work];
    // A check that runs before the work proves nothing about it.
    let first_change = work.iter().position(|step| step.tier != Some(Tier::Reads)).unwrap_or(0);
    let is_named_check = |step: &Step| step.tier == Some(Tier::Reads) && goal::speaks_of_checking(&step.name);
    let is_check =
        |step: &Step| shell::verifies(&step.script) || (is_named_check(step) && shell::can_fail(&step.script));
    work[first_change..].iter().any(is_check)
        || mission.checks().iter().any(|check| shell::can_fail(&check.script))
        || mission.written.as_ref().is_some_and(|written| written.verifies)
}

/// Checks are left out: what they read is the mission's to make.
fn missing_inputs(mission: &Mission, dir: &Path) -> Vec<String> {
    let steps: Vec<&str> = mission.steps[..mission.work].iter().map(|step| step.script.as_str()).collect();
    let mut needed = shell::needed_files(&steps);
    if let Some(written) = &mission.written {
        let commands: Vec<&str> = written.commands.iter().map(String::as_str).collect();
        let asked_for = goal::named_files(&mission.goal.text);
        let may_be_made = |path: &String| written.talks_about(path) || asked_for.contains(path.as_str());
        needed.extend(shell::needed_files(&commands).into_iter().filter(|path| !may_be_made(path)));
    }
    needed.retain(|path| !dir.join(path).exists());
    needed
}

/// The first signals: the goal, the plan and each step of the work, word for word.
pub(super) fn texts(mission: &Mission, locale: Locale) -> Vec<String> {
    let mut texts = vec![say!(locale, "signal-goal", text = mission.goal.text.trim())];
    texts.extend(mission.written.as_ref().map(|_| say!(locale, "signal-plan", text = mission.plan.text.trim())));
    texts.extend((1..).zip(&mission.steps[..mission.work]).map(|(number, step)| {
        let tier = step.tier.map_or("-", Tier::as_str);
        let text = say!(
            locale,
            "signal-step",
            number = number,
            name = step.name.as_str(),
            tier = tier,
            run = step.script.trim()
        );
        let description = step.description.iter().map(|text| say!(locale, "signal-description", text = text.trim()));
        [text].into_iter().chain(description).collect::<Vec<_>>().join("\n")
    }));
    texts
}
