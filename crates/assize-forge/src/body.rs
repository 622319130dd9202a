//! Writes and parses the text of Assize's own comments.
//!
//! The first line of each comment is a hidden marker that says what the comment is, for example
//! `<!-- assize:finding FINGERPRINT model open -->`. Such a marker on any other line does not identify a comment.

use assize_core::text::is_active;
use assize_core::{Finding, short_hash};
use jiff::Timestamp;

use crate::adapter::Comment;
use crate::markdown::truncate;
use crate::publication::Answer;
use crate::pull::Pull;

const MARKER_PREFIX: &str = "<!-- assize:";
const STATE_PREFIX: &str = "<!-- assize:state ";
/// Separates a finding's text from its fix.
const FIX_SEPARATOR: &str = "\n\n<!-- assize:fix -->\n\n";
const MAX_INLINE_BYTES: usize = 30_000;
const MAX_FIX_BYTES: usize = MAX_INLINE_BYTES / 3;
/// A resolved comment quotes its earlier text, so it may be longer than an open one.
const MAX_RESOLVED_BYTES: usize = 64_000;
/// This invisible character stops a forge, or Assize, from recognising the text that it is inserted into.
const WORD_JOINER: char = '\u{2060}';

/// The first and the last line of a range.
type Lines = (u32, u32);

/// The limits and the syntax of comments on one kind of forge.
pub(crate) struct CommentRules {
    /// The size to which the summary is cut. It must leave some room for the marker below the forge's real limit.
    pub max_summary_bytes: usize,
    /// Whether the forge executes a line such as `/merge` in a comment as a command.
    pub has_quick_actions: bool,
    /// Returns the tag of a fenced block that replaces `fix_lines` with one click, in a comment on `comment_lines`.
    ///
    /// With `None`, the fix is shown as an ordinary code block.
    pub suggestion_tag: fn(comment_lines: Lines, fix_lines: Lines) -> Option<String>,
}

/// Whether `body` starts with one of Assize's markers.
pub(crate) fn has_marker(body: &str) -> bool {
    body.starts_with(MARKER_PREFIX)
}

/// Returns the words after `name` in the marker of `body`, if the marker has that name.
fn marker_fields<'a>(body: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let marker = body.lines().next()?.strip_prefix(MARKER_PREFIX)?.strip_suffix(" -->")?;
    Some(marker.strip_prefix(name)?.split_whitespace().collect())
}

/// Returns a comment's text without its first line, which is the marker.
pub(crate) fn without_marker(body: &str) -> &str {
    body.split_once('\n').map_or("", |(_, rest)| rest).trim()
}

/// Assize's summary comment, with the fields of its marker.
pub(crate) struct Summary<'a> {
    pub comment: &'a Comment,
    /// The commit that was reviewed.
    head: &'a str,
    /// A hash of the base branch's name. Earlier releases did not write it.
    base_hash: Option<&'a str>,
    /// The time, by the forge's clock, since which the summary has been about that head and base.
    pub since: Option<Timestamp>,
    /// The last review's encoded memory, which is on the second line.
    pub state: Option<&'a str>,
}

impl<'a> Summary<'a> {
    /// Finds the first summary that `own_login` wrote.
    pub fn find(comments: &'a [Comment], own_login: &str) -> Option<Self> {
        comments.iter().filter(|comment| comment.author == own_login).find_map(Self::parse)
    }

    pub fn parse(comment: &'a Comment) -> Option<Self> {
        let fields = marker_fields(&comment.body, "summary")?;
        let state_line = comment.body.lines().nth(1).and_then(|line| line.strip_prefix(STATE_PREFIX));
        Some(Self {
            comment,
            head: fields.first().copied().unwrap_or_default(),
            base_hash: fields.iter().find_map(|field| field.strip_prefix("base=")),
            since: fields.get(1).and_then(|time| time.parse().ok()).or(comment.updated),
            state: state_line.map(|state| state.trim_end().trim_end_matches("-->").trim()),
        })
    }

    /// Whether the summary is about the pull request's current change. The same head on another base is another change.
    pub fn is_about(&self, pull: &Pull) -> bool {
        self.head == pull.head && self.base_hash.is_none_or(|hash| hash == short_hash(&pull.base_ref))
    }
}

/// The marker of an inline comment about a finding.
#[derive(PartialEq)]
pub(crate) struct FindingMarker<'a> {
    pub fingerprint: &'a str,
    /// Whether a model reported the finding, as opposed to a scanner.
    pub from_model: bool,
    pub is_open: bool,
    /// Whether a model's finding blocks. The state then has to hold it.
    pub blocks: bool,
}

impl<'a> FindingMarker<'a> {
    pub fn new(finding: &'a Finding, is_open: bool) -> Self {
        let from_model = finding.is_from_model();
        Self { fingerprint: &finding.fingerprint, from_model, is_open, blocks: from_model && finding.blocking }
    }

    pub fn parse(body: &'a str) -> Option<Self> {
        let fields = marker_fields(body, "finding")?;
        let [fingerprint, source, state, ..] = *fields else { return None };
        Some(Self {
            fingerprint,
            from_model: source == "model",
            is_open: state == "open",
            blocks: fields.contains(&"blocks"),
        })
    }

    fn line(&self) -> String {
        let source = if self.from_model { "model" } else { "scan" };
        let state = match (self.is_open, self.blocks) {
            (true, true) => "open blocks",
            (true, false) => "open",
            (false, _) => "resolved",
        };
        format!("{MARKER_PREFIX}finding {} {source} {state} -->", self.fingerprint)
    }
}

/// Writes the summary comment.
pub(crate) fn summary(
    rules: &CommentRules,
    pull: &Pull,
    since: Option<Timestamp>,
    state: Option<&str>,
    text: &str,
) -> String {
    let since = since.map(|since| format!(" {since}")).unwrap_or_default();
    let marker = format!("{MARKER_PREFIX}summary {}{since} base={} -->", pull.head, short_hash(&pull.base_ref));
    let state_line = state.map(|state| format!("{STATE_PREFIX}{state} -->\n")).unwrap_or_default();
    let text = truncate(&neutralize(rules, text), rules.max_summary_bytes.saturating_sub(state_line.len()));
    format!("{marker}\n{state_line}\n{text}")
}

/// Writes the text of a review that groups inline comments, for forges that require one.
pub(crate) fn review(head: &str) -> String {
    format!("{MARKER_PREFIX}review -->\n\nAssize · {}", &head[..head.floor_char_boundary(8)])
}

/// Writes an answer to people's replies.
pub(crate) fn answer(rules: &CommentRules, Answer { fingerprint, replies, text }: &Answer) -> String {
    format!("{MARKER_PREFIX}answer {fingerprint} {} -->\n\n{}", replies.join(" "), inline_text(rules, text))
}

/// Returns the ids of the replies that `body` answers, if it is an answer about the finding with this fingerprint.
pub(crate) fn answered_reply_ids<'a>(body: &'a str, fingerprint: &str) -> Option<Vec<&'a str>> {
    let fields = marker_fields(body, "answer")?;
    let (subject, ids) = fields.split_first()?;
    if *subject == fingerprint { Some(ids.to_vec()) } else { None }
}

/// Writes the open comment on a finding. `lines` are the lines of the head that the comment is on, if they are known.
pub(crate) fn open_finding(rules: &CommentRules, finding: &Finding, text: &str, lines: Option<Lines>) -> String {
    let mut body = format!("{}\n\n{}", FindingMarker::new(finding, true).line(), inline_text(rules, text));
    if let Some(fix) = fix_block(rules, finding, lines) {
        body.push_str(FIX_SEPARATOR);
        body.push_str(&fix);
    }
    body
}

/// Writes the closed comment on a finding that is still reported but no longer counts, such as a waived one.
/// `text` says why.
pub(crate) fn dismissed_finding(rules: &CommentRules, finding: &Finding, text: &str) -> String {
    format!("{}\n\n{}", FindingMarker::new(finding, false).line(), inline_text(rules, text))
}

/// Writes the closed comment on a finding that is gone: `heading`, then the earlier `body` as a quote.
///
/// The quote leaves out the fix, so that nobody applies it, and the footer, which may say that the finding blocks.
pub(crate) fn resolved_finding(rules: &CommentRules, marker: &FindingMarker<'_>, body: &str, heading: &str) -> String {
    let without_fix = without_marker(body).split(FIX_SEPARATOR).next().unwrap_or_default();
    let message = without_fix.trim_end_matches(footer(body).unwrap_or_default()).trim_end();
    let quote: Vec<_> = message.lines().map(|line| format!("> {line}")).collect();
    let text = truncate(&neutralize(rules, &format!("{heading}\n\n{}", quote.join("\n"))), MAX_RESOLVED_BYTES);
    format!("{}\n\n{text}", FindingMarker { is_open: false, ..*marker }.line())
}

/// Returns the line of small print that says whether a comment's finding blocks.
pub(crate) fn footer(body: &str) -> Option<&str> {
    body.split(FIX_SEPARATOR).next()?.lines().last().filter(|line| line.starts_with("<sub>"))
}

fn inline_text(rules: &CommentRules, text: &str) -> String {
    truncate(&neutralize(rules, text), MAX_INLINE_BYTES)
}

/// Renders the finding's fix as a suggestion if possible, and otherwise as an ordinary code block.
fn fix_block(rules: &CommentRules, finding: &Finding, comment_lines: Option<Lines>) -> Option<String> {
    let code = finding.fix.as_ref().filter(|code| code.len() <= MAX_FIX_BYTES)?.replace("\r\n", "\n");
    if let Some(comment_lines) = comment_lines
        && is_safe_to_suggest(rules, &code)
        && let Some(tag) = (rules.suggestion_tag)(comment_lines, (finding.line, finding.end_line))
    {
        let newline = if code.is_empty() || code.ends_with('\n') { "" } else { "\n" };
        return Some(format!("```{tag}\n{code}{newline}```\n"));
    }
    if code.trim().is_empty() {
        return None;
    }
    Some(neutralize(rules, &assize_core::markdown::block("", &code)))
}

/// One click commits a suggestion, so its code must be complete and must be published exactly as it is.
fn is_safe_to_suggest(rules: &CommentRules, code: &str) -> bool {
    let has_control_characters = code.contains(is_active);
    let is_redacted = assize_secrets::has_mark(code);
    let has_fence = code.contains("```") || code.contains("~~~");
    !has_control_characters && !is_redacted && !has_fence && neutralize(rules, code) == code
}

/// Breaks everything in `text` that looks like a marker or a quick action, even inside a code block.
fn neutralize(rules: &CommentRules, text: &str) -> String {
    let text = text.replace(MARKER_PREFIX, &format!("<!-- assize{WORD_JOINER}:"));
    if !rules.has_quick_actions {
        return text;
    }
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        if line.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
            safe.push(WORD_JOINER);
        }
        safe.push_str(line);
    }
    safe
}
