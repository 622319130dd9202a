//! Provides a scripted server on loopback, and helpers that build requests and call models.

use std::sync::{Arc, LazyLock, Mutex};

use assize_core::Redacted;
use assize_model::{
    Availability, Call, Completion, Message, Model, ModelError, Reply, Request, Settings, SettingsError, ToolSpec,
};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub const KEY: &str = "not-a-real-key";

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub header: (&'static str, String),
    pub body: String,
}

pub fn answer(status: u16, body: impl ToString) -> Answer {
    Answer { status, header: ("retry-after", "0".into()), body: body.to_string() }
}

/// Returns an answer that streams the array `pieces` as server-sent events.
pub fn events(pieces: &Value) -> Answer {
    let event = |piece: &Value| format!("event: any\r\n: a comment\r\ndata: {piece}\r\n\r\n");
    let body = pieces.as_array().unwrap().iter().map(event).collect();
    Answer { status: 200, header: ("content-type", "text/event-stream; charset=utf-8".into()), body }
}

pub fn completion(text: &str) -> Value {
    json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]})
}

/// A request that the mock server received.
#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: String,
    pub body: Value,
}

pub struct Mock {
    server: Arc<Server>,
    seen: Arc<Mutex<Vec<Seen>>>,
    pub url: String,
}

impl Mock {
    /// Starts a server that gives these answers in order, and then repeats the last one.
    pub fn new(answers: &[Answer]) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let mock =
            Self { url: format!("http://{}", server.server_addr()), server: server.clone(), seen: Arc::default() };
        let seen = mock.seen.clone();
        let answers = answers.to_vec();
        std::thread::spawn(move || {
            for (serial, mut request) in server.incoming_requests().enumerate() {
                let body = serde_json::from_reader(request.as_reader()).unwrap();
                let headers = request.headers().iter().map(|header| format!("{header}\n").to_lowercase()).collect();
                seen.lock().unwrap().push(Seen { path: request.url().into(), headers, body });
                let Answer { status, header, body } = answers[serial.min(answers.len() - 1)].clone();
                let header = Header::from_bytes(header.0, header.1).unwrap();
                let _ = request.respond(Response::from_string(body).with_status_code(status).with_header(header));
            }
        });
        mock
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn model(&self, provider: &str) -> Arc<dyn Model> {
        model_at(&self.url, &[("ASSIZE_PROVIDER", provider)])
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub fn settings(variables: &[(&str, &str)]) -> Result<Settings, SettingsError> {
    Settings::from_variables(|name| {
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
    })
}

pub fn ready(settings: Settings) -> Arc<dyn Model> {
    let Availability::Ready(model) = settings.connect().unwrap() else { panic!("no model from {settings:?}") };
    model
}

pub fn model_at(url: &str, more: &[(&str, &str)]) -> Arc<dyn Model> {
    let usual =
        [("ASSIZE_BASE_URL", url), ("ASSIZE_MODEL", "m"), ("ASSIZE_API_KEY", KEY), ("ASSIZE_RETRY_SECONDS", "0.6")];
    ready(settings(&[more, &usual].concat()).unwrap())
}

pub fn user(text: &str) -> Message {
    Message::User(Redacted::new(text))
}

pub fn request(messages: &[Message]) -> Request<'_> {
    static SYSTEM: LazyLock<Redacted> = LazyLock::new(|| Redacted::new("Be exact."));
    static TOOLS: LazyLock<[ToolSpec; 1]> = LazyLock::new(|| {
        let parameters = json!({"$schema": "draft", "type": "object"});
        [ToolSpec { name: "read".into(), description: "Reads.".into(), parameters }]
    });
    Request { system: &SYSTEM, messages, tools: &*TOOLS, may_call_tools: true, changed_lines: 10, deadline: None }
}

/// Sends "Hi" through a ledger without prices, and returns the whole completion.
pub fn greet(model: &dyn Model) -> Completion {
    Settings::default().ledger(None).unwrap().call(model, request(&[user("Hi")]), &|_| {})
}

/// Lets a test call a model directly and look only at the outcome.
pub trait Ask {
    fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError>;
}

impl Ask for dyn Model {
    fn ask(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.call(Call { request, max_output_tokens: self.max_output_tokens(), on_event: &|_| {} }).outcome
    }
}
