//! The configuration, and all that it refers to: what it says, where it is read from, and how a policy bounds it.

mod defaults;
mod file;
mod floor;
mod gate;
mod guidance;
mod load;
mod pack;
mod policy;
mod programs;
mod salvage;
mod scanners;
mod setup;
mod severities;
mod skill;
mod source;
mod types;

pub use crate::files::read_file;
pub(crate) use defaults::positive;
pub(crate) use file::ConfigFile;
pub use gate::Gate;
pub(crate) use guidance::{Instructions, Named, instructions_in};
pub(crate) use load::{Loaded, Overrides};
pub use load::{language, project_root};
pub use pack::{Budgets, Packs};
pub(crate) use programs::{BUILT_IN, OutsideScanner, Program};
pub(crate) use salvage::{salvage, tighten};
pub use scanners::{Engine, Exclusion, QualityGates, Scanner, ScannerOptions};
pub(crate) use setup::Setup;
pub use severities::{Level, RuleSetting};
pub(crate) use skill::{Section, Skill};
pub(crate) use source::{Commit, Replacement, Replacements};
pub use types::{Config, Limits, Review, Verification, schema};
