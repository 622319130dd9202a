//! Validates the configured outside scanners, and reads their rule packs so that they are ready to run.

use assize_core::globs::{Glob, any_matches};
use assize_host::Refusal;
use assize_scan::{Check, Format, RulePack, Semgrep};

use crate::file::Layer;
use crate::load::LoadedConfig;
use crate::sections::{Engine, Exclusion, Scanner};

/// The name under which the built-in scanners are reported. No outside scanner may use it.
pub const BUILT_IN: &str = "built-in";
const MAX_NAME_BYTES: usize = 48;
/// The prefixes of the rule packs in Semgrep's registry, as in `p/python`.
const REGISTRY_PREFIXES: [&str; 3] = ["p/", "r/", "s/"];

/// The program that an outside scanner runs.
pub enum Program {
    Semgrep(Semgrep),
    /// One of the team's own programs, which runs in the sandbox.
    Check(Check),
}

/// An outside scanner that is ready to run.
pub struct OutsideScanner {
    /// A name that is unique among the scanners of the policy and the repository.
    pub name: String,
    pub required: bool,
    /// Whether the policy names it, and not the repository's or the operator's configuration.
    pub is_of_policy: bool,
    pub settings: Scanner,
    pub program: Program,
}

impl OutsideScanner {
    /// Returns the policy's scanners, which are always required, followed by the repository's.
    ///
    /// Rule packs are read now, so that a missing pack is reported before any model call.
    pub(crate) fn read_all(loaded: &LoadedConfig) -> Result<Vec<Self>, Refusal> {
        let mut scanners = match &loaded.policy {
            Some(policy) => Self::read_layer(&policy.layer, &[])?,
            None => Vec::new(),
        };
        for scanner in &mut scanners {
            scanner.required = true;
            scanner.is_of_policy = true;
        }
        scanners.extend(Self::read_layer(&loaded.own, &scanners)?);
        Ok(scanners)
    }

    /// Returns the scanners of one layer. A name that one of `policy_scanners` already has gets the suffix `-repo`.
    fn read_layer(layer: &Layer, policy_scanners: &[Self]) -> Result<Vec<Self>, Refusal> {
        let mut scanners = Vec::new();
        for settings in &layer.config.quality_gates.scanners {
            let given = settings.name();
            if !is_valid_name(given) {
                return Err(layer.file.error_near(given, "a scanner's name is 1 to 48 letters, digits, `_` or `-`"));
            }
            let name = if has_scanner(policy_scanners, given) { format!("{given}-repo") } else { given.to_owned() };
            if name == BUILT_IN || has_scanner(policy_scanners, &name) || has_scanner(&scanners, &name) {
                let message = format!("two scanners are named `{name}`; give each a `name`");
                return Err(layer.file.error_near(given, message));
            }
            let program = match settings.engine {
                Engine::Semgrep => Program::Semgrep(semgrep(settings, layer)?),
                Engine::Sarif => Program::Check(check(&name, Format::Sarif, settings, layer)?),
                Engine::Command => Program::Check(check(&name, Format::Any, settings, layer)?),
            };
            scanners.push(Self {
                name,
                required: settings.required,
                is_of_policy: false,
                settings: settings.clone(),
                program,
            });
        }
        Ok(scanners)
    }

    /// Whether the scanner's `files` option selects `path`. An empty option selects every path.
    pub fn selects(&self, path: &str) -> bool {
        let files = &self.settings.options.files;
        files.is_empty() || any_matches(files, path)
    }

    /// Returns the first entry of the scanner's `exclude` list that matches `path`.
    pub fn exclusion(&self, path: &str) -> Option<&Exclusion> {
        self.settings.exclude.iter().find(|exclusion| exclusion.path.matches(path))
    }

    /// Returns the scanner's rule packs. Only Semgrep has any.
    pub fn packs(&self) -> &[RulePack] {
        match &self.program {
            Program::Semgrep(semgrep) => &semgrep.rule_packs,
            Program::Check(_) => &[],
        }
    }

    /// Whether the scanner is Semgrep with local rules, which runs no code and needs no network.
    pub fn is_self_contained(&self) -> bool {
        matches!(self.program, Program::Semgrep(_)) && self.fetching_packs().next().is_none()
    }

    /// Whether the two run the same command with the same access to the network, and fetch the same rules.
    pub fn starts_the_same(&self, other: &Self) -> bool {
        self.settings.options.command == other.settings.options.command
            && self.settings.options.network == other.settings.options.network
            && self.fetching_packs().eq(other.fetching_packs())
    }

    fn fetching_packs(&self) -> impl Iterator<Item = &RulePack> {
        self.packs().iter().filter(|pack| pack.may_fetch())
    }

    /// Returns every pattern that the scanner or one of its rules uses to select files.
    pub fn path_patterns(&self) -> Vec<Glob> {
        let mut patterns = self.settings.options.files.clone();
        patterns.extend(self.settings.exclude.iter().map(|exclusion| exclusion.path.clone()));
        patterns.extend(self.packs().iter().flat_map(RulePack::path_patterns));
        patterns
    }
}

fn is_valid_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

fn has_scanner(scanners: &[OutsideScanner], name: &str) -> bool {
    scanners.iter().any(|scanner| scanner.name == name)
}

fn semgrep(settings: &Scanner, layer: &Layer) -> Result<Semgrep, Refusal> {
    let options = &settings.options;
    if !options.command.is_empty() {
        return Err(layer.file.error_near("command", "`command` is an option of the engines `command` and `sarif`"));
    }
    if options.rule_packs.is_empty() {
        return Err(layer.file.error_near(settings.name(), "Semgrep needs `options: {rule_packs: [FILE]}`"));
    }
    let mut rule_packs = Vec::new();
    for pack in &options.rule_packs {
        rule_packs.extend(read_pack(pack, layer)?);
    }
    Ok(Semgrep { rule_packs })
}

fn check(name: &str, format: Format, settings: &Scanner, layer: &Layer) -> Result<Check, Refusal> {
    let options = &settings.options;
    if !options.rule_packs.is_empty() {
        return Err(layer.file.error_near("rule_packs", "`rule_packs` is an option of Semgrep"));
    }
    if options.command.is_empty() {
        return Err(layer.file.error_near(settings.name(), "this engine needs `options: {command: [PROGRAM, ...]}`"));
    }
    Ok(Check {
        name: name.to_owned(),
        command: options.command.clone(),
        ok_exit_codes: options.ok_exit_codes.clone().filter(|codes| !codes.is_empty()).unwrap_or_else(|| vec![0]),
        format,
    })
}

/// Reads one entry of `rule_packs`, which names a file, a folder of files or a pack in Semgrep's registry.
fn read_pack(pack: &str, layer: &Layer) -> Result<Vec<RulePack>, Refusal> {
    let path = pack.trim_start_matches("./").trim_end_matches('/');
    if path.starts_with('/') || path.split('/').any(|part| part == "..") {
        let message = format!("the rule pack `{pack}` must be a path inside the repository");
        return Err(layer.file.error_near(pack, message));
    }
    let files = match layer.source.read(path)? {
        Some(content) => vec![(path.to_owned(), content)],
        None => layer.source.read_yaml_below(path)?.into_iter().filter(|(path, _)| !is_rule_test(path)).collect(),
    };
    if !files.is_empty() {
        Ok(files.into_iter().map(|(path, content)| RulePack::File { path, content }).collect())
    } else if REGISTRY_PREFIXES.iter().any(|prefix| pack.starts_with(prefix)) {
        Ok(vec![RulePack::Registry(pack.to_owned())])
    } else {
        let message = format!("there is no rule pack `{pack}` where this configuration was read from; commit it there");
        Err(layer.file.error_near(pack, message))
    }
}

/// Whether Semgrep treats this file, when it is in a folder of rules, as test input for the rules.
fn is_rule_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.ends_with(".test.yaml") || name.ends_with(".test.yml") || name.contains(".fixed.")
}
