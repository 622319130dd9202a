//! Implements a scripted model that replies from the JSON file in `ASSIZE_LLM_FIXTURE`, for tests and demos.

use std::path::Path;
use std::time::Instant;

use assize_core::text::decode;
use assize_system::read_at_most;
use serde::Deserialize;
use serde_json::Value;

use crate::json::{arguments_text, as_text};
use crate::{Call, Completion, Message, Model, ModelError, Reply, Request, SettingsError, Stop, ToolCall, Usage};

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct FixtureFile {
    #[serde(alias = "aurumcode_fixture")]
    assize_fixture: Script,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    /// The tools to call before replying. Without this field, the model is offered no tools.
    tool_calls: Option<Vec<ScriptedCall>>,
    /// The possible replies. The first case that matches is used.
    #[serde(default)]
    cases: Vec<Case>,
    /// The reply if no case matches.
    default: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedCall {
    tool: String,
    #[serde(default)]
    arguments: Value,
    /// The call is made only if the change has more lines than this.
    lines_above: Option<usize>,
    /// Whether to make the call in every round, instead of only in the first.
    #[serde(default)]
    every_round: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    prompt_contains: String,
    response: Value,
}

pub(crate) struct Fixture {
    script: Script,
    /// The file's text, which is part of the model's identity.
    source: String,
    context_tokens: Option<u64>,
    max_output_tokens: u64,
}

impl Fixture {
    pub fn load(path: &Path, context_tokens: Option<u64>, max_output_tokens: u64) -> Result<Self, SettingsError> {
        let invalid = |cause: String| {
            SettingsError(format!("the fixture {} {cause}; mend it or unset ASSIZE_LLM_FIXTURE", path.display()))
        };
        let bytes = read_at_most(path, MAX_FILE_BYTES).map_err(|error| invalid(format!("cannot be read: {error}")))?;
        let source = decode(&bytes).into_owned();
        let file: FixtureFile =
            serde_json::from_str(&source).map_err(|error| invalid(format!("is invalid: {error}")))?;
        let script = file.assize_fixture;
        if script.cases.is_empty() && script.default.is_none() && script.tool_calls.is_none() {
            return Err(invalid("has none of `default`, `cases` and `tool_calls`".into()));
        }
        Ok(Self { script, source, context_tokens, max_output_tokens })
    }

    fn reply(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        if request.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Err(ModelError::Deadline);
        }
        let calls = self.tool_calls(request);
        let text = if calls.is_empty() { self.reply_text(request)? } else { String::new() };
        let mut reply = Reply { text, calls, stop: Stop::Complete, usage: Usage::default(), raw: None };
        reply.estimate_missing_usage(request);
        Ok(reply)
    }

    fn tool_calls(&self, request: &Request<'_>) -> Vec<ToolCall> {
        // A conversation that never had tools, such as a vote, gets a text reply whatever calls the script lists.
        if request.tools.is_empty() {
            return Vec::new();
        }
        let is_first_offer = request.may_call_tools && request.earlier_replies().next().is_none();
        let scripted = self.script.tool_calls.as_deref().unwrap_or_default();
        scripted
            .iter()
            .filter(|call| call.every_round || is_first_offer)
            .filter(|call| call.lines_above.is_none_or(|lines| request.changed_lines > lines))
            .enumerate()
            .map(|(index, call)| ToolCall {
                id: request.call_id(index),
                name: call.tool.clone(),
                arguments: arguments_text(&call.arguments),
            })
            .collect()
    }

    fn reply_text(&self, request: &Request<'_>) -> Result<String, ModelError> {
        let mut texts = vec![request.system.as_str()];
        for message in request.messages {
            match message {
                Message::User(text) => texts.push(text),
                Message::Assistant(reply) => texts.push(&reply.text),
                Message::ToolResults(results) => texts.extend(results.iter().map(|result| result.text.as_str())),
            }
        }
        let conversation = texts.join("\n");
        let case = self.script.cases.iter().find(|case| conversation.contains(&case.prompt_contains));
        let response = case.map(|case| &case.response).or(self.script.default.as_ref());
        response.map(as_text).ok_or_else(|| {
            ModelError::Provider("no case of the fixture matches the conversation; give it a `default`".into())
        })
    }
}

impl Model for Fixture {
    fn name(&self) -> &str {
        "fixture"
    }

    fn identity(&self) -> String {
        format!("fixture {:?} {} {}", self.context_tokens, self.max_output_tokens, self.source)
    }

    fn is_scripted(&self) -> bool {
        true
    }

    fn can_call_tools(&self) -> bool {
        self.script.tool_calls.is_some()
    }

    fn context_tokens(&self) -> Option<u64> {
        self.context_tokens
    }

    fn max_output_tokens(&self) -> u64 {
        self.max_output_tokens
    }

    fn call(&self, call: Call<'_>) -> Completion {
        Completion::of(self.reply(&call.request))
    }
}
