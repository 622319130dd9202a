//! A reply that is sent as a stream, and breaks on the way.

use std::io::{
    Write, {self},
};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

const PIECE_BYTES: usize = 8;
const DONE: &str = "data: [DONE]\n\n";

#[derive(Clone, Copy, Debug)]
pub enum Break {
    Closed,
    ClosedInPiece,
    Stalled,
    Pings,
    /// This and the next are followed by the rest of the reply, and a good ending.
    Error,
    Garbled,
    NoReason,
    /// A gateway adds its own `stop` to a reply that was cut off.
    TwoReasons,
}

impl Break {
    /// Sends `percent` of `answer`, and then breaks.
    pub fn strike(self, answer: &str, percent: usize, stream: &mut TcpStream) -> io::Result<()> {
        let piece = |text: &[u8]| event(json!({"content": str::from_utf8(text).unwrap()}), None);
        let pieces: Vec<String> = answer.as_bytes().chunks(PIECE_BYTES).map(piece).collect();
        let (sent, rest) = pieces.split_at(pieces.len() * percent / 100);
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n";
        write!(stream, "{head}{}{}", event(json!({"role": "assistant"}), None), sent.concat())?;
        let (rest, stop) = (rest.concat(), event(json!({}), Some("stop")));
        match self {
            Self::Closed => Ok(()),
            Self::ClosedInPiece => write!(stream, "{}", &stop[..stop.len() - 4]),
            Self::Stalled => io::copy(stream, &mut io::sink()).map(drop),
            Self::Pings => loop {
                write!(stream, ": alive\n\ndata: ping\n\n")?;
                std::thread::sleep(Duration::from_millis(40));
            },
            Self::Error => {
                write!(stream, "data: {}\n\n{rest}{stop}{DONE}", json!({"error": {"message": "overloaded"}}))
            }
            Self::Garbled => write!(stream, "data: {{\"choices\0\n\n{rest}{stop}{DONE}"),
            Self::NoReason => write!(stream, "{DONE}"),
            Self::TwoReasons => write!(stream, "{}{stop}{DONE}", event(json!({}), Some("length"))),
        }
    }
}

fn event(delta: Value, reason: Option<&str>) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}))
}
