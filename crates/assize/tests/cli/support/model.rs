//! A scripted model that speaks OpenAI's chat completions on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// One request that the model received.
#[derive(Clone)]
pub struct Request {
    /// The position of the request in order of arrival, counted from 0.
    pub number: usize,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Request {
    /// Returns the text of each message whose role satisfies `wanted`.
    fn contents(&self, wanted: impl Fn(&Value) -> bool) -> Vec<&str> {
        let messages = self.body["messages"].as_array().unwrap().iter().filter(|message| wanted(&message["role"]));
        messages.filter_map(|message| message["content"].as_str()).collect()
    }

    /// The text of the whole conversation.
    pub fn text(&self) -> String {
        self.contents(|_| true).join("\n")
    }

    /// Whether the request comes from the verifier, which confirms or refutes one finding.
    pub fn is_verification(&self) -> bool {
        self.text().contains("confirmed|refuted|uncertain")
    }

    pub fn tool_results(&self) -> Vec<&str> {
        self.contents(|role| role == "tool")
    }

    /// The names of the tools that may be called in this round.
    pub fn tools(&self) -> Vec<&str> {
        if self.body["tool_choice"] == "none" {
            return Vec::new();
        }
        let tools = self.body["tools"].as_array();
        tools.into_iter().flatten().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }
}

/// One scripted reply. Unless token counts are set, they are estimated from the sizes of the request and the reply.
#[derive(Clone)]
pub struct Reply {
    status: u16,
    message: Value,
    /// `None` imitates a stream that ends before the reply is complete.
    finish_reason: Option<&'static str>,
    input_tokens: Option<usize>,
    output_tokens: Option<usize>,
}

impl Reply {
    pub fn text(text: impl ToString) -> Self {
        let message = json!({"role": "assistant", "content": text.to_string()});
        Self { status: 200, message, finish_reason: Some("stop"), input_tokens: None, output_tokens: None }
    }

    pub fn approve() -> Self {
        Self::text(json!({"verdict": "approve", "issues": []}))
    }

    pub fn issues(issues: &[Value]) -> Self {
        let verdict = if issues.is_empty() { "approve" } else { "comment" };
        Self::text(json!({"verdict": verdict, "issues": issues}))
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::calls(&[(tool, arguments)])
    }

    /// Several tool calls in one round. Arguments given as a string are sent verbatim, so a test can send invalid JSON.
    pub fn calls(calls: &[(&str, Value)]) -> Self {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
            let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
            json!({"id": format!("call_{index}"), "type": "function", "function": {"name": name, "arguments": arguments}})
        };
        let mut reply = Self::text("").with_finish_reason("tool_calls");
        reply.message["tool_calls"] = calls.iter().enumerate().map(call).collect();
        reply
    }

    /// An HTTP error. It is sent with `Retry-After: 0`, so the client may retry at once.
    pub fn error(status: u16, message: &str) -> Self {
        Self { status, message: json!({"message": message}), ..Self::text("") }
    }

    /// Sets the text that accompanies the tool calls.
    pub fn with_text(mut self, text: &str) -> Self {
        self.message["content"] = text.into();
        self
    }

    pub fn with_finish_reason(self, finish_reason: &'static str) -> Self {
        Self { finish_reason: Some(finish_reason), ..self }
    }

    /// Leaves out the finish reason, like a stream that ends too early.
    pub fn unfinished(self) -> Self {
        Self { finish_reason: None, ..self }
    }

    pub fn input_tokens(self, tokens: usize) -> Self {
        Self { input_tokens: Some(tokens), ..self }
    }

    pub fn output_tokens(self, tokens: usize) -> Self {
        Self { output_tokens: Some(tokens), ..self }
    }

    /// Returns the content type and the body of the response. The body is an event stream if the request asks for one.
    fn body(&self, request: &Request, request_bytes: usize) -> (&'static str, String) {
        if self.status != 200 {
            return ("application/json", json!({"error": self.message}).to_string());
        }
        let usage = json!({
            "prompt_tokens": self.input_tokens.unwrap_or(request_bytes / 4),
            "completion_tokens": self.output_tokens.unwrap_or(self.message.to_string().len() / 4),
        });
        let reply = |part: &str| json!({"choices": [{part: self.message, "finish_reason": self.finish_reason}], "usage": usage});
        match request.body["stream"].as_bool() {
            Some(true) => ("text/event-stream", format!("data: {}\n\n", reply("delta"))),
            _ => ("application/json", reply("message").to_string()),
        }
    }
}

/// A model server that answers from a script and records the requests. It answers each request on its own thread.
pub struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Model {
    /// Starts a model that calls `script` to answer each request.
    pub fn answering(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests, script) = (model.server.clone(), model.requests.clone(), Arc::new(script));
        std::thread::spawn(move || {
            for incoming in server.incoming_requests() {
                let (requests, script) = (requests.clone(), script.clone());
                std::thread::spawn(move || serve(incoming, &requests, &*script));
            }
        });
        model
    }

    /// Starts a model that sends `replies` in order, and then repeats the last reply.
    pub fn replying(replies: impl Into<Vec<Reply>>) -> Self {
        let replies = replies.into();
        Self::answering(move |request| replies[request.number.min(replies.len() - 1)].clone())
    }

    pub fn approving() -> Self {
        Self::replying([Reply::approve()])
    }

    /// Starts a model that reports `issues`. When asked to verify a finding, the model refutes it by citing `quote`,
    /// or confirms it if `quote` is `None`.
    pub fn finding(issues: &[Value], quote: Option<&str>) -> Self {
        let verdict = if quote.is_some() { "refuted" } else { "confirmed" };
        let verification = Reply::text(json!({"verdict": verdict, "reason": "I read the code.", "quote": quote}));
        let review = Reply::issues(issues);
        Self::answering(move |request| if request.is_verification() { verification.clone() } else { review.clone() })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The text of all requests so far, joined by newlines.
    pub fn received_text(&self) -> String {
        self.requests().iter().map(Request::text).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(mut incoming: tiny_http::Request, requests: &Mutex<Vec<Request>>, script: &dyn Fn(&Request) -> Reply) {
    let Ok(text) = std::io::read_to_string(incoming.as_reader()) else { return };
    let authorization = incoming.headers().iter().find(|header| header.field.equiv("authorization"));
    let authorization = authorization.map(|header| header.value.to_string());
    let body = serde_json::from_str(&text).unwrap();
    let request = {
        let mut requests = requests.lock().unwrap();
        let request = Request { number: requests.len(), authorization, body };
        requests.push(request.clone());
        request
    };
    let reply = script(&request);
    let (content_type, body) = reply.body(&request, text.len());
    let mut response = Response::from_string(body).with_status_code(reply.status);
    for header in [&format!("Content-Type: {content_type}"), "Retry-After: 0"] {
        response.add_header(header.parse::<Header>().unwrap());
    }
    // Tests of timeouts make the client hang up first, so a failure to respond is expected.
    let _ = incoming.respond(response);
}
