//! The parts of a SARIF 2.1.0 log that Assize reads.
//!
//! The names of these types appear in the error message about a log that cannot be parsed.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads `null` as the default value. Programs written in Go and Python print `null` for an empty list or object.
fn or_empty<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(input: D) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Converts an index or an offset. SARIF writes -1 for one that is not known.
pub(super) fn non_negative(index: Option<i64>) -> Option<usize> {
    index?.try_into().ok()
}

#[derive(Deserialize)]
pub(super) struct Log {
    pub runs: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Run {
    #[serde(deserialize_with = "or_empty")]
    pub tool: Tool,
    /// Absent or null when the program did not get as far as scanning.
    pub results: Option<Vec<Report>>,
    #[serde(deserialize_with = "or_empty")]
    pub invocations: Vec<Invocation>,
    #[serde(deserialize_with = "or_empty")]
    pub artifacts: Vec<Artifact>,
    #[serde(deserialize_with = "or_empty")]
    pub original_uri_base_ids: HashMap<String, ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tool {
    #[serde(deserialize_with = "or_empty")]
    pub driver: Component,
    #[serde(deserialize_with = "or_empty")]
    pub extensions: Vec<Component>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Component {
    pub name: Option<String>,
    pub guid: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub rules: Vec<Rule>,
    #[serde(deserialize_with = "or_empty")]
    pub notifications: Vec<Rule>,
    #[serde(deserialize_with = "or_empty")]
    pub global_message_strings: HashMap<String, Message>,
}

/// SARIF's `reportingDescriptor`: a rule, or a kind of notification.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Rule {
    #[serde(deserialize_with = "or_empty")]
    pub id: String,
    #[serde(deserialize_with = "or_empty")]
    pub default_configuration: Configuration,
    #[serde(deserialize_with = "or_empty")]
    pub message_strings: HashMap<String, Message>,
    #[serde(deserialize_with = "or_empty")]
    pub short_description: Message,
    #[serde(deserialize_with = "or_empty")]
    pub help: Message,
    pub help_uri: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub relationships: Vec<Relationship>,
    pub properties: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Configuration {
    pub level: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Relationship {
    #[serde(deserialize_with = "or_empty")]
    pub target: Reference,
}

/// A reference to a rule, a taxon or a component.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Reference {
    pub id: Option<String>,
    pub index: Option<i64>,
    pub name: Option<String>,
    pub guid: Option<String>,
    pub tool_component: Option<Box<Reference>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Invocation {
    pub execution_successful: Option<bool>,
    pub exit_code_description: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub rule_configuration_overrides: Vec<Override>,
    #[serde(deserialize_with = "or_empty")]
    pub tool_execution_notifications: Vec<Notification>,
    #[serde(deserialize_with = "or_empty")]
    pub tool_configuration_notifications: Vec<Notification>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Override {
    #[serde(deserialize_with = "or_empty")]
    pub descriptor: Reference,
    #[serde(deserialize_with = "or_empty")]
    pub configuration: Configuration,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Notification {
    #[serde(deserialize_with = "or_empty")]
    pub descriptor: Reference,
    pub level: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub message: Message,
    #[serde(deserialize_with = "or_empty")]
    pub locations: Vec<Location>,
}

/// SARIF's `result`: one thing that the program found.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Report {
    pub rule_id: Option<String>,
    pub rule_index: Option<i64>,
    #[serde(deserialize_with = "or_empty")]
    pub rule: Reference,
    pub kind: Option<String>,
    pub level: Option<String>,
    pub baseline_state: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub message: Message,
    #[serde(deserialize_with = "or_empty")]
    pub locations: Vec<Location>,
    #[serde(deserialize_with = "or_empty")]
    pub provenance: Provenance,
    #[serde(deserialize_with = "or_empty")]
    pub taxa: Vec<Reference>,
    #[serde(deserialize_with = "or_empty")]
    pub suppressions: Vec<Suppression>,
    pub properties: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Suppression {
    pub kind: Option<String>,
    pub status: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Provenance {
    pub invocation_index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    pub text: Option<String>,
    pub id: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub arguments: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Location {
    #[serde(deserialize_with = "or_empty")]
    pub physical_location: PhysicalLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PhysicalLocation {
    #[serde(deserialize_with = "or_empty")]
    pub artifact_location: ArtifactLocation,
    #[serde(deserialize_with = "or_empty")]
    pub region: Region,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Artifact {
    #[serde(deserialize_with = "or_empty")]
    pub location: ArtifactLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ArtifactLocation {
    pub uri: Option<String>,
    pub uri_base_id: Option<String>,
    pub index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Region {
    pub start_line: Option<i64>,
    pub start_column: Option<i64>,
    pub end_line: Option<i64>,
    pub end_column: Option<i64>,
    pub char_offset: Option<i64>,
    pub char_length: Option<i64>,
    pub byte_offset: Option<i64>,
    pub byte_length: Option<i64>,
}
