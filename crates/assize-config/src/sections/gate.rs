//! The `gate` section. Its keys `fail_on` and `inconclusive` each accept two forms, so they have custom deserializers.

use std::collections::BTreeMap;
use std::fmt;

use assize_core::gate::{Handling, Rules};
use assize_core::{Reason, Severity};
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// What the gate demands.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// The lowest severity that blocks: `error` (`critical`, `high`), `warning` (`medium`) or `info` (`low`). A list means its lowest.
    #[serde(deserialize_with = "lowest_severity")]
    #[schemars(schema_with = "either::<Severity, Vec<Severity>>")]
    pub fail_on: Severity,
    /// `block`, the default, or `warn`, which exits 0; or by reason: `{provider_failure: warn}`. A `deliberation_limit` always blocks, and so does an objection that the model dropped.
    #[serde(deserialize_with = "handling_by_reason")]
    #[schemars(schema_with = "either::<Handling, BTreeMap<Reason, Handling>>")]
    pub inconclusive: BTreeMap<Reason, Handling>,
    /// Whether a person may overrule a finding or a reason.
    pub waivers: bool,
}

impl Default for Gate {
    fn default() -> Self {
        let Rules { fail_on, inconclusive, .. } = Rules::default();
        Self { fail_on, inconclusive, waivers: true }
    }
}

/// Returns the schema of a key that accepts either an `A` or a `B`.
fn either<A: JsonSchema, B: JsonSchema>(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [generator.subschema_for::<A>(), generator.subschema_for::<B>()]})
}

/// Deserializes one severity, or a list of severities of which the lowest is taken.
fn lowest_severity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Severity, D::Error> {
    struct Lowest;

    impl<'de> Visitor<'de> for Lowest {
        type Value = Severity;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("error, warning or info, or a list of them")
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<Severity, E> {
            name.parse().map_err(E::custom)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Severity, A::Error> {
            let severities = Vec::<Severity>::deserialize(SeqAccessDeserializer::new(list))?;
            severities.into_iter().min().ok_or_else(|| Error::custom("`fail_on` needs at least one severity"))
        }
    }
    deserializer.deserialize_any(Lowest)
}

/// Deserializes a map from reasons to `block` or `warn`, or a single word that applies to every reason.
fn handling_by_reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Reason, Handling>, D::Error> {
    struct ByReason;

    impl<'de> Visitor<'de> for ByReason {
        type Value = BTreeMap<Reason, Handling>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("block or warn, or a map from reasons to them")
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
            let handling: Handling = name.parse().map_err(E::custom)?;
            Ok(Reason::ALL.iter().map(|reason| (*reason, handling)).collect())
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            BTreeMap::deserialize(MapAccessDeserializer::new(map))
        }
    }
    deserializer.deserialize_any(ByReason)
}
