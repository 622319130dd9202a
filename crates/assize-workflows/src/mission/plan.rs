//! A goal and a plan, read once: what is judged is what runs.

use std::path::Path;
use std::time::Duration;

use assize_core::Redacted;
use assize_core::mission::{StepRecord, StepStatus, Tier};
use assize_core::yaml::{self, FileError};
use assize_host::files::Document;
use assize_host::{Host, Refusal};
use assize_syntax::shell;
use serde::Deserialize;

use super::parking::irreversible;
use super::written::Written;

/// The name of the step that stands for the command after `--`.
const COMMAND: &str = "command";
const MAX_STEPS: usize = 500;
const MAX_TIMEOUT: Duration = Duration::from_secs(30 * 24 * 3600);
const PROSE_ENDINGS: [&str; 7] = ["", "md", "markdown", "mdx", "txt", "rst", "adoc"];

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
    tier: Option<Tier>,
    description: Option<String>,
    #[serde(alias = "timeout_seconds")]
    timeout: Option<Timeout>,
}

/// Seconds, or a text such as `10m`.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Timeout(Duration);

impl TryFrom<serde_json::Value> for Timeout {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
        let seconds = text.parse().or_else(|_| text.parse().map(|span: jiff::SignedDuration| span.as_secs_f64()));
        let timeout = seconds.ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let timeout = timeout.filter(|timeout| !timeout.is_zero() && *timeout <= MAX_TIMEOUT);
        timeout.map(Self).ok_or("a timeout is seconds or a time such as `10m`, above 0 and at most 30 days")
    }
}

pub(super) struct Step {
    pub(super) name: String,
    /// What it does, as shell text.
    pub(super) script: String,
    pub(super) tier: Option<Tier>,
    pub(super) description: Option<String>,
    pub(super) timeout: Option<Duration>,
    /// The program and its arguments.
    pub(super) argv: Vec<String>,
    /// What makes it irreversible: its tier, or a command in it or in the plan that it follows.
    pub(super) irreversible: Option<String>,
}

impl Step {
    fn of_script(host: &Host, name: String, script: String, declared: Option<Tier>) -> Self {
        let found = irreversible(host, &script);
        let inferred = match &found {
            Some(_) => Tier::Irreversible,
            None if shell::reaches_others(&script) => Tier::Shared,
            None if shell::only_reads(&script) => Tier::Reads,
            None => Tier::Local,
        };
        Self {
            name,
            tier: Some(declared.unwrap_or(inferred)),
            description: None,
            timeout: None,
            // With -e, a step of several lines fails at the first that does.
            argv: ["sh", "-e", "-c", &script].map(str::to_owned).into(),
            irreversible: declared.filter(|tier| *tier == Tier::Irreversible).map(|tier| tier.to_string()).or(found),
            script,
        }
    }

    pub(super) fn pending(&self) -> StepRecord {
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

pub(super) struct Mission {
    pub(super) goal: Document,
    pub(super) plan: Document,
    /// What the plan says to do, unless it is a list of steps.
    pub(super) written: Option<Written>,
    /// The first irreversible command of a written plan.
    pub(super) irreversible_in_plan: Option<String>,
    /// The plan's steps, the command, and then the checks of their result.
    pub(super) steps: Vec<Step>,
    /// How many of the steps are not checks.
    pub(super) work: usize,
    /// The first step that another attempt repeats: the command or, with none, the plan's first.
    pub(super) repeated_from: usize,
}

impl Mission {
    pub(super) fn new(host: &Host, goal: Document, plan: Document, command: &[String]) -> Result<Self, Refusal> {
        let ending = Path::new(&plan.judged.path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let written = match ending.as_str() {
            "yml" | "yaml" | "json" => None,
            ending if PROSE_ENDINGS.contains(&ending) && !plan.text.starts_with("#!") => {
                Some(Written::read(&plan.text))
            }
            _ => Some(Written::script(&plan.text)),
        };
        let lists_steps = || yaml::parse::<StepList>("", plan.text.as_bytes()).is_ok_and(|list| !list.steps.is_empty());
        if written.is_some() && command.is_empty() && lists_steps() {
            let path = &plan.judged.path;
            return Err(Refusal::Usage(format!(
                "{path} lists steps, which run only from a file named .yml, .yaml or .json"
            )));
        }
        let irreversible_in_plan = written.as_ref().and_then(|written| written.irreversible(host));
        let mut steps = if written.is_none() { listed_steps(host, &plan, !command.is_empty())? } else { Vec::new() };
        let repeated_from = if command.is_empty() { 0 } else { steps.len() };
        if !command.is_empty() {
            let step = Step::of_script(host, COMMAND.to_owned(), shell::quote(command), None);
            let irreversible = step.irreversible.or_else(|| irreversible_in_plan.clone());
            steps.push(Step { tier: None, argv: command.to_vec(), irreversible, ..step });
        }
        Ok(Self { goal, plan, written, irreversible_in_plan, work: steps.len(), steps, repeated_from })
    }

    /// Adds a step that checks the result, unless there is such a check already.
    pub(super) fn add_check(&mut self, host: &Host, script: &str) -> Result<(), Refusal> {
        if script.trim().is_empty() {
            return Err(Refusal::Usage("--check needs a command".to_owned()));
        } else if self.steps.len() - self.work == MAX_STEPS {
            return Err(Refusal::Usage(format!("a mission has at most {MAX_STEPS} checks")));
        } else if self.checks().iter().all(|check| check.script != script) {
            let mut names = (self.checks().len() + 1..).map(|number| format!("check-{number}"));
            let name = names.find(|name| self.steps.iter().all(|step| step.name != *name)).unwrap_or_default();
            self.steps.push(Step::of_script(host, name, script.to_owned(), None));
        }
        Ok(())
    }

    pub(super) fn checks(&self) -> &[Step] {
        &self.steps[self.work..]
    }
}

fn listed_steps(host: &Host, plan: &Document, has_command: bool) -> Result<Vec<Step>, Refusal> {
    let (file, content) = (plan.judged.path.as_str(), plan.text.as_bytes());
    let mut steps: Vec<Step> = Vec::new();
    for Listed { name, run, tier, description, timeout } in yaml::parse::<StepList>(file, content)?.steps {
        let fault = if name.trim().is_empty() || run.trim().is_empty() {
            "a step needs a name and something to run".to_owned()
        } else if steps.iter().any(|earlier| earlier.name == name) || (name == COMMAND && has_command) {
            format!("two steps are named `{name}`, so --approve could not tell them apart")
        } else if steps.len() == MAX_STEPS {
            format!("a plan has at most {MAX_STEPS} steps")
        } else {
            let timeout = timeout.map(|Timeout(timeout)| timeout);
            steps.push(Step { description, timeout, ..Step::of_script(host, name, run, tier) });
            continue;
        };
        return Err(FileError::near(file, content, if name.trim().is_empty() { "name" } else { &name }, fault).into());
    }
    Ok(steps)
}
