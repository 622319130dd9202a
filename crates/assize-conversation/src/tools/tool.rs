//! The definition of a tool: what the model is told about it, how its arguments are parsed, and what a call returns.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use assize_change::{Denied, Workspace};
use assize_core::text::printable_line;
use assize_core::{Locale, say};
use assize_git::GitError;
use assize_model::ToolSpec;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The size limit of one call's result. The token budget or the model's context window may lower it.
pub(crate) const MAX_PAGE_BYTES: usize = 16 << 10;

/// The limits of one call, and the language of its messages.
#[derive(Clone, Copy)]
pub struct CallLimits {
    pub locale: Locale,
    pub max_bytes: usize,
    pub deadline: Instant,
}

/// What a tool returns. Build it with a [`Page`](super::Page).
pub struct Output {
    /// The text that the model receives.
    pub text: String,
    /// One line for the log and the record.
    pub summary: String,
    /// The files whose lines the text shows.
    pub paths: BTreeSet<String>,
}

/// Why a call did not succeed.
pub enum ToolFailure {
    /// The arguments were invalid, so the tool did not run. The model is told why, and may try again.
    Refused(String),
    /// The tool ran but did not finish its work. The model receives the output.
    Failed(Output),
    /// Git failed. This ends the conversation, because the model could not check what it wanted to check.
    Git(GitError),
}

impl ToolFailure {
    /// Builds the failure for a path that the model may not read, or that git could not read.
    pub(super) fn denied(path: &str, denied: Denied, locale: Locale) -> Self {
        match denied {
            Denied::Rule(message_key) => Self::Refused(say!(locale, message_key, path = printable_line(path))),
            Denied::Git(error) => Self::Git(error),
        }
    }
}

impl From<GitError> for ToolFailure {
    fn from(error: GitError) -> Self {
        Self::Git(error)
    }
}

/// Runs a tool on its arguments, given as JSON text.
type Handler = dyn Fn(&str, &CallLimits) -> Result<Output, ToolFailure> + Send + Sync;

/// A tool that can be offered to a model.
#[derive(Clone)]
pub struct Tool {
    pub(super) spec: ToolSpec,
    /// The time and the tokens that a call is expected to take, as the system prompt states them.
    pub(super) estimate: &'static str,
    /// Whether the tool's output counts towards `max_read_bytes`.
    pub(super) reads_repository: bool,
    /// Whether the tool bounds its own time, so that `per_tool_timeout_seconds` does not apply.
    pub(super) has_own_time_limit: bool,
    pub(super) run: Arc<Handler>,
}

impl Tool {
    /// Defines a tool. The type `A` gives both the schema that the model sees and the parser of its arguments.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &str,
        description: &str,
        estimate: &'static str,
        run: impl Fn(A, &CallLimits) -> Result<Output, ToolFailure> + Send + Sync + 'static,
    ) -> Self {
        let spec =
            ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters: schema_of::<A>() };
        let handler = move |json: &str, limits: &CallLimits| run(parse_arguments(json, limits.locale)?, limits);
        Self { spec, estimate, reads_repository: false, has_own_time_limit: false, run: Arc::new(handler) }
    }

    #[must_use]
    pub fn with_own_time_limit(self) -> Self {
        Self { has_own_time_limit: true, ..self }
    }

    /// Defines a tool that reads `workspace`. Its output counts towards `max_read_bytes`.
    pub(super) fn for_repository<A: DeserializeOwned + JsonSchema + 'static>(
        workspace: &Workspace,
        name: &str,
        description: &str,
        estimate: &'static str,
        run: fn(&Workspace, A, &CallLimits) -> Result<Output, ToolFailure>,
    ) -> Self {
        let workspace = workspace.clone();
        let tool = Self::new(name, description, estimate, move |arguments, limits| run(&workspace, arguments, limits));
        Self { reads_repository: true, ..tool }
    }
}

fn parse_arguments<A: DeserializeOwned>(json: &str, locale: Locale) -> Result<A, ToolFailure> {
    let json = if matches!(json.trim(), "" | "null") { "{}" } else { json };
    serde_json::from_str::<Map<String, Value>>(json)
        .and_then(A::deserialize)
        .map_err(|error| ToolFailure::Refused(say!(locale, "bad-arguments", cause = error.to_string())))
}

/// Returns the JSON schema of `A`, reduced to what every provider accepts: the fields' types, and which are required.
fn schema_of<A: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let full_schema = generator.into_root_schema_for::<A>();
    let mut properties = Map::new();
    if let Some(fields) = full_schema.get("properties").and_then(Value::as_object) {
        for (name, field) in fields {
            // The type of an optional field is a list, such as ["string", "null"].
            let field_type = field["type"].get(0).unwrap_or(&field["type"]);
            properties.insert(name.clone(), json!({"type": field_type}));
        }
    }
    let mut schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    if let Some(required) = full_schema.get("required") {
        schema["required"] = required.clone();
    }
    schema
}
