//! A goal and a plan, read once: what is judged is what runs.

use std::path::Path;

use assize_core::Redacted;
use assize_core::mission::{StepRecord, StepStatus, Tier};
use assize_core::yaml::{self, FileError};
use assize_syntax::shell;
use serde::Deserialize;

use crate::Refusal;
use crate::files::Document;

/// The name of the step that stands for the command after `--`.
const COMMAND: &str = "command";
const MAX_STEPS: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepList {
    steps: Vec<Listed>,
    #[serde(rename = "name")]
    _name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    name: String,
    run: String,
    tier: Tier,
}

pub(super) struct Step {
    pub(super) name: String,
    /// What it does, as shell text.
    pub(super) script: String,
    pub(super) tier: Option<Tier>,
    /// The program and its arguments.
    pub(super) argv: Vec<String>,
}

impl Step {
    /// What makes it irreversible: its tier, or a command in it.
    pub(super) fn irreversible(&self) -> Option<String> {
        if self.tier == Some(Tier::Irreversible) {
            Some(Tier::Irreversible.to_string())
        } else {
            shell::irreversible(&self.script)
        }
    }

    pub(super) fn pending(&self) -> StepRecord {
        let name = self.name.clone();
        let run = Redacted::new(&self.script);
        let tier = self.tier;
        StepRecord {
            name,
            run,
            tier,
            status: StepStatus::Pending,
            approved: false,
            note: None,
            exit_code: None,
            duration_ms: 0,
        }
    }
}

pub(super) struct Mission {
    pub(super) goal: Document,
    pub(super) plan: Document,
    /// Whether the plan is a list of steps, and not just text.
    pub(super) is_structured: bool,
    pub(super) steps: Vec<Step>,
}

impl Mission {
    pub(super) fn read(dir: &Path, goal: &Path, plan: &Path, command: &[String]) -> Result<Self, Refusal> {
        let extension = plan.extension().unwrap_or_default().to_ascii_lowercase();
        let is_structured = ["yml", "yaml", "json"].iter().any(|known| extension == *known);
        let goal = Document::read(dir, goal)?;
        let plan = Document::read(dir, plan)?;
        let file = plan.judged.path.as_str();
        let content = plan.text.as_bytes();
        let listed = if is_structured { yaml::parse::<StepList>(file, content)?.steps } else { Vec::new() };
        let mut steps: Vec<Step> = Vec::new();
        for Listed { name, run, tier } in listed {
            let fault = if name.trim().is_empty() || run.trim().is_empty() {
                "a step needs a name and something to run".to_owned()
            } else if steps.iter().any(|earlier| earlier.name == name) || (name == COMMAND && !command.is_empty()) {
                format!("two steps are named `{name}`, so --approve could not tell them apart")
            } else if steps.len() == MAX_STEPS {
                format!("a plan has at most {MAX_STEPS} steps")
            } else {
                // With -e, a step of several lines fails at the first that does.
                let argv = ["sh", "-e", "-c", &run].map(str::to_owned).into();
                steps.push(Step { name, script: run, tier: Some(tier), argv });
                continue;
            };
            return Err(
                FileError::near(file, content, if name.trim().is_empty() { "name" } else { &name }, fault).into()
            );
        }
        if !command.is_empty() {
            steps.push(Step {
                name: COMMAND.to_owned(),
                script: shell::quote(command),
                tier: None,
                argv: command.to_vec(),
            });
        }
        Ok(Self { goal, plan, is_structured, steps })
    }
}
