//! The `pack` section, which sets the token budget of a context pack.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use assize_core::pack::{Budget, BudgetSource};
use schemars::JsonSchema;
use serde::Deserialize;

use super::defaults::or_default;

const DEFAULT_TOKENS: u64 = 32_000;

/// Evidence packs.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Packs {
    #[serde(deserialize_with = "or_default")]
    pub budget: Budgets,
}

/// A pack's size in tokens: the first of these that applies.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Budgets {
    /// The tokens of a pack, by the name of its model.
    #[serde(deserialize_with = "or_default")]
    pub per_model: BTreeMap<String, NonZeroU64>,
    /// The tokens of a pack, by the role of its reader.
    #[serde(deserialize_with = "or_default")]
    pub per_role: BTreeMap<String, NonZeroU64>,
    /// The tokens of any other pack; 32000 if not given.
    pub default: Option<NonZeroU64>,
}

impl Budgets {
    /// Returns the budget for the model if there is one, else the budget for the role, else the default.
    pub fn of(&self, model: Option<&str>, role: Option<&str>) -> Budget {
        if let Some(tokens) = look_up(&self.per_model, model) {
            Budget { tokens, source: BudgetSource::PerModel }
        } else if let Some(tokens) = look_up(&self.per_role, role) {
            Budget { tokens, source: BudgetSource::PerRole }
        } else {
            Budget { tokens: self.default.map_or(DEFAULT_TOKENS, NonZeroU64::get), source: BudgetSource::Default }
        }
    }
}

/// Returns the tokens that `budgets` lists for `name`, ignoring letter case.
fn look_up(budgets: &BTreeMap<String, NonZeroU64>, name: Option<&str>) -> Option<u64> {
    let name = name?;
    let (_, tokens) = budgets.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(tokens.get())
}
