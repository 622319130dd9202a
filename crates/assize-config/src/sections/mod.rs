//! The sections of the configuration file, one module for each.
//!
//! The names and the doc comments of the types that derive `JsonSchema` are part of the published schema and of the
//! manual, so users read them.

mod defaults;
mod deliberation;
mod gate;
mod pack;
mod repositories;
mod review;
mod rules;
mod scanners;
mod waivers;

pub(crate) use defaults::or_default;
pub use defaults::positive;
pub use deliberation::Limits;
pub use gate::Gate;
pub use pack::{Budgets, Packs};
pub use repositories::Repositories;
pub(crate) use repositories::comparable_name;
pub use review::{Review, Tests, Verification};
pub use rules::{Level, RuleSetting};
pub use scanners::{Engine, Exclusion, QualityGates, Scanner, ScannerOptions};
pub use waivers::Waivers;
