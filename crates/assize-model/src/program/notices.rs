//! Separates a program's own notices, such as "usage limit reached", from the output of its model.

/// The ways in which coding agents begin a notice about a limit or a failure.
/// Some print it on stdout and still exit with 0.
const NOTICE_PREFIXES: [&str; 21] = [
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
    // Skip icons and bullets, but not the start of JSON or of a quotation, which would come from the model.
    let start = start.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '"' && c != '{');
    let start = start.trim_start_matches("error: ").trim_start_matches("claude ai ").trim_start_matches("claude ");
    NOTICE_PREFIXES.iter().any(|prefix| start.starts_with(prefix))
}

/// Returns the first notice in a program's stdout, and all the lines that are not notices.
pub(super) fn split(stdout: &str) -> (Option<&str>, String) {
    let (notices, other_lines): (Vec<&str>, Vec<&str>) = stdout.split_inclusive('\n').partition(|line| is_notice(line));
    (notices.first().map(|notice| notice.trim()), other_lines.concat())
}

/// Returns the line of stderr that explains a failure.
/// Only the last lines are searched, because a program may echo the prompt first.
pub(super) fn error_line(stderr: &str) -> &str {
    let last_lines = || stderr.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(5);
    let is_error = |line: &&str| line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
    last_lines().find(is_error).or_else(|| last_lines().next()).unwrap_or("it gave no cause")
}

/// Whether a failure says that the prompt does not fit in the context window.
pub(super) fn says_too_long(cause: &str) -> bool {
    TOO_LONG.iter().any(|phrase| cause.to_lowercase().contains(phrase))
}
