//! Telling a program's own messages from the words of the model behind it.

/// How the agents' programs begin a line about a limit or a failure. Some print it on stdout, and may exit with 0.
const OPENINGS: [&str; 21] = [
    "usage limit",
    "session limit reached",
    "weekly limit reached",
    "5-hour limit reached",
    "rate limit reached",
    "rate limit exceeded",
    "you've hit your",
    "you have hit your",
    "you hit your",
    "you've reached your",
    "you have reached your",
    "you have exhausted your",
    "you're out of",
    "your workspace is out of credits",
    "credit balance is too low",
    "quota exceeded",
    "api error:",
    "failed to authenticate",
    "invalid api key",
    "not logged in",
    "prompt is too long",
];
const TOO_LONG: [&str; 5] =
    ["prompt is too long", "context window", "context length", "exceeds the maximum length", "input token count"];

fn is_notice(line: &str) -> bool {
    let start = line[..line.floor_char_boundary(100)].to_lowercase().replace('’', "'");
    let start = start.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '"' && c != '{');
    let start = start.trim_start_matches("error: ").trim_start_matches("claude ai ").trim_start_matches("claude ");
    OPENINGS.iter().any(|opening| start.starts_with(opening))
}

/// The first notice in what a program printed, and all the rest.
pub(super) fn split(printed: &str) -> (Option<&str>, String) {
    let (notices, words): (Vec<&str>, Vec<&str>) = printed.split_inclusive('\n').partition(|line| is_notice(line));
    (notices.first().map(|notice| notice.trim()), words.concat())
}

/// The line of stderr that names the cause. One program prints the whole prompt before it.
pub(super) fn complaint(stderr: &str) -> &str {
    let last_lines = || stderr.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(5);
    let is_error = |line: &&str| line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
    last_lines().find(is_error).or_else(|| last_lines().next()).unwrap_or("it gave no cause")
}

pub(super) fn is_too_long(cause: &str) -> bool {
    TOO_LONG.iter().any(|sign| cause.to_lowercase().contains(sign))
}
