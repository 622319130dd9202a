//! Stage 1: reads the change and everything that says how to judge it. No later stage can refuse a review.

mod change;
mod earlier;
mod gate_files;
mod gate_rules;
mod loosening;
mod settings;

use std::sync::Arc;

use assize_change::Rebuilt;
use assize_config::{Commit, Overrides, Replacement, Setup};
use assize_core::say;
use assize_host::{Host, Refusal};
pub use change::{ChangeSource, LoadedChange};
use gate_files::GateChange;
pub use gate_files::describe_gate_rules;
pub use gate_rules::GateRules;
pub use settings::Settings;

use crate::notes::Notes;
use crate::options::Options;
use crate::scan::Scanners;

/// The result of this stage. The pipeline hands each later stage the parts that it needs.
pub struct Loaded {
    pub change: LoadedChange,
    pub settings: Settings,
    pub gate: GateRules,
    /// Ready to run. They are shared with the model's tools, which run on threads of their own.
    pub scanners: Arc<Scanners>,
    /// The operator's options, with the secrets of this change hidden in their texts.
    pub options: Options,
    pub notes: Notes,
}

/// Loads the change that `options` names from the repository at the host's folder.
pub(crate) fn load(host: &Host, options: &Options) -> Result<Loaded, Refusal> {
    let source = ChangeSource::open(host, options)?;
    let work_tree = source.repository.work_tree();
    let overrides = Overrides::read(host, options.config.as_deref(), options.policy.as_deref(), work_tree)?;
    let loaded = load_from(source, host, options, &overrides, None)?;
    if options.checks_since
        && let Some(memory) = options.earlier_memory()
    {
        earlier::ensure_same_change(memory, &loaded.change)?;
    }
    Ok(loaded)
}

/// Loads the change in `source`. The change, the configuration file and the policy in `options` are not used.
///
/// A mission passes the `setup` that it began under, so that its steps cannot change how they are judged.
pub fn load_from(
    source: ChangeSource,
    host: &Host,
    options: &Options,
    overrides: &Overrides,
    setup: Option<Arc<Setup>>,
) -> Result<Loaded, Refusal> {
    // The configuration comes from the base commit, so that a change cannot loosen its own review.
    let base = Commit::new(&source.repository, source.change.trusted);
    let replacements =
        source.rebuilt.as_ref().map_or_else(|| Replacement::by(&source.change.files), Rebuilt::replacements);
    let gate_change = GateChange { base: &base, replacements: &replacements, overrides };
    let setup = match setup {
        Some(setup) => setup,
        None => Arc::new(gate_change.setup(&options.profiles)?),
    };
    let config = setup.config();
    if !options.waivers.is_empty() && !config.gate.waivers {
        return Err(Refusal::Usage("the configuration forbids waivers (gate.waivers: false)".to_owned()));
    }
    let gate_findings = gate_change.findings(config.review.language)?;

    let (change, recorded_scans) = LoadedChange::read(source, &setup, options, host.today)?;
    let commits = if change.is_whole_files { None } else { Some(&change.git) };
    // This reads the change's commits for secrets. Their values have to be known before any text is redacted.
    let scanners = Scanners::prepare(host, &setup, &change.workspace, commits, gate_findings, recorded_scans);
    let options = options.redacted_again()?;

    let settings = Settings::read(host, Arc::clone(&setup), &options, &base, &change.workspace)?;
    let gate = GateRules::new(setup, host.today, &options);
    let notes = first_notes(&settings, &options);
    Ok(Loaded { change, settings, gate, scanners: Arc::new(scanners), options, notes })
}

/// What the operator should know about how the review is set up.
fn first_notes(settings: &Settings, options: &Options) -> Notes {
    let locale = settings.locale();
    let notes = Notes::new(&settings.host.progress);
    for note in settings.setup.loaded.notes.iter().chain(&options.notes) {
        notes.add(note.clone());
    }
    if !settings.config().gate.waivers && !options.offered_waivers.is_empty() {
        notes.add(say!(locale, "waivers-forbidden"));
    }
    if settings.host.sandbox.wrapper.is_some() && settings.setup.runs_code() {
        notes.add(say!(locale, "sandbox-is-wrapper"));
    }
    if options.no_model && !options.checks_whole_files() {
        let is_overruled = settings::policy_requires_model(&settings.setup);
        notes.add(say!(locale, if is_overruled { "no-model-overruled" } else { "no-model" }));
    }
    notes
}
