//! The `pack` section.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use assize_core::pack::{Budget, BudgetSource};
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_TOKENS: u64 = 32_000;

/// Evidence packs.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Packs {
    #[serde(deserialize_with = "super::defaults::or_default")]
    pub budget: Budgets,
}

/// A pack's size in tokens: the first of these that applies.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Budgets {
    /// The tokens of a pack, by the name of its model.
    #[serde(deserialize_with = "super::defaults::or_default")]
    pub per_model: BTreeMap<String, NonZeroU64>,
    /// The tokens of a pack, by the role of its reader.
    #[serde(deserialize_with = "super::defaults::or_default")]
    pub per_role: BTreeMap<String, NonZeroU64>,
    /// The tokens of any other pack; 32000 if not given.
    pub default: Option<NonZeroU64>,
}

impl Budgets {
    pub fn of(&self, model: Option<&str>, role: Option<&str>) -> Budget {
        let named = |budgets: &BTreeMap<String, NonZeroU64>, name: Option<&str>, source| {
            let (_, tokens) =
                budgets.iter().find(|(key, _)| name.is_some_and(|name| key.eq_ignore_ascii_case(name)))?;
            Some(Budget { tokens: tokens.get(), source })
        };
        named(&self.per_model, model, BudgetSource::PerModel)
            .or_else(|| named(&self.per_role, role, BudgetSource::PerRole))
            .unwrap_or(Budget {
                tokens: self.default.map_or(DEFAULT_TOKENS, NonZeroU64::get),
                source: BudgetSource::Default,
            })
    }
}
