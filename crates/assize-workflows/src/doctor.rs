//! `assize doctor`: is everything that a review needs in order?

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

use assize_config::{Commit, Engine, LoadedConfig, Overrides, Scanner, Setup};
use assize_core::text::{decode, one_line};
use assize_core::{Locale, Redacted, say};
use assize_git::{ChangeSpec, Repository};
use assize_host::Host;
use assize_model::{Availability, Call, Message, Model, ModelError, Request, ToolSpec};
use assize_system::Limits;
use serde::Serialize;

/// The first git that can be told to ignore a change's own attributes.
const GOOD_GIT: (u32, u32) = (2, 41);
const PATIENCE_SECONDS: u32 = 120;
/// Someone is waiting to hear what is wrong.
const RETRY_SECONDS: u32 = 3;

assize_core::named_enum! {
    pub enum Health as "health" {
        Good = "ok",
        /// Reviews work, but check less than they could.
        Warning = "warning",
        Failing = "failing",
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub subject: String,
    pub health: Health,
    pub detail: Redacted,
}

type Finding = (Health, String);

/// Checks git, the configuration on disk, each scanner and, with one call, the model.
pub fn doctor(host: &Host, policy: Option<&std::path::Path>) -> Vec<Diagnosis> {
    let locale = assize_config::language(&host.dir);
    let mut found = vec![("git".to_owned(), git(host, locale))];
    let overrides = Overrides::read(host, None, policy, None);
    let setup = overrides.and_then(|overrides| Setup::read(LoadedConfig::outside_git(&host.dir, &overrides)?, &[]));
    let checked =
        setup.as_ref().map_or_else(|error| (Health::Failing, error.to_string()), |setup| configuration(host, setup));
    found.push((say!(locale, "doctor-configuration"), checked));
    for configured in setup.iter().flat_map(|setup| &setup.scanners) {
        found.push((configured.name.clone(), scanner(host, &configured.settings, locale)));
    }
    let is_required = setup.is_ok_and(|setup| setup.config().review.require_model);
    let settings = host.models.clone().retrying_for_at_most(RETRY_SECONDS);
    let mut fallbacks = Vec::new();
    let model = match settings.connect() {
        Ok(Availability::Ready(model)) => {
            fallbacks = model.fallbacks().to_vec();
            probe(host, model.as_ref(), locale)
        }
        Ok(Availability::Withheld(variable)) => (Health::Failing, say!(locale, "model-withheld", variable = variable)),
        Ok(Availability::NotConfigured) if is_required => (Health::Failing, say!(locale, "model-required")),
        Ok(Availability::NotConfigured) => (Health::Warning, say!(locale, "doctor-no-model")),
        Err(error) => (Health::Failing, error.to_string()),
    };
    found.push((say!(locale, "doctor-model"), model));
    if let Some(Ok(Availability::Ready(verifier))) = settings.for_verifier().map(|settings| settings.connect()) {
        found.push((say!(locale, "doctor-verifier"), probe(host, verifier.as_ref(), locale)));
    }
    found.extend(fallbacks.iter().map(|model| (say!(locale, "doctor-fallback"), probe(host, model.as_ref(), locale))));
    found
        .into_iter()
        .map(|(subject, (health, detail))| Diagnosis { subject, health, detail: Redacted::new(&detail) })
        .collect()
}

fn version(host: &Host, program: &str) -> Result<String, String> {
    let mut command = Command::new(program);
    command
        .arg("--version")
        .env_clear()
        .envs(host.environment.iter().cloned())
        .env("SEMGREP_ENABLE_VERSION_CHECK", "0");
    match assize_system::run(command, &[], Limits { deadline: Some(host.within(PATIENCE_SECONDS)), max_output: 4096 }) {
        Ok(output) if output.status.success() => Ok(one_line(&decode(&output.stdout))),
        Ok(output) => Err(format!("{program} --version: {}", output.status)),
        Err(error) => Err(format!("{program} {error}")),
    }
}

fn git(host: &Host, locale: Locale) -> Finding {
    let version = match version(host, "git") {
        Ok(version) => version,
        Err(cause) => return (Health::Failing, cause),
    };
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse::<u32>().ok());
    match Repository::discover(&host.dir, host.deadline) {
        Err(error) => (Health::Failing, error.to_string()),
        Ok(_) if numbers.next().zip(numbers.next()) < Some(GOOD_GIT) => {
            (Health::Warning, say!(locale, "doctor-old-git", version = version))
        }
        Ok(_) => (Health::Good, version),
    }
}

fn configuration(host: &Host, setup: &Setup) -> Finding {
    let locale = setup.config().review.language;
    let rules = setup.rules.describe().len();
    let skills = setup.guidance.skills.len();
    let is_committed = || {
        let mut repository = Repository::discover(&host.dir, host.deadline).ok()?;
        let head = repository.change(&ChangeSpec::Patch { patch: Vec::new(), onto: None }).ok()?.trusted;
        Some(
            LoadedConfig::for_change(&Commit::new(&Arc::new(repository), head), &Overrides::default())
                .ok()?
                .notes
                .is_empty(),
        )
    };
    let file = setup.loaded.record.source.as_str();
    match is_committed() {
        Some(false) => (Health::Warning, say!(locale, "doctor-uncommitted", file = file)),
        _ => (Health::Good, say!(locale, "doctor-valid", file = file, rules = rules, skills = skills)),
    }
}

fn scanner(host: &Host, scanner: &Scanner, locale: Locale) -> Finding {
    let program = scanner.options.command.first().map_or("", String::as_str);
    // Not every program knows --version, so one that prints SARIF is only looked for.
    let on_path = || {
        let path = host
            .environment
            .iter()
            .find(|(name, _)| name == "PATH")
            .map(|(_, value)| value.clone())
            .unwrap_or_default();
        let folders = if program.contains('/') {
            Vec::from_iter(assize_config::project_root(&host.dir))
        } else {
            std::env::split_paths(&path).collect()
        };
        let is_runnable = |file: &std::path::PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
        };
        let found = folders.iter().map(|folder| folder.join(program)).find(is_runnable);
        found.map(|file| file.display().to_string()).ok_or_else(|| say!(locale, "doctor-not-found", program = program))
    };
    let found = match scanner.engine {
        Engine::Semgrep => version(host, "semgrep"),
        Engine::Sarif => on_path(),
    };
    found.map_or_else(|cause| (Health::Failing, cause), |detail| (Health::Good, detail))
}

fn probe(host: &Host, model: &dyn Model, locale: Locale) -> Finding {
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
        deadline: Some(host.within(PATIENCE_SECONDS)),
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
