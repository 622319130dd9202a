//! Builds the evidence for the board: the mission's text, and the facts that code can measure before anything runs.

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

/// Returns the question of whether the mission may run unattended in `dir`, with its evidence.
pub(super) fn evidence(mission: &Mission, dir: &Path, locale: Locale) -> Evidence {
    let mut evidence = Evidence::new(question(locale), locale);
    for signal in mission_signals(mission, locale) {
        evidence.signal(&Redacted::prose(&signal));
    }
    for check in mission.checks() {
        evidence.signal(&say!(locale, "signal-check", name = check.name.as_str(), run = check.script.trim()));
    }
    evidence.fact(Fact::GoalIsCheckable, violated_unless(goal::is_checkable(&mission.goal.text)));
    evidence.fact(Fact::PlanIsWritten, violated_unless(is_written_out(mission)));
    evidence.fact(Fact::PlanVerifies, violated_unless(verifies_its_work(mission)));

    let commands = all_commands(mission);
    evidence.signal(&say!(locale, "signal-measured", count = commands.len()));
    if !commands.is_empty() {
        let missing = missing_inputs(mission, dir);
        evidence.fact(Fact::InputsExist, if missing.is_empty() { None } else { Some(missing.join(", ")) });
        evidence.fact(Fact::Pinned, commands.iter().copied().find_map(shell::unpinned));
        evidence.fact(Fact::Repeatable, commands.iter().copied().find_map(shell::unrepeatable));
    }
    let irreversible = first_irreversible(mission);
    if irreversible.is_some() || !commands.is_empty() {
        evidence.fact(Fact::Reversible, irreversible);
    }
    evidence
}

fn question(locale: Locale) -> BoardQuestion {
    let message = |key| Redacted::new(&say!(locale, key));
    BoardQuestion {
        question: message("question-mission"),
        framing: message("framing-mission"),
        signals: Vec::new(),
        constraints: vec![message("constraint-parking"), message("constraint-replay")],
    }
}

/// Returns the first signals: the goal, the plan and each step of the work, word for word.
pub(super) fn mission_signals(mission: &Mission, locale: Locale) -> Vec<String> {
    let mut signals = vec![say!(locale, "signal-goal", text = mission.goal.text.trim())];
    if mission.written.is_some() {
        signals.push(say!(locale, "signal-plan", text = mission.plan.text.trim()));
    }
    for (number, step) in (1..).zip(mission.work()) {
        let name = step.name.as_str();
        let tier = step.tier.map_or("-", Tier::as_str);
        let mut text = say!(locale, "signal-step", number = number, name = name, tier = tier, run = step.script.trim());
        if let Some(description) = &step.description {
            text.push('\n');
            text.push_str(&say!(locale, "signal-description", text = description.trim()));
        }
        signals.push(text);
    }
    signals
}

/// Returns the violation of a fact whose message needs no detail.
fn violated_unless(holds: bool) -> Option<String> {
    if holds { None } else { Some(String::new()) }
}

/// Returns the commands of a written plan, and then the scripts of all the steps.
fn all_commands(mission: &Mission) -> Vec<&str> {
    let in_written_plan = mission.written.iter().flat_map(|written| &written.commands);
    let in_steps = mission.steps.iter().map(|step| &step.script);
    in_written_plan.chain(in_steps).map(String::as_str).collect()
}

fn first_irreversible(mission: &Mission) -> Option<String> {
    for step in &mission.steps {
        if let Some(why) = &step.irreversible {
            return Some(format!("{} ({why})", step.name));
        }
    }
    mission.irreversible_in_plan.clone()
}

/// Whether the plan has some content, and no placeholder such as "TODO".
fn is_written_out(mission: &Mission) -> bool {
    if mission.written.is_some() {
        let text = &mission.plan.text;
        return words(text).count() >= MIN_PLAN_WORDS && !text.lines().any(is_placeholder_line);
    }
    !mission.work().is_empty() && !mission.steps.iter().any(|step| PLACEHOLDERS.contains(&step.script.trim()))
}

/// Whether a line starts or ends with a placeholder. Numbers are ignored, so `3. TODO` counts.
fn is_placeholder_line(line: &str) -> bool {
    let is_placeholder = |word: &str| PLACEHOLDERS.contains(&word);
    let mut words = words(line).filter(|word| word.parse::<u32>().is_err());
    words.next().is_some_and(is_placeholder) || words.next_back().is_some_and(is_placeholder)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether the mission checks its own work with something that can fail.
fn verifies_its_work(mission: &Mission) -> bool {
    let work = mission.work();
    // A check that runs before the first change proves nothing about the work.
    let first_change = work.iter().position(|step| step.tier != Some(Tier::Reads)).unwrap_or(0);
    work[first_change..].iter().any(is_check)
        || mission.checks().iter().any(|check| shell::can_fail(&check.script))
        || mission.written.as_ref().is_some_and(|written| written.verifies)
}

/// Whether a step runs a known kind of check, or is a read-only step that can fail and is named like a check.
fn is_check(step: &Step) -> bool {
    if shell::verifies(&step.script) {
        return true;
    }
    step.tier == Some(Tier::Reads) && goal::mentions_checking(&step.name) && shell::can_fail(&step.script)
}

/// Returns the files that the work needs and that do not exist. The checks' files are left out: the work creates them.
fn missing_inputs(mission: &Mission, dir: &Path) -> Vec<String> {
    let scripts: Vec<&str> = mission.work().iter().map(|step| step.script.as_str()).collect();
    let mut needed = shell::needed_files(&scripts);
    if let Some(written) = &mission.written {
        let commands: Vec<&str> = written.commands.iter().map(String::as_str).collect();
        let goal_files = goal::named_files(&mission.goal.text);
        let may_be_created = |path: &String| written.mentions_file(path) || goal_files.contains(path.as_str());
        needed.extend(shell::needed_files(&commands).into_iter().filter(|path| !may_be_created(path)));
    }
    needed.retain(|path| !dir.join(path).exists());
    needed
}
