//! Builds the model's toolbox, with the tools that only a review has: optional scanners and the team's rules.

use std::sync::Arc;

use assize_change::Workspace;
use assize_config::{OutsideScanner, Setup};
use assize_conversation::tools::{self, Page, Tool, ToolFailure, Toolbox};
use assize_core::{named, say};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::findings::describe;
use crate::scan::Scanners;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleId {
    rule_id: String,
}

/// Returns the tools that both the reviewer and the verifier get, in the order in which they are offered.
pub(crate) fn all(workspace: &Workspace, setup: &Arc<Setup>, scanners: &Arc<Scanners>) -> Toolbox {
    Toolbox::new(list(workspace, setup, scanners))
}

pub(crate) fn list(workspace: &Workspace, setup: &Arc<Setup>, scanners: &Arc<Scanners>) -> Vec<Tool> {
    let mut all = Vec::new();
    for (index, scanner) in setup.scanners.iter().enumerate() {
        if !scanner.required {
            all.push(scanner_tool(Arc::clone(scanners), index, scanner));
        }
    }
    let has_skills = setup.guidance.sections().next().is_some();
    let skill_tool = if has_skills { Some(skill_tool(Arc::clone(setup))) } else { None };
    all.extend(tools::repository_tools(workspace, skill_tool));
    all
}

/// Makes the tool that runs an optional scanner. `index` is the scanner's position in the set-up.
fn scanner_tool(scanners: Arc<Scanners>, index: usize, scanner: &OutsideScanner) -> Tool {
    let description = format!("Runs {} on the changed files. Its findings count in the gate.", scanner.name);
    let estimate = "several seconds, about 50 tokens a finding";
    Tool::new(&format!("scanner_{}", scanner.name), &description, estimate, move |_: NoArguments, allowance| {
        let run = scanners.run_outside(index, Some(allowance.deadline));
        let locale = allowance.locale;
        let mut page = Page::new(allowance);
        for finding in run.outcome.findings() {
            if !page.push(&describe(finding)) {
                break;
            }
        }
        match run.outcome.problem() {
            None => {
                let summary =
                    say!(locale, "scan-summary", name = run.record.name.as_str(), count = run.record.findings);
                Ok(page.finish(summary, None))
            }
            Some(problem) => {
                let summary = say!(locale, "scan-failed", reason = problem.reason.as_str());
                Err(ToolFailure::Failed(page.finish(summary, None)))
            }
        }
    })
}

/// Makes the tool that returns the full text of one of the team's rules.
fn skill_tool(setup: Arc<Setup>) -> Tool {
    let description = "The whole text of one of the team's rules.";
    Tool::new("skill_section", description, "instant, under 1k tokens", move |asked: RuleId, allowance| {
        let Some((_, section)) = setup.guidance.section(&asked.rule_id) else {
            let ids: Vec<&str> = setup.guidance.sections().map(|(_, section)| section.id.as_str()).collect();
            let nearest = named::nearest(&asked.rule_id, &ids).unwrap_or_default();
            return Err(ToolFailure::Refused(say!(allowance.locale, "unknown-rule", nearest = nearest)));
        };
        let mut page = Page::new(allowance);
        page.push_text(&section.text);
        Ok(page.finish(section.id.clone(), None))
    })
}
