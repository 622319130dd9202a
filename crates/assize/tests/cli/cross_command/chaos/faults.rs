//! What can go wrong, drawn by a seed.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::case::{Case, STALL};
use super::stream::Break;
use super::wire::{Fault, Target};
use crate::support::CHANGED_FILE;

pub fn pick<T, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    rng.choice(choices).unwrap()
}

fn reply_fault(rng: &mut Rng) -> (&'static str, Fault) {
    let percent = if rng.u8(..4) == 0 { 0 } else { rng.usize(..100) };
    let hollow =
        ["{}", "null", r#"{"choices":[]}"#, r#"{"choices":[{}]}"#, r#"{"error":{"message":"busy"}}"#, "<html>"];
    let wrong = ["Looks good!", "{}", "[]", r#"{"verdict":"comment"}"#, r#"{"verdict":"refuted"}"#, r#"{"score":1}"#];
    let faults = [
        ("dropped", Fault::Dropped(percent)),
        ("stalled", Fault::Stalled(percent)),
        ("slow", Fault::Slow),
        ("huge", Fault::Huge),
        ("HTTP error", Fault::Status(pick(rng, [408, 429, 500, 502, 503, 529]))),
        ("HTTP error", Fault::Status(pick(rng, [204, 302, 400, 401, 403, 404, 413]))),
        ("not HTTP", Fault::NotHttp),
        ("garbled body", Fault::GarbledBody(percent)),
        ("cut body", Fault::CutBody(percent)),
        ("cut answer", Fault::CutAnswer(percent)),
        ("cut off or filtered", Fault::Finish(pick(rng, ["length", "content_filter"]))),
        ("hollow body", Fault::Hollow(pick(rng, hollow))),
        ("wrong answer", Fault::WrongAnswer(pick(rng, wrong))),
        ("cut prompt", Fault::CutPrompt),
    ];
    pick(rng, faults)
}

/// At least `least` percent of the answer arrives before the fault.
pub fn stream_fault(rng: &mut Rng, least: usize) -> (&'static str, Fault) {
    let breaks = [
        ("stream closed", Break::Closed),
        ("stream closed in a piece", Break::ClosedInPiece),
        ("stream stalled", Break::Stalled),
        ("stream of pings", Break::Pings),
        ("stream with an error", Break::Error),
        ("stream garbled", Break::Garbled),
        ("stream with no reason", Break::NoReason),
        ("stream with two reasons", Break::TwoReasons),
    ];
    let (name, how) = pick(rng, breaks);
    let percent = if rng.u8(..3) == 0 { 100 } else { rng.usize(least..100) };
    (name, Fault::Stream(how, percent))
}

pub fn failing<'a>(case: Case<'a>, target: Target, rng: &mut Rng) -> Case<'a> {
    failing_with(case, target, rng, |rng| if rng.u8(..5) == 0 { stream_fault(rng, 0) } else { reply_fault(rng) })
}

/// Retries and repairs meet further faults.
pub fn failing_with<'a>(
    mut case: Case<'a>,
    target: Target,
    rng: &mut Rng,
    fault: impl Fn(&mut Rng) -> (&'static str, Fault),
) -> Case<'a> {
    let (names, replies): (Vec<_>, Vec<_>) = (0..rng.usize(1..=3)).map(|_| fault(rng)).unzip();
    // Without a `Retry-After` to go by, the waits between attempts add up to seconds.
    case.faults.needs_timeout |= replies.iter().any(|fault| matches!(fault, Fault::Dropped(_) | Fault::NotHttp));
    (case.fault, case.faults.target, case.faults.replies) = (format!("model: {}", names[0]), target, replies);
    case
}

/// Breaks the one outside program of the case: a scanner, or the model.
pub fn program<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    let cut = format!(r#"dd if="$REPORT" bs=1 count={} 2> /dev/null"#, rng.usize(1..60));
    let (whole, part) = (r#"cat "$REPORT""#, pick(rng, ["true", &cut, r#"cat "$REPORT""#]));
    // Each program's reader finds its own way of saying so in this one report.
    let unfinished = json!({"results": [], "paths": {"scanned": [CHANGED_FILE]},
        "errors": [{"level": "warn", "type": "Timeout", "path": CHANGED_FILE, "message": "Timeout"}],
        "version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [],
        "invocations": [{"executionSuccessful": false}]}]});
    let hollow = pick(rng, ["", "{}", "null", "[]", r#"{"version":"2.1.0","runs":[]}"#, r#"{"results":[]}"#]);
    let faults = [
        ("killed", format!("{part}; kill -s {} $$", pick(rng, ["KILL", "TERM", "SEGV"]))),
        ("killed, with a child", format!("{STALL} & {part}; kill -s KILL $$")),
        ("failed", format!("{part}; exit {}", pick(rng, [2, 7, 127, 137]))),
        ("stalled", format!("trap '' INT TERM HUP; {part}; {STALL} & wait")),
        ("cut", cut.clone()),
        ("garbled", format!(r"{cut}; printf '\000\377'; {whole}")),
        ("hollow", format!("echo '{hollow}'")),
        ("unfinished", format!("echo '{unfinished}'")),
        ("out of credit", format!("{part}; echo; echo 'You have hit your usage limit.'")),
        ("echoes", "cat".to_owned()),
    ];
    // A flood is costly, so it is rare.
    let (name, script) = if rng.u8(..60) == 0 { ("huge", format!("{whole} /dev/zero")) } else { pick(rng, faults) };
    case.faults.needs_timeout |= name == "stalled";
    (case.fault, case.faults.program) = (format!("program: {name}"), Some(script));
    case
}

pub fn git<'a>(mut case: Case<'a>, call: usize, rng: &mut Rng) -> Case<'a> {
    let most = pick(rng, [40, 400, 1500]);
    // Git runs in the background, so that the wrapper goes on once the bytes have passed even if git still waits.
    let first = |bytes| {
        format!(r#"exec 7<&0; {{ git "$@" <&7 & }} | dd bs=1 count={bytes} 2> /dev/null; exec 7<&- < /dev/null"#)
    };
    let cut = first(rng.usize(1..most));
    let faults = [
        ("failed", format!("echo 'fatal: out of memory' >&2; exit {}", pick(rng, [1, 128, 255]))),
        ("killed", "kill -s KILL $$".to_owned()),
        ("stalled", format!("trap '' INT TERM HUP; {STALL} & wait")),
        ("cut, then failed", format!("{cut}; exit 128")),
        ("cut, then killed", format!("{cut}; kill -s KILL $$")),
        // Within the first record: a list that ends between two, with exit 0, cannot be told from a shorter one.
        ("cut, with exit 0", format!("{}; exit 0", first(rng.usize(1..10)))),
        ("garbled", r#"printf '\377?\n'; exec git "$@""#.to_owned()),
    ];
    let (name, script) = pick(rng, faults);
    case.faults.needs_timeout |= name == "stalled";
    (case.fault, case.faults.git) = (format!("git: {name}"), Some((call, script)));
    case
}

pub fn interrupted<'a>(mut case: Case<'a>, rng: &mut Rng) -> Case<'a> {
    // Several scales, so that every step is hit however fast the machine is.
    let most = pick(rng, [20_000, 80_000, 300_000]);
    let name = pick(rng, ["INT", "TERM", "HUP", "QUIT"]);
    (case.fault, case.faults.signal) =
        (format!("signal: {name}"), Some((name, Duration::from_micros(rng.u64(..most)))));
    case
}

/// `content` as a crash, a bad disk or a careless edit leaves it.
pub fn damaged(content: &str, rng: &mut Rng) -> (&'static str, Vec<u8>) {
    let mut bytes = content.as_bytes().to_vec();
    let at = rng.usize(..bytes.len());
    let name = pick(rng, ["cut", "a flipped bit", "a lost value", "a lost value", "a lost field", "a lost field"]);
    match name {
        "cut" => bytes.truncate(at),
        "a flipped bit" => bytes[at] ^= 1 << rng.u8(..8),
        _ => {
            let mut json: Value = serde_json::from_str(content).unwrap();
            let start = if json["memory"].is_object() && rng.u8(..4) > 0 { &mut json["memory"] } else { &mut json };
            lose_part(start, name == "a lost field", rng);
            bytes = json.to_string().into_bytes();
        }
    }
    (name, bytes)
}

fn lose_part(value: &mut Value, with_name: bool, rng: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let name = rng.choice(fields.keys()).unwrap().clone();
            if with_name && rng.u8(..3) == 0 {
                fields.remove(&name);
            } else {
                lose_part(&mut fields[&name], with_name, rng);
            }
        }
        Value::Array(items) if !items.is_empty() && rng.u8(..4) > 0 => {
            lose_part(rng.choice(items).unwrap(), with_name, rng);
        }
        Value::Array(items) => items.clear(),
        Value::String(text) => text.clear(),
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = json!(0),
    }
}
