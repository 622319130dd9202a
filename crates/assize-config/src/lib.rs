//! Loads and validates everything that a team configures: the configuration file, a central policy, rules, skills,
//! profiles and outside scanners.
//!
//! | modules | job |
//! |---|---|
//! | `config`, `sections` | the keys of `.assize/config.yml`, as [`Config`] |
//! | `commit`, `source`, `file`, `keys` | read files from a trusted commit or from a folder, and parse them |
//! | `policy` | reads a central [`Policy`], and merges the repository's settings with it |
//! | `load` | finds the configuration that is in force, as [`LoadedConfig`] |
//! | `guidance`, `skill`, `profile`, `instructions` | read the text that steers the model, as [`Guidance`] |
//! | `outside_scanner`, `rule_ids` | validate the configured scanners and rule ids |
//! | `setup` | puts all of the above together, as [`Setup`] |
//! | `salvage` | recovers the valid parts of a broken setup, to review the change that fixes it |

mod commit;
mod config;
mod file;
mod guidance;
mod instructions;
mod keys;
mod load;
mod outside_scanner;
mod policy;
mod profile;
mod rule_ids;
mod salvage;
mod sections;
mod setup;
mod skill;
mod source;

pub use commit::{Commit, Replacement, Replacements};
pub use config::{Config, schema};
pub use file::{ConfigFile, Layer};
pub use guidance::Guidance;
pub use instructions::{Instructions, instructions_in};
pub use load::{LoadedConfig, Overrides, language, project_root};
pub use outside_scanner::{BUILT_IN, OutsideScanner, Program};
pub use policy::Policy;
pub use profile::Profile;
pub use salvage::{salvage, tighten};
pub use sections::{
    Budgets, Engine, Exclusion, Gate, Level, Limits, Packs, QualityGates, Repositories, Review, RuleSetting, Scanner,
    ScannerOptions, Tests, Verification, Waivers, positive,
};
pub use setup::Setup;
pub use skill::{Section, Skill};

assize_core::catalog!();
