//! One tool: its declaration, the check of its arguments, and what a call may use and give back.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use assize_change::Denied;
use assize_core::text::printable_line;
use assize_core::{Locale, say};
use assize_git::GitError;
use assize_model::ToolSpec;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The most that one call returns, unless the budget or the model's window allows less.
pub(crate) const PAGE_BYTES: usize = 16 << 10;

/// What one call may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub locale: Locale,
    pub bytes: usize,
    pub deadline: Instant,
}

/// What a call that ran gives back.
pub struct Output {
    /// For the model.
    pub text: String,
    /// For the log and the record.
    pub summary: String,
    /// The files that the text shows lines of.
    pub paths: BTreeSet<String>,
}

pub enum ToolFailure {
    /// The call was bad, and the tool did not run.
    Refused(String),
    /// The tool ran and did not finish.
    Failed(Output),
    Git(GitError),
}

impl From<GitError> for ToolFailure {
    fn from(error: GitError) -> Self {
        Self::Git(error)
    }
}

impl Allowance {
    pub(super) fn deny(&self, path: &str, denied: Denied) -> ToolFailure {
        match denied {
            Denied::Rule(key) => ToolFailure::Refused(say!(self.locale, key, path = printable_line(path))),
            Denied::Git(error) => ToolFailure::Git(error),
        }
    }
}

type Run = dyn Fn(&str, &Allowance) -> Result<Output, ToolFailure> + Send + Sync;

/// A tool, with what the manifest says of it.
#[derive(Clone)]
pub struct Tool {
    pub(super) spec: ToolSpec,
    /// Its estimated cost and size.
    pub(super) estimate: &'static str,
    /// Whether what it returns counts towards `max_read_bytes`.
    pub(super) reads_repository: bool,
    pub(super) run: Arc<Run>,
}

impl Tool {
    /// The schema that the model sees and the check of its arguments both come from the type `A`.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &str,
        description: &str,
        estimate: &'static str,
        run: impl Fn(A, &Allowance) -> Result<Output, ToolFailure> + Send + Sync + 'static,
    ) -> Self {
        let spec =
            ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters: schema_of::<A>() };
        let checked = move |arguments: &str, allowance: &Allowance| {
            let arguments = if matches!(arguments.trim(), "" | "null") { "{}" } else { arguments };
            let parsed = serde_json::from_str::<Map<String, Value>>(arguments).and_then(A::deserialize);
            let refuse =
                |error| ToolFailure::Refused(say!(allowance.locale, "bad-arguments", cause = format!("{error}")));
            run(parsed.map_err(refuse)?, allowance)
        };
        Self { spec, estimate, reads_repository: false, run: Arc::new(checked) }
    }

    pub(super) fn reading(self) -> Self {
        Self { reads_repository: true, ..self }
    }
}

/// The schema of `A`, cut down to the keywords that every provider accepts.
fn schema_of<A: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let full = generator.into_root_schema_for::<A>();
    let fields = full.get("properties").and_then(Value::as_object).into_iter().flatten();
    let plain = |field: &Value| json!({"type": field["type"].get(0).unwrap_or(&field["type"])});
    let properties: Map<String, Value> = fields.map(|(name, field)| (name.clone(), plain(field))).collect();
    let mut schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    if let Some(required) = full.get("required") {
        schema["required"] = required.clone();
    }
    schema
}
