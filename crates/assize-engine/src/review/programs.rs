//! Turning a configured scanner into something that can run.

use assize_core::gate::Outcome;
use assize_core::{Origin, Problem, Reason, say};
use assize_process::Scratch;
use assize_scan::{Job, RulePack, SarifProgram, Semgrep, UserRules};

use crate::Refusal;
use crate::config::{self, Engine, Layer};
use crate::snapshot::Snapshot;

pub(super) enum Program {
    BuiltIn(UserRules),
    Semgrep(Semgrep),
    Sarif(SarifProgram),
}

impl Program {
    /// Reads the scanner's rules now, so that a missing pack is refused before any model call.
    pub(super) fn new(configured: &config::Scanner, layer: &Layer<'_>) -> Result<Self, Refusal> {
        let (options, name) = (&configured.options, configured.name());
        let refuse = |near: &str, message: &str| Err(layer.document.fault(near, message));
        match configured.engine {
            Engine::Semgrep if !options.command.is_empty() => {
                refuse("command", "`command` is an option of the `sarif` engine")
            }
            Engine::Semgrep if options.rule_packs.is_empty() => {
                refuse(name, "Semgrep needs `options: {rule_packs: [FILE]}`")
            }
            Engine::Semgrep => {
                let packs: Result<Vec<_>, _> = options.rule_packs.iter().map(|pack| read_pack(pack, layer)).collect();
                Ok(Self::Semgrep(Semgrep { rule_packs: packs?.into_iter().flatten().collect() }))
            }
            Engine::Sarif if !options.rule_packs.is_empty() => {
                refuse("rule_packs", "`rule_packs` is an option of Semgrep")
            }
            Engine::Sarif if options.command.is_empty() => {
                refuse(name, "this engine needs `options: {command: [PROGRAM, ...]}`")
            }
            Engine::Sarif => Ok(Self::Sarif(SarifProgram {
                name: name.to_owned(),
                command: options.command.clone(),
                ok_exit_codes: options.ok_exit_codes.clone().unwrap_or_else(|| vec![0]),
            })),
        }
    }

    pub(super) fn origin(&self) -> Origin {
        match self {
            Self::BuiltIn(_) => Origin::Analysis,
            Self::Semgrep(_) => Origin::Sast,
            Self::Sarif(_) => Origin::Scanner,
        }
    }

    pub(super) fn scan(&self, job: &Job<'_>, snapshot: &Snapshot) -> Outcome {
        match self {
            Self::BuiltIn(user_rules) => assize_scan::builtin(job, user_rules),
            Self::Semgrep(semgrep) => semgrep.scan(job),
            Self::Sarif(_) if job.targets.iter().all(|target| target.added.is_empty()) => Outcome::Finished(Vec::new()),
            // Each program gets a copy of its own, because it may write there.
            Self::Sarif(program) => match copy_of(snapshot) {
                Ok(copy) => program.scan(job, copy.path()),
                Err(cause) => {
                    let detail = say!(job.locale, "no-copy", name = program.name.as_str(), cause = cause);
                    Outcome::failed(Problem::new(Reason::ScannerUnavailable, detail))
                }
            },
        }
    }
}

/// Refuses what a review would refuse in the configured scanners, without running any.
pub(crate) fn check_scanners(loaded: &config::Loaded<'_>) -> Result<(), Refusal> {
    let layer = loaded.declaring("quality_gates");
    loaded.config.quality_gates.scanners.iter().try_for_each(|scanner| Program::new(scanner, layer).map(drop))
}

fn copy_of(snapshot: &Snapshot) -> Result<Scratch, String> {
    let copy = Scratch::new().map_err(|error| error.to_string())?;
    snapshot.repository.export(snapshot.tree, None, copy.path()).map_err(|error| error.to_string())?;
    Ok(copy)
}

fn read_pack(pack: &str, layer: &Layer<'_>) -> Result<Vec<RulePack>, Refusal> {
    let place = pack.trim_start_matches("./").trim_end_matches('/');
    if place.starts_with('/') || place.split('/').any(|part| part == "..") {
        return Err(layer.document.fault(pack, format!("the rule pack `{pack}` must be a path inside the repository")));
    }
    let files = match layer.source.read(place)? {
        Some(content) => vec![(place.to_owned(), content)],
        None => layer.source.read_yaml_below(place)?,
    };
    if !files.is_empty() {
        Ok(files.into_iter().map(|(path, content)| RulePack::File { path, content }).collect())
    } else if ["p/", "r/", "s/"].iter().any(|registry| pack.starts_with(registry)) {
        Ok(vec![RulePack::Registry(pack.to_owned())])
    } else {
        let message = format!("there is no rule pack `{pack}` where this configuration was read from; commit it there");
        Err(layer.document.fault(pack, message))
    }
}
