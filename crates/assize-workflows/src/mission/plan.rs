//! Parses a mission into steps. The goal and the plan are read only once, so that what runs is what the board judged.

use std::path::Path;
use std::time::Duration;

use assize_change::PathRules;
use assize_change::known_secrets::{self, Text};
use assize_config::{Config, project_root};
use assize_core::mission::{StepRecord, StepStatus, Tier};
use assize_core::yaml::{self, FileError};
use assize_core::{Redacted, sha256_hex};
use assize_host::files::Document;
use assize_host::{Host, Refusal};
use assize_syntax::shell;
use serde::Deserialize;

use super::irreversible::irreversible;
use super::written::WrittenPlan;

/// The name of the step that runs the command given after `--`.
const COMMAND_STEP: &str = "command";
const MAX_STEPS: usize = 500;
const MAX_TIMEOUT: Duration = Duration::from_secs(30 * 24 * 3600);
const STEP_LIST_EXTENSIONS: [&str; 3] = ["yml", "yaml", "json"];
const PROSE_EXTENSIONS: [&str; 7] = ["", "md", "markdown", "mdx", "txt", "rst", "adoc"];

/// A plan in YAML or JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepList {
    steps: Vec<Listed>,
    #[serde(rename = "name")]
    _name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
}

/// One step of a [`StepList`], as the user wrote it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    name: String,
    run: String,
    tier: Option<Tier>,
    description: Option<String>,
    #[serde(alias = "timeout_seconds")]
    timeout: Option<Timeout>,
}

/// A step's timeout, written as a number of seconds or as a duration such as `10m`.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Timeout(Duration);

impl TryFrom<serde_json::Value> for Timeout {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
        match parse_duration(&text) {
            Some(timeout) if !timeout.is_zero() && timeout <= MAX_TIMEOUT => Ok(Self(timeout)),
            _ => Err("a timeout is seconds or a time such as `10m`, above 0 and at most 30 days"),
        }
    }
}

fn parse_duration(text: &str) -> Option<Duration> {
    let seconds = match text.parse::<f64>() {
        Ok(seconds) => seconds,
        Err(_) => text.parse::<jiff::SignedDuration>().ok()?.as_secs_f64(),
    };
    Duration::try_from_secs_f64(seconds).ok()
}

/// One thing that a mission runs: a step of the plan, the command, or a check.
pub(super) struct Step {
    pub(super) name: String,
    /// The step as shell text.
    pub(super) script: String,
    pub(super) tier: Option<Tier>,
    pub(super) description: Option<String>,
    pub(super) timeout: Option<Duration>,
    /// The program and its arguments.
    pub(super) argv: Vec<String>,
    /// Why the step is irreversible, if it is: its declared tier, or a command in it or in the plan that it follows.
    pub(super) irreversible: Option<String>,
}

impl Step {
    fn from_script(host: &Host, name: String, script: String, declared_tier: Option<Tier>) -> Self {
        let irreversible_command = irreversible(host, &script);
        let inferred_tier = match &irreversible_command {
            Some(_) => Tier::Irreversible,
            None if shell::reaches_others(&script) => Tier::Shared,
            None if shell::only_reads(&script) => Tier::Reads,
            None => Tier::Local,
        };
        // Declaring a lower tier does not make an irreversible command reversible.
        let irreversible = match declared_tier {
            Some(Tier::Irreversible) => Some(Tier::Irreversible.to_string()),
            _ => irreversible_command,
        };
        Self {
            name,
            tier: Some(declared_tier.unwrap_or(inferred_tier)),
            description: None,
            timeout: None,
            // With -e, a step of several lines stops at the first line that fails.
            argv: ["sh", "-e", "-c", &script].map(str::to_owned).into(),
            irreversible,
            script,
        }
    }

    /// Builds the step for the command after `--`, which runs without a shell.
    ///
    /// The command is typically an agent that follows the plan, so it is irreversible if the plan is.
    fn from_command(host: &Host, command: &[String], irreversible_in_plan: Option<String>) -> Self {
        let step = Self::from_script(host, COMMAND_STEP.to_owned(), shell::quote(command), None);
        Self { tier: None, argv: command.to_vec(), irreversible: step.irreversible.or(irreversible_in_plan), ..step }
    }

    /// Builds the step's entry in the record, before it has run.
    pub(super) fn pending_record(&self) -> StepRecord {
        StepRecord {
            name: self.name.clone(),
            run: Redacted::prose(&self.script),
            tier: self.tier,
            status: StepStatus::Pending,
            approved: false,
            note: None,
            exit_code: None,
            duration_ms: 0,
        }
    }
}

/// A goal, a plan, and the steps that carry them out.
pub(super) struct Mission {
    pub(super) goal: Document,
    pub(super) plan: Document,
    /// The command given after `--`. It may be empty.
    pub(super) command: Vec<String>,
    /// The analysis of a plan that is prose or a script. It is `None` if the plan is a list of steps.
    pub(super) written: Option<WrittenPlan>,
    /// The first irreversible command of a written plan.
    pub(super) irreversible_in_plan: Option<String>,
    /// The work, which is the plan's steps and then the command, followed by the checks of its result.
    pub(super) steps: Vec<Step>,
    /// The index of the first step that a retry repeats: the command or, if there is none, the plan's first step.
    pub(super) first_retried_step: usize,
    /// The index in `steps` at which the checks start.
    first_check: usize,
}

impl Mission {
    pub(super) fn new(host: &Host, goal: Document, plan: Document, command: Vec<String>) -> Result<Self, Refusal> {
        let has_command = !command.is_empty();
        let written = parse_written_plan(&plan);
        if written.is_some() && !has_command && looks_like_step_list(&plan) {
            let path = &plan.judged.path;
            return Err(Refusal::Usage(format!(
                "{path} lists steps, which run only from a file named .yml, .yaml or .json"
            )));
        }
        let irreversible_in_plan = written.as_ref().and_then(|written| written.irreversible(host));
        let mut steps = if written.is_none() { parse_step_list(host, &plan, has_command)? } else { Vec::new() };
        let mut first_retried_step = 0;
        if has_command {
            first_retried_step = steps.len();
            steps.push(Step::from_command(host, &command, irreversible_in_plan.clone()));
        }
        let first_check = steps.len();
        Ok(Self { goal, plan, command, written, irreversible_in_plan, steps, first_retried_step, first_check })
    }

    /// Returns the steps that are not checks.
    pub(super) fn work(&self) -> &[Step] {
        &self.steps[..self.first_check]
    }

    pub(super) fn checks(&self) -> &[Step] {
        &self.steps[self.first_check..]
    }

    pub(super) fn command_sha256(&self) -> String {
        sha256_hex(self.command.join("\0"))
    }

    /// Adds a step that checks the result, unless a check with the same script exists.
    pub(super) fn add_check(&mut self, host: &Host, script: &str) -> Result<(), Refusal> {
        if script.trim().is_empty() {
            return Err(Refusal::Usage("--check needs a command".to_owned()));
        }
        if self.checks().len() == MAX_STEPS {
            return Err(Refusal::Usage(format!("a mission has at most {MAX_STEPS} checks")));
        }
        if self.checks().iter().any(|check| check.script == script) {
            return Ok(());
        }
        let mut names = (self.checks().len() + 1..).map(|number| format!("check-{number}"));
        let unused_name = names.find(|name| self.steps.iter().all(|step| step.name != *name)).unwrap_or_default();
        self.steps.push(Step::from_script(host, unused_name, script.to_owned(), None));
        Ok(())
    }

    /// Tells the redactor about the secrets in the goal, the plan and the steps, because a step may print them.
    pub(super) fn register_secrets(&self, host: &Host, config: &Config) -> Result<(), Refusal> {
        let mut texts = Vec::new();
        for document in [&self.goal, &self.plan] {
            texts.push(Text { path: &document.judged.path, text: &document.text, is_shown: false });
        }
        for step in &self.steps {
            texts.push(Text { path: "step.sh", text: &step.script, is_shown: false });
        }
        known_secrets::learn_on_disk(host, &project_root(&host.dir)?, &PathRules::new(config), &texts)?;
        Ok(())
    }
}

/// Parses a plan as prose or as a script, by its file's extension. It returns `None` for a list of steps.
fn parse_written_plan(plan: &Document) -> Option<WrittenPlan> {
    let extension = Path::new(&plan.judged.path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if STEP_LIST_EXTENSIONS.contains(&extension.as_str()) {
        None
    } else if PROSE_EXTENSIONS.contains(&extension.as_str()) && !plan.text.starts_with("#!") {
        Some(WrittenPlan::from_markdown(&plan.text))
    } else {
        Some(WrittenPlan::from_script(&plan.text))
    }
}

fn looks_like_step_list(plan: &Document) -> bool {
    yaml::parse::<StepList>("", plan.text.as_bytes()).is_ok_and(|list| !list.steps.is_empty())
}

fn parse_step_list(host: &Host, plan: &Document, has_command: bool) -> Result<Vec<Step>, Refusal> {
    let file = plan.judged.path.as_str();
    let content = plan.text.as_bytes();
    let mut steps = Vec::new();
    for listed in yaml::parse::<StepList>(file, content)?.steps {
        if let Err(message) = check_step(&listed, &steps, has_command) {
            let near = if listed.name.trim().is_empty() { "name" } else { &listed.name };
            return Err(FileError::near(file, content, near, message).into());
        }
        let Listed { name, run, tier, description, timeout } = listed;
        let timeout = timeout.map(|Timeout(timeout)| timeout);
        steps.push(Step { description, timeout, ..Step::from_script(host, name, run, tier) });
    }
    Ok(steps)
}

/// Checks that a step may follow the `earlier` steps of its list.
fn check_step(Listed { name, run, .. }: &Listed, earlier: &[Step], has_command: bool) -> Result<(), String> {
    if name.trim().is_empty() || run.trim().is_empty() {
        return Err("a step needs a name and something to run".to_owned());
    }
    let clashes_with_command = has_command && name == COMMAND_STEP;
    if clashes_with_command || earlier.iter().any(|step| step.name == *name) {
        return Err(format!("two steps are named `{name}`, so --approve could not tell them apart"));
    }
    if earlier.len() == MAX_STEPS {
        return Err(format!("a plan has at most {MAX_STEPS} steps"));
    }
    Ok(())
}
