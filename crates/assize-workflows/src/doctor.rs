//! `assize doctor`: checks that everything a review needs is in order.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use assize_config::{Commit, Engine, LoadedConfig, Overrides, Scanner, Setup};
use assize_core::text::{decode, one_line};
use assize_core::{Locale, Redacted, say};
use assize_git::{ChangeSpec, Repository};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Call, Message, Model, ModelError, Request, ToolSpec};
use assize_sandbox::{Confinement, Sandbox};
use assize_system::Limits;
use serde::Serialize;

/// The first version of git that can be told to ignore the `.gitattributes` of the change under review.
const RECOMMENDED_GIT: (u32, u32) = (2, 41);
/// The time limit of each program and each model call.
const TIMEOUT_SECONDS: u32 = 120;
/// Model calls are retried only briefly, because the user is waiting to learn what is wrong.
const RETRY_SECONDS: u32 = 3;

assize_core::named_enum! {
    pub enum Health as "health" {
        Good = "ok",
        /// Reviews work, but check less than they could.
        Warning = "warning",
        Failing = "failing",
    }
}

/// The result of checking one component.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub subject: String,
    pub health: Health,
    pub detail: Redacted,
}

/// A component's health, and a sentence that explains it.
type Status = (Health, String);

/// Checks git, the configuration on disk, each scanner, the sandbox, and each model. Every model is called once.
pub fn doctor(host: &Host, policy: Option<&Path>) -> Vec<Diagnosis> {
    let locale = assize_config::language(&host.dir);
    let mut statuses = vec![("git".to_owned(), check_git(host, locale))];

    let mut is_model_required = false;
    let mut runs_code = false;
    match read_setup(host, policy) {
        Ok(setup) => {
            statuses.push((say!(locale, "doctor-configuration"), check_configuration(host, &setup)));
            for scanner in &setup.scanners {
                statuses.push((scanner.name.clone(), check_scanner(host, &scanner.settings, locale)));
            }
            let test_command = &setup.config().review.tests.command;
            if !test_command.is_empty() {
                statuses.push(("review.tests".to_owned(), check_command(host, test_command, locale)));
            }
            runs_code = setup.runs_code();
            is_model_required = setup.config().review.require_model;
        }
        Err(error) => statuses.push((say!(locale, "doctor-configuration"), (Health::Failing, error.to_string()))),
    }
    statuses.push(("sandbox".to_owned(), check_sandbox(host, runs_code, locale)));
    statuses.extend(check_models(host, is_model_required, locale));

    statuses
        .into_iter()
        .map(|(subject, (health, detail))| Diagnosis { subject, health, detail: Redacted::new(&detail) })
        .collect()
}

fn check_git(host: &Host, locale: Locale) -> Status {
    let version = match program_version(host, "git") {
        Ok(version) => version,
        Err(cause) => return (Health::Failing, cause),
    };
    if let Err(error) = Repository::discover(&host.dir, host.deadline) {
        return (Health::Failing, error.to_string());
    }
    if major_and_minor(&version).is_none_or(|found| found < RECOMMENDED_GIT) {
        return (Health::Warning, say!(locale, "doctor-old-git", version = version));
    }
    (Health::Good, version)
}

/// Parses `git version 2.47.1` as `(2, 47)`.
fn major_and_minor(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
    Some((numbers.next()?, numbers.next()?))
}

/// Returns what `program --version` prints, or why it failed.
fn program_version(host: &Host, program: &str) -> Result<String, String> {
    let mut command = Command::new(program);
    command
        .arg("--version")
        .env_clear()
        .envs(host.environment.iter().cloned())
        .env("SEMGREP_ENABLE_VERSION_CHECK", "0");
    let limits = Limits { deadline: Some(host.deadline_in(TIMEOUT_SECONDS)), max_output: 4096 };
    match assize_system::run(command, &[], limits) {
        Ok(output) if output.status.success() => Ok(one_line(&decode(&output.stdout))),
        Ok(output) => Err(format!("{program} --version: {}", output.status)),
        Err(error) => Err(format!("{program} {error}")),
    }
}

fn read_setup(host: &Host, policy: Option<&Path>) -> Result<Setup, Refusal> {
    let overrides = Overrides::read(host, None, policy, None)?;
    Setup::read(LoadedConfig::outside_git(&host.dir, &overrides)?, &[])
}

fn check_configuration(host: &Host, setup: &Setup) -> Status {
    let locale = setup.config().review.language;
    let file = setup.loaded.record.source.as_str();
    if is_configuration_committed(host) == Some(false) {
        return (Health::Warning, say!(locale, "doctor-uncommitted", file = file));
    }
    let rules = setup.rules.describe().len();
    let skills = setup.guidance.skills.len();
    (Health::Good, say!(locale, "doctor-valid", file = file, rules = rules, skills = skills))
}

/// Whether the configuration on disk is the same as the one at HEAD. Loading adds a note if they differ.
///
/// It returns `None` if git or the committed configuration cannot be read.
fn is_configuration_committed(host: &Host) -> Option<bool> {
    let mut repository = Repository::discover(&host.dir, host.deadline).ok()?;
    let head = repository.change(&ChangeSpec::Patch { patch: Vec::new(), onto: None }).ok()?.trusted;
    let commit = Commit::new(&Arc::new(repository), head);
    let loaded = LoadedConfig::for_change(&commit, &Overrides::default()).ok()?;
    Some(loaded.notes.is_empty())
}

fn check_scanner(host: &Host, scanner: &Scanner, locale: Locale) -> Status {
    if scanner.engine != Engine::Semgrep {
        return check_command(host, &scanner.options.command, locale);
    }
    match program_version(host, "semgrep") {
        Ok(version) => (Health::Good, version),
        Err(cause) => (Health::Failing, cause),
    }
}

/// Not every program supports `--version`, so the program is only looked for, and not run.
fn check_command(host: &Host, command: &[String], locale: Locale) -> Status {
    let program = command.first().map_or("", String::as_str);
    let root = assize_config::project_root(&host.dir).ok();
    match root.and_then(|root| assize_sandbox::find_program(&host.sandbox, &root, program)) {
        Some(file) => (Health::Good, file.display().to_string()),
        None => (Health::Failing, say!(locale, "doctor-not-found", program = program)),
    }
}

/// Starts the sandbox, and says what is in force in it.
fn check_sandbox(host: &Host, is_needed: bool, locale: Locale) -> Status {
    match Sandbox::try_out(&host.sandbox) {
        Ok(Confinement::Kernel { landlock_version, has_namespaces, has_loopback, max_memory_mb, max_processes }) => {
            let key = match (has_namespaces, has_loopback) {
                (true, _) => "doctor-sandbox-with-namespaces",
                (false, true) => "doctor-sandbox-with-loopback",
                (false, false) => "doctor-sandbox",
            };
            let (memory, processes) = (max_memory_mb.to_string(), max_processes.to_string());
            (Health::Good, say!(locale, key, version = landlock_version, memory = memory, processes = processes))
        }
        Ok(Confinement::Wrapper(words)) => (Health::Warning, say!(locale, "doctor-wrapper", words = words)),
        Err(error) => (if is_needed { Health::Failing } else { Health::Warning }, error.to_string()),
    }
}

/// Checks the main model, the verifier and the fallbacks. Returns the label and the status of each.
fn check_models(host: &Host, is_required: bool, locale: Locale) -> Vec<(String, Status)> {
    let settings = host.models.clone().retrying_for_at_most(RETRY_SECONDS);
    let mut fallbacks = Vec::new();
    let main_status = match settings.connect() {
        Ok(Availability::Ready(model)) => {
            fallbacks = model.fallbacks().to_vec();
            ping_model(host, model.as_ref(), locale)
        }
        Ok(Availability::Withheld(variable)) => (Health::Failing, say!(locale, "model-withheld", variable = variable)),
        Ok(Availability::NotConfigured) if is_required => (Health::Failing, say!(locale, "model-required")),
        Ok(Availability::NotConfigured) => (Health::Warning, say!(locale, "doctor-no-model")),
        Err(error) => (Health::Failing, error.to_string()),
    };
    let mut statuses = vec![(say!(locale, "doctor-model"), main_status)];
    if let Some(verifier_settings) = settings.for_verifier()
        && let Ok(Availability::Ready(verifier)) = verifier_settings.connect()
    {
        statuses.push((say!(locale, "doctor-verifier"), ping_model(host, verifier.as_ref(), locale)));
    }
    for fallback in fallbacks {
        statuses.push((say!(locale, "doctor-fallback"), ping_model(host, fallback.as_ref(), locale)));
    }
    statuses
}

/// Asks a model to call a test tool, which shows both that it answers and that it can call tools.
fn ping_model(host: &Host, model: &dyn Model, locale: Locale) -> Status {
    let name = model.name();
    if model.is_scripted() {
        return (Health::Warning, say!(locale, "doctor-scripted"));
    }
    host.progress.status(&say!(locale, "waiting", speaker = name, round = 1));
    let parameters =
        serde_json::json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]});
    let request = Request {
        system: &Redacted::new(include_str!("../prompts/doctor.md")),
        messages: &[Message::User(Redacted::new("Call the tool ping now, with the word \"ready\"."))],
        tools: &[ToolSpec { name: "ping".to_owned(), description: "Reports back.".to_owned(), parameters }],
        may_call_tools: true,
        changed_lines: 0,
        deadline: Some(host.deadline_in(TIMEOUT_SECONDS)),
    };
    let call = Call { request, max_output_tokens: model.max_output_tokens(), on_event: &|_| {} };
    match model.call(call).outcome {
        Ok(reply) if reply.calls.iter().any(|call| call.name == "ping") => {
            (Health::Good, say!(locale, "doctor-calls-tools", model = name))
        }
        Ok(_) | Err(ModelError::ToolsUnsupported) => (Health::Warning, say!(locale, "doctor-no-tools", model = name)),
        Err(error) => (Health::Failing, error.to_string()),
    }
}
