//! The text of our comments. Each begins with a marker, and a marker anywhere else means nothing.

use assize_core::text::is_active;
use assize_core::{Finding, markdown, short_hash};
use jiff::Timestamp;

use crate::adapter::Comment;
use crate::{Answer, Kind, Pull};

const MARK: &str = "<!-- assize:";
const STATE: &str = "<!-- assize:state ";
const BEFORE_FIX: &str = "\n\n<!-- assize:fix -->\n\n";
/// GitHub takes 65,536 characters, and Gitea on MySQL may take as many bytes.
const MAX_BYTES: usize = 64_000;
const MAX_GITLAB_BYTES: usize = 990_000;
const MAX_INLINE_BYTES: usize = 30_000;

pub(crate) fn is_marked(body: &str) -> bool {
    body.starts_with(MARK)
}

fn fields<'a>(body: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let marker = body.lines().next()?.strip_prefix(MARK)?.strip_suffix(" -->")?;
    Some(marker.strip_prefix(name)?.split_whitespace().collect())
}

/// Our summary comment, and what its marker records.
pub(crate) struct Summary<'a> {
    pub comment: &'a Comment,
    head: &'a str,
    /// A hash of the base branch's name. Earlier releases left it out.
    base: Option<&'a str>,
    /// Since when it has been about that head and base, by the forge's clock.
    pub since: Option<Timestamp>,
    /// The last review's memory, which is on the second line.
    pub state: Option<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn among(comments: &'a [Comment], own_login: &str) -> Option<Self> {
        comments.iter().filter(|comment| comment.author == own_login).find_map(|comment| {
            let fields = fields(&comment.body, "summary")?;
            let since = fields.get(1).and_then(|time| time.parse().ok()).or(comment.updated);
            let base = fields.iter().find_map(|field| field.strip_prefix("base="));
            let state = comment.body.lines().nth(1).and_then(|line| line.strip_prefix(STATE));
            let state = state.map(|state| state.trim_end().trim_end_matches("-->").trim());
            Some(Self { comment, head: fields.first().copied().unwrap_or_default(), base, since, state })
        })
    }

    /// Under another base, the same head is another change.
    pub fn is_about(&self, pull: &Pull) -> bool {
        self.head == pull.head && self.base.is_none_or(|base| base == short_hash(&pull.base_ref))
    }
}

pub(crate) fn summary(kind: Kind, pull: &Pull, since: Option<Timestamp>, state: Option<&str>, text: &str) -> String {
    let state = state.map(|state| format!("{STATE}{state} -->\n")).unwrap_or_default();
    let since = since.map(|since| format!(" {since}")).unwrap_or_default();
    let most = if kind == Kind::GitLab { MAX_GITLAB_BYTES } else { MAX_BYTES };
    let (head, base) = (&pull.head, short_hash(&pull.base_ref));
    format!(
        "{MARK}summary {head}{since} base={base} -->\n{state}\n{}",
        cut(&disarm(kind, text), most.saturating_sub(state.len()))
    )
}

/// GitHub wants a text for a review, beside its comments.
pub(crate) fn review(head: &str) -> String {
    format!("{MARK}review -->\n\nAssize · {}", &head[..head.floor_char_boundary(8)])
}

pub(crate) fn answer(kind: Kind, Answer { fingerprint, replies, text }: &Answer) -> String {
    format!("{MARK}answer {fingerprint} {} -->\n\n{}", replies.join(" "), cut(&disarm(kind, text), MAX_INLINE_BYTES))
}

/// The ids of the replies that `body` answers, if it is an answer about that finding.
pub(crate) fn answered<'a>(body: &'a str, fingerprint: &str) -> Option<Vec<&'a str>> {
    fields(body, "answer")?.split_first().filter(|(about, _)| **about == fingerprint).map(|(_, ids)| ids.to_vec())
}

/// A comment without its first line, which is the marker.
pub(crate) fn visible(body: &str) -> &str {
    body.split_once('\n').map_or("", |(_, rest)| rest).trim()
}

/// What the marker of an inline comment records.
pub(crate) struct Mark<'a> {
    pub fingerprint: &'a str,
    pub from_model: bool,
    pub open: bool,
}

impl<'a> Mark<'a> {
    pub fn read(body: &'a str) -> Option<Self> {
        let [fingerprint, source, state] = *fields(body, "finding")? else { return None };
        Some(Self { fingerprint, from_model: source == "model", open: state == "open" })
    }

    fn line(&self) -> String {
        let source = if self.from_model { "model" } else { "scan" };
        format!("{MARK}finding {} {source} {} -->", self.fingerprint, if self.open { "open" } else { "resolved" })
    }
}

/// An open comment that sits on `lines`, where those are known.
pub(crate) fn inline(kind: Kind, finding: &Finding, text: &str, lines: Option<(u32, u32)>) -> String {
    let mark = Mark { fingerprint: &finding.fingerprint, from_model: finding.is_from_model(), open: true };
    let fix = fix(kind, finding, lines).map(|fix| format!("{BEFORE_FIX}{fix}")).unwrap_or_default();
    format!("{}\n\n{}{fix}", mark.line(), cut(&disarm(kind, text), MAX_INLINE_BYTES))
}

/// A closed comment on a finding that is still there but no longer counts. `text` says why.
pub(crate) fn set_aside(kind: Kind, finding: &Finding, text: &str) -> String {
    let mark = Mark { fingerprint: &finding.fingerprint, from_model: finding.is_from_model(), open: false };
    format!("{}\n\n{}", mark.line(), cut(&disarm(kind, text), MAX_INLINE_BYTES))
}

/// The small print that says whether a comment's finding blocks.
pub(crate) fn standing(body: &str) -> Option<&str> {
    body.split(BEFORE_FIX).next()?.lines().last().filter(|line| line.starts_with("<sub>"))
}

/// The comment `body`, closed. It loses its fix, so that nobody applies it, and no longer says that it blocks.
pub(crate) fn resolved(kind: Kind, mark: &Mark<'_>, body: &str, word: &str) -> String {
    let said = visible(body).split(BEFORE_FIX).next().unwrap_or_default();
    let quoted: Vec<_> = said
        .trim_end_matches(standing(body).unwrap_or_default())
        .trim_end()
        .lines()
        .map(|line| format!("> {line}"))
        .collect();
    let text = cut(&disarm(kind, &format!("{word}\n\n{}", quoted.join("\n"))), MAX_BYTES);
    format!("{}\n\n{text}", Mark { open: false, ..*mark }.line())
}

/// One click commits a suggestion, so it is offered only if it is exact and replaces exactly the finding's lines.
fn fix(kind: Kind, finding: &Finding, lines: Option<(u32, u32)>) -> Option<String> {
    let code = finding.fix.as_ref().filter(|code| code.len() <= MAX_INLINE_BYTES / 3)?.replace("\r\n", "\n");
    let is_exact = !code.contains(is_active) && !assize_secrets::has_mark(&code) && disarm(kind, &code) == code;
    let has_fence = code.contains("```") || code.contains("~~~");
    let info = match (kind, lines.filter(|_| is_exact && !has_fence)) {
        (Kind::GitHub, Some(lines)) if lines == (finding.line, finding.end_line) => "suggestion".to_owned(),
        (Kind::GitLab, Some((_, line))) if (finding.line..=finding.end_line).contains(&line) => {
            format!("suggestion:-{}+{}", line - finding.line, finding.end_line - line)
        }
        _ => return (!code.trim().is_empty()).then(|| disarm(kind, &markdown::block("", &code))),
    };
    let end = if code.is_empty() || code.ends_with('\n') { "" } else { "\n" };
    Some(format!("```{info}\n{code}{end}```\n"))
}

/// Breaks what looks like a marker, and on GitLab a quick action, even inside a fence.
fn disarm(kind: Kind, text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.replace(MARK, "<!-- assize\u{2060}:").split_inclusive(['\n', '\r']) {
        let is_action = line.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if is_action && kind == Kind::GitLab {
            safe.push('\u{2060}');
        }
        safe.push_str(line);
    }
    safe
}

/// Follows the fenced blocks of a Markdown text, line by line.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fence<'a>(Option<&'a str>);

impl<'a> Fence<'a> {
    pub fn is_open(self) -> bool {
        self.0.is_some()
    }

    pub fn after(self, line: &'a str) -> Self {
        let bare = line.trim_start_matches(' ');
        let rest = bare.trim_start_matches(if bare.starts_with('~') { '~' } else { '`' });
        let indent = line.len() - bare.len();
        let run = &bare[..bare.len() - rest.len()];
        match self.0 {
            _ if run.len() < 3 || indent > 3 => self,
            None if run.starts_with('~') || !rest.contains('`') => Self(Some(&line[..indent + run.len()])),
            Some(opener) if run.starts_with(opener.trim_start()) && rest.trim().is_empty() => Self(None),
            _ => self,
        }
    }
}

/// Whole lines of `text`, in `most` bytes and an ellipsis, with no fence left open.
fn cut(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.trim_end().to_owned();
    }
    let (mut end, mut fence) = (0, Fence::default());
    for line in text.split_inclusive('\n') {
        let next = fence.after(line);
        if end + line.len() + next.0.map_or(0, str::len) > most {
            break;
        }
        end += line.len();
        fence = next;
    }
    format!("{}{}\n\n…", &text[..end], fence.0.unwrap_or_default())
}
