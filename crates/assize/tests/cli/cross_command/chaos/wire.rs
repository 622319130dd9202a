//! A model on a bare socket, so that it can also fail below HTTP.

use std::io::{
    BufRead, BufReader, Read, Write, {self},
};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use serde_json::{Value, json};

use super::stream::Break;
use crate::support::{ADDED_LINE, CHANGED_FILE, Request, issue};

pub const MEMBERS: [&str; 3] = ["optimist", "pragmatist", "contrarian"];
const OBJECTION: &str = "The first price is dropped";

/// How the model behaves while nothing fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Script {
    Approve,
    /// Calls this tool, then approves.
    Call(&'static str),
    /// Answers in prose, then approves when asked for a repair.
    Ramble,
    /// Objects, then refutes that as the verifier.
    Refute,
    /// Objects if it is shown the defect, and approves if not.
    Object,
    /// Objects in its first reply, and approves if it is asked afresh.
    Waver,
    /// Misses the defect that an earlier review found, but confirms it as the verifier.
    Forget,
}

impl Script {
    /// Whether the change is blocked when nothing fails.
    pub fn objects(self) -> bool {
        matches!(self, Self::Object | Self::Waver | Self::Forget)
    }

    fn message(self, request: &Request) -> Value {
        let say = |answer: Value| json!({"role": "assistant", "content": answer.to_string()});
        let (text, opening) = (request.text(), !has_spoken(request));
        match self {
            _ if MEMBERS.iter().any(|name| request.body["model"] == *name) => {
                say(json!({"score": 0.9, "rationale": "Sound.", "cites": ["S1"]}))
            }
            Self::Call(tool) if opening => {
                let arguments = if tool == "read_file" { json!({"path": CHANGED_FILE}) } else { json!({}) };
                let function = json!({"name": tool, "arguments": arguments.to_string()});
                json!({"role": "assistant", "tool_calls": [{"id": "call", "type": "function", "function": function}]})
            }
            Self::Ramble if opening => say("Let me think.".into()),
            Self::Waver if request.number > 0 && !text.contains(OBJECTION) => Self::Approve.message(request),
            Self::Refute | Self::Object | Self::Waver | Self::Forget if text.contains(OBJECTION) => {
                let verdict = if self.objects() { "confirmed" } else { "refuted" };
                say(json!({"verdict": verdict, "reason": "See the signature.", "quote": "def cart_total(prices):"}))
            }
            Self::Refute | Self::Object | Self::Waver if text.contains(ADDED_LINE) => {
                say(json!({"verdict": "comment", "issues": [issue("warning", OBJECTION)]}))
            }
            _ => say(json!({"verdict": "approve", "issues": []})),
        }
    }
}

fn has_spoken(request: &Request) -> bool {
    request.body["messages"].as_array().unwrap().iter().any(|message| message["role"] == "assistant")
}

/// The requests that fail.
#[derive(Clone, Copy, Debug, Default)]
pub enum Target {
    #[default]
    None,
    All,
    /// Tool rounds and repairs.
    FollowUps,
    Verifier,
    /// The batch with this module.
    Batch(usize),
    Member(&'static str),
    /// This many, after which the server has recovered.
    First(usize),
}

impl Target {
    fn covers(self, request: &Request) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::FollowUps => has_spoken(request),
            Self::Verifier => request.text().contains(OBJECTION),
            Self::Batch(module) => request.text().contains(&format!("+value_{module}_0 ")),
            Self::Member(name) => request.body["model"] == name,
            Self::First(count) => request.number < count,
        }
    }
}

/// What happens to a good reply. A number is the percentage of it that is left whole.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Dropped(usize),
    Stalled(usize),
    Slow,
    Huge,
    Status(u16),
    NotHttp,
    GarbledBody(usize),
    CutBody(usize),
    CutAnswer(usize),
    Finish(&'static str),
    Hollow(&'static str),
    WrongAnswer(&'static str),
    CutPrompt,
    Stream(Break, usize),
}

impl Fault {
    /// Whether only the time limit of a request ends it.
    pub fn never_ends(&self) -> bool {
        matches!(self, Self::Stalled(_) | Self::Slow | Self::Stream(Break::Stalled | Break::Pings, _))
    }

    fn strike(self, mut reply: Value, stream: &mut TcpStream) -> io::Result<()> {
        let part = |bytes: &[u8], percent: usize| bytes[..bytes.len() * percent / 100].to_vec();
        let mut body = reply.to_string().into_bytes();
        let choice = &mut reply["choices"][0];
        match self {
            Self::Dropped(percent) => return stream.write_all(&part(&response(200, &body), percent)),
            Self::Stalled(percent) => {
                stream.write_all(&part(&response(200, &body), percent))?;
                return io::copy(stream, &mut io::sink()).map(drop);
            }
            Self::Slow => {
                stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")?;
                loop {
                    stream.write_all(b" ")?;
                    std::thread::sleep(Duration::from_millis(40));
                }
            }
            Self::Huge => {
                stream.write_all(&[b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", &body[..]].concat())?;
                loop {
                    stream.write_all(&[b' '; 1 << 16])?;
                }
            }
            Self::Status(status) => return stream.write_all(&response(status, &body)),
            Self::NotHttp => return stream.write_all(&[b"\x00\xff\x1b[2J\r\n\r\n", &body[..]].concat()),
            Self::GarbledBody(percent) => {
                let at = body.len() * percent / 100;
                body[at] = 0;
                return stream.write_all(&response(200, &body));
            }
            Self::CutBody(percent) => return stream.write_all(&response(200, &part(&body, percent))),
            Self::Hollow(body) => return stream.write_all(&response(200, body.as_bytes())),
            Self::Stream(how, percent) => {
                return how.strike(choice["message"]["content"].as_str().unwrap_or_default(), percent, stream);
            }
            Self::CutAnswer(percent) => {
                let answer = part(choice["message"]["content"].as_str().unwrap().as_bytes(), percent);
                choice["message"]["content"] = String::from_utf8(answer).unwrap().into();
            }
            Self::Finish(reason) => choice["finish_reason"] = reason.into(),
            Self::WrongAnswer(answer) => choice["message"]["content"] = answer.into(),
            Self::CutPrompt => reply["usage"]["prompt_tokens"] = 9.into(),
        }
        stream.write_all(&response(200, reply.to_string().as_bytes()))
    }
}

fn response(status: u16, body: &[u8]) -> Vec<u8> {
    let headers = "Content-Type: application/json\r\nRetry-After: 0\r\nConnection: close";
    [format!("HTTP/1.1 {status} Status\r\n{headers}\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

struct Shared {
    script: Script,
    target: Target,
    faults: Vec<Fault>,
    requests: AtomicUsize,
    strikes: AtomicUsize,
    closed: AtomicBool,
}

pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    /// The `target` meets `faults` in order, and the last one from then on.
    pub fn start(script: Script, target: Target, faults: Vec<Fault>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Shared { script, target, faults, requests: 0.into(), strikes: 0.into(), closed: false.into() };
        let server = Self { address: listener.local_addr().unwrap(), shared: Arc::new(shared) };
        let shared = server.shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !shared.closed.load(SeqCst)).flatten() {
                let shared = shared.clone();
                // An error means that the client has gone, which is how several faults end.
                std::thread::spawn(move || serve(stream, &shared));
            }
        });
        server
    }

    pub fn environment(&self) -> [(&'static str, String); 2] {
        [("ASSIZE_BASE_URL", format!("http://{}/v1", self.address)), ("ASSIZE_MODEL", "reviewer".into())]
    }

    pub fn struck(&self) -> bool {
        self.shared.strikes.load(SeqCst) > 0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.closed.store(true, SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    let (mut reader, mut length) = (BufReader::new(&stream), 0);
    for line in reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    let body = serde_json::from_slice(&body)?;
    let request = Request { number: shared.requests.fetch_add(1, SeqCst), authorization: None, body };
    let message = shared.script.message(&request);
    let finish = if message["tool_calls"].is_null() { "stop" } else { "tool_calls" };
    let reply = json!({"choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": length / 4, "completion_tokens": 20}});
    if !shared.target.covers(&request) {
        return stream.write_all(&response(200, reply.to_string().as_bytes()));
    }
    let strike = shared.strikes.fetch_add(1, SeqCst).min(shared.faults.len() - 1);
    shared.faults[strike].strike(reply, &mut stream)
}
