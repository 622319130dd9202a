//! Turning the configured scanners into programs that can run.

use assize_core::globs::{Glob, any_matches};
use assize_host::Refusal;
use assize_scan::{RulePack, SarifProgram, Semgrep};

use crate::file::Layer;
use crate::load::LoadedConfig;
use crate::scanners::{Engine, Exclusion, Scanner};

/// The name of the scanners that always run.
pub const BUILT_IN: &str = "built-in";
const MAX_NAME_BYTES: usize = 48;

pub enum Program {
    Semgrep(Semgrep),
    Sarif(SarifProgram),
}

/// An outside scanner, with its rules read.
pub struct OutsideScanner {
    pub name: String,
    pub required: bool,
    pub settings: Scanner,
    pub program: Program,
}

impl OutsideScanner {
    /// The policy's scanners, which are always required, and then the repository's.
    ///
    /// Their rules are read now, so that a missing pack is refused before any model call.
    pub(crate) fn read_all(loaded: &LoadedConfig) -> Result<Vec<Self>, Refusal> {
        let mut scanners =
            loaded.policy.as_ref().map(|policy| Self::of(&policy.layer, &[])).transpose()?.unwrap_or_default();
        scanners.iter_mut().for_each(|scanner| scanner.required = true);
        scanners.extend(Self::of(&loaded.own, &scanners)?);
        Ok(scanners)
    }

    fn of(layer: &Layer, of_policy: &[Self]) -> Result<Vec<Self>, Refusal> {
        let mut scanners: Vec<Self> = Vec::new();
        for settings in &layer.config.quality_gates.scanners {
            let given = settings.name();
            let is_plain = given.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            if !is_plain || !(1..=MAX_NAME_BYTES).contains(&given.len()) {
                return Err(layer.file.fault(given, "a scanner's name is 1 to 48 letters, digits, `_` or `-`"));
            }
            let is_policys = |name: &str| of_policy.iter().any(|scanner| scanner.name == name);
            let name = if is_policys(given) { format!("{given}-repo") } else { given.to_owned() };
            if name == BUILT_IN || is_policys(&name) || scanners.iter().any(|earlier| earlier.name == name) {
                return Err(layer.file.fault(given, format!("two scanners are named `{name}`; give each a `name`")));
            }
            let program = program(&name, settings, layer)?;
            scanners.push(Self { name, required: settings.required, settings: settings.clone(), program });
        }
        Ok(scanners)
    }

    /// Whether `path` is among its `files`.
    pub fn wants(&self, path: &str) -> bool {
        let files = &self.settings.options.files;
        files.is_empty() || any_matches(files, path)
    }

    pub fn exclusion(&self, path: &str) -> Option<&Exclusion> {
        self.settings.exclude.iter().find(|exclusion| exclusion.path.matches(path))
    }

    pub fn packs(&self) -> &[RulePack] {
        match &self.program {
            Program::Semgrep(semgrep) => &semgrep.rule_packs,
            Program::Sarif(_) => &[],
        }
    }

    /// Every pattern by which it, or one of its rules, chooses files.
    pub fn path_patterns(&self) -> Vec<Glob> {
        let excluded = self.settings.exclude.iter().map(|exclusion| exclusion.path.clone());
        let of_rules = self.packs().iter().flat_map(RulePack::path_patterns);
        self.settings.options.files.iter().cloned().chain(excluded).chain(of_rules).collect()
    }
}

fn program(name: &str, settings: &Scanner, layer: &Layer) -> Result<Program, Refusal> {
    let options = &settings.options;
    let refuse = |near: &str, message: &str| Err(layer.file.fault(near, message));
    match settings.engine {
        Engine::Semgrep if !options.command.is_empty() => {
            refuse("command", "`command` is an option of the `sarif` engine")
        }
        Engine::Semgrep if options.rule_packs.is_empty() => {
            refuse(settings.name(), "Semgrep needs `options: {rule_packs: [FILE]}`")
        }
        Engine::Semgrep => {
            let packs: Result<Vec<_>, _> = options.rule_packs.iter().map(|pack| read_pack(pack, layer)).collect();
            Ok(Program::Semgrep(Semgrep { rule_packs: packs?.into_iter().flatten().collect() }))
        }
        Engine::Sarif if !options.rule_packs.is_empty() => refuse("rule_packs", "`rule_packs` is an option of Semgrep"),
        Engine::Sarif if options.command.is_empty() => {
            refuse(settings.name(), "this engine needs `options: {command: [PROGRAM, ...]}`")
        }
        Engine::Sarif => Ok(Program::Sarif(SarifProgram {
            name: name.to_owned(),
            command: options.command.clone(),
            ok_exit_codes: options.ok_exit_codes.clone().unwrap_or_else(|| vec![0]),
        })),
    }
}

/// In a folder of rules, Semgrep takes these for the code that the rules are tested on.
fn is_rule_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.ends_with(".test.yaml") || name.ends_with(".test.yml") || name.contains(".fixed.")
}

fn read_pack(pack: &str, layer: &Layer) -> Result<Vec<RulePack>, Refusal> {
    let place = pack.trim_start_matches("./").trim_end_matches('/');
    if place.starts_with('/') || place.split('/').any(|part| part == "..") {
        return Err(layer.file.fault(pack, format!("the rule pack `{pack}` must be a path inside the repository")));
    }
    let files = match layer.source.read(place)? {
        Some(content) => vec![(place.to_owned(), content)],
        None => layer.source.read_yaml_below(place)?.into_iter().filter(|(path, _)| !is_rule_test(path)).collect(),
    };
    if !files.is_empty() {
        Ok(files.into_iter().map(|(path, content)| RulePack::File { path, content }).collect())
    } else if ["p/", "r/", "s/"].iter().any(|registry| pack.starts_with(registry)) {
        Ok(vec![RulePack::Registry(pack.to_owned())])
    } else {
        let message = format!("there is no rule pack `{pack}` where this configuration was read from; commit it there");
        Err(layer.file.fault(pack, message))
    }
}
