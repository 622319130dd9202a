//! The configuration, and all that it refers to: what it says, where it is read from, and how a policy bounds it.

mod defaults;
mod file;
mod floor;
mod gate;
mod guidance;
mod keys;
mod load;
mod pack;
mod policy;
mod programs;
mod repositories;
mod rights;
mod rule_ids;
mod salvage;
mod scanners;
mod setup;
mod severities;
mod skill;
mod source;
mod types;

pub use defaults::positive;
pub use file::ConfigFile;
pub use gate::Gate;
pub use guidance::{Instructions, Profile, instructions_in};
pub use load::{LoadedConfig, Overrides, language, project_root};
pub use pack::{Budgets, Packs};
pub use policy::Policy;
pub use programs::{BUILT_IN, OutsideScanner, Program};
pub use rights::Waivers;
pub use salvage::{salvage, tighten};
pub use scanners::{Engine, Exclusion, QualityGates, Scanner, ScannerOptions};
pub use setup::Setup;
pub use severities::{Level, RuleSetting};
pub use skill::{Section, Skill};
pub use source::{Commit, Replacement, Replacements};
pub use types::{Config, Limits, Review, Verification, schema};

assize_core::catalog!();
