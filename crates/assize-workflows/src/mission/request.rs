//! What the user asked `assize run` to do, with the gaps filled in from the run that is resumed.

use std::path::{Path, PathBuf};

use assize_config::{Config, LoadedConfig};
use assize_core::mission::{Run, StartSettings};
use assize_core::{Redacted, named, say};
use assize_council::{ConfigCommit, Project};
use assize_git::ObjectId;
use assize_host::files::Document;
use assize_host::{Host, Refusal};

use super::plan::Mission;
use super::{goal, resume};

/// The user's options for one mission.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With `resume`, the goal, the plan and the command default to those in the record.
    pub goal: Option<PathBuf>,
    pub plan: Option<PathBuf>,
    pub command: Vec<String>,
    /// The record of an earlier run to continue.
    pub resume: Option<PathBuf>,
    /// The names of the irreversible steps that may run.
    pub approve: Vec<String>,
    /// Whether the result is reviewed, and then judged by a board.
    pub validate: bool,
    /// Shell commands that have to succeed once the work is done.
    pub checks: Vec<String>,
    /// How many times the work may run in all. 0 counts as 1.
    pub attempts: u32,
    pub council: assize_council::Options,
}

/// The user's options, merged with the record of the resumed run.
pub(super) struct Request<'a> {
    pub(super) options: &'a Options,
    /// The run that is resumed, if there is one.
    pub(super) earlier: Option<Run>,
    pub(super) validate: bool,
    council: assize_council::Options,
    checks: Vec<String>,
}

impl<'a> Request<'a> {
    pub(super) fn new(host: &Host, options: &'a Options) -> Result<Self, Refusal> {
        let earlier = options.resume.as_deref().map(|path| resume::read(host, path)).transpose()?;
        let council = resume::merge_options(&options.council, earlier.as_ref());
        let validate = options.validate || earlier.as_ref().is_some_and(|run| run.validate);
        let checks = resume::merge_checks(&options.checks, earlier.as_ref())?;
        Ok(Self { options, earlier, validate, council, checks })
    }

    /// Reads the goal and the plan, and adds the checks: the user's and, with `--validate`, those in the goal.
    pub(super) fn read_mission(&self, host: &Host) -> Result<Mission, Refusal> {
        let earlier = self.earlier.as_ref();
        let goal = read_document(host, self.options.goal.as_deref(), earlier.map(|run| run.goal.path.as_str()))?;
        let plan = read_document(host, self.options.plan.as_deref(), earlier.map(|run| run.plan.path.as_str()))?;
        let command = match earlier {
            Some(run) if self.options.command.is_empty() => run.command.iter().map(Redacted::to_string).collect(),
            _ => self.options.command.clone(),
        };
        let mut checks = self.checks.clone();
        if self.validate {
            checks.extend(goal::acceptance_commands(&goal.text));
            for command in goal::commands_expected_to_fail(&goal.text) {
                let locale = assize_config::language(&host.dir);
                host.progress.warn(&say!(locale, "criterion-not-run", command = Redacted::new(&command).as_str()));
            }
        }

        let mut mission = Mission::new(host, goal, plan, command)?;
        for check in &checks {
            mission.add_check(host, check)?;
        }
        let step_names: Vec<&str> = mission.steps.iter().map(|step| step.name.as_str()).collect();
        if let Some(unknown) = self.options.approve.iter().find(|name| !step_names.contains(&name.as_str())) {
            return Err(Refusal::Usage(format!("--approve: {}", named::unknown("step", unknown, &step_names))));
        }
        Ok(mission)
    }

    /// Loads the project. A resumed mission uses the configuration of the commit at which it started, because its steps
    /// may have committed a looser one.
    pub(super) fn enter_project(&self, host: &Host) -> Result<Project, Refusal> {
        let trusted = match self.earlier.as_ref().and_then(|run| run.start.as_ref()) {
            Some(start) => ConfigCommit::Start(start.commit.as_deref().and_then(ObjectId::from_hex)),
            None => ConfigCommit::Head,
        };
        Project::enter(host, &self.council, trusted)
    }

    /// Returns the settings that the record stores, so that a resumed run can reuse them and detect changes.
    pub(super) fn start_settings(&self, loaded: &LoadedConfig) -> Result<StartSettings, Refusal> {
        Ok(StartSettings {
            config: self.council.config.as_ref().map(|path| path.display().to_string()),
            policy: self.council.policy.as_ref().map(|path| path.display().to_string()),
            require_model: self.council.require_model,
            gate_sha256: loaded.sha256()?,
            checks: self.checks.iter().map(|check| Redacted::new(check)).collect(),
            checks_sha256: resume::checks_sha256(&self.checks),
            ..StartSettings::default()
        })
    }

    /// Returns the options for the board. A resumed run is refused if rules gave its GO and a model is now required.
    pub(super) fn board_options(&self, config: &Config) -> Result<assize_council::Options, Refusal> {
        let mut options = self.council.clone();
        let Some(earlier) = &self.earlier else { return Ok(options) };
        if options.require_model || config.review.require_model {
            resume::check_models_decided(earlier)?;
        }
        // If models judged the plan, rules must not take over just because the models are now missing.
        if !earlier.council.offline && !options.offline {
            options.require_model = true;
        }
        Ok(options)
    }

    /// Refuses to validate a resumed run under a gate that a step, or anything else, has changed since it started.
    pub(super) fn check_gate_is_unchanged(&self, current: &StartSettings) -> Result<(), Refusal> {
        let original = self.earlier.as_ref().and_then(|run| run.settings.as_ref());
        if original.is_some_and(|original| original.gate_sha256 != current.gate_sha256) {
            let cause = "the configuration, policy, rules or skills are not those that the mission began under";
            return Err(Refusal::Usage(format!("{cause}: put them back, or run without --resume")));
        }
        Ok(())
    }

    /// Whether anything checks the mission's result: `--validate` or a `--check`.
    pub(super) fn checks_result(&self) -> bool {
        self.validate || !self.checks.is_empty()
    }

    pub(super) fn needs_validator(&self) -> bool {
        self.checks_result() && !self.is_already_validated()
    }

    /// Whether the result has yet to be reviewed.
    pub(super) fn needs_gate(&self) -> bool {
        self.validate && !self.is_already_validated()
    }

    pub(super) fn max_attempts(&self) -> u32 {
        if self.is_already_validated() { 1 } else { self.options.attempts.max(1) }
    }

    /// Whether the resumed run has a validation verdict. That verdict is final.
    fn is_already_validated(&self) -> bool {
        self.earlier.as_ref().is_some_and(|run| run.validation.is_some())
    }
}

/// Reads the goal or the plan from the path that the user gave, or else from the path in the resumed run.
fn read_document(host: &Host, given: Option<&Path>, recorded: Option<&str>) -> Result<Document, Refusal> {
    let Some(path) = given.or(recorded.map(Path::new)) else {
        return Err(Refusal::Usage("a mission needs --goal and --plan".to_owned()));
    };
    Document::read(&host.dir, path)
}
