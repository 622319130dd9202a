//! The variables that are pasted into a string, as `name` is in `"ls " + name`.
//!
//! Nothing is known about where such a value comes from, so it only warns. The rules that report it have a `built` key.

use std::rc::Rc;

use super::value::{HOLE, Value};
use super::vulnerability::{SafeFor, Vulnerability};

// These limits keep a value small, however much is pasted into it.
const MAX_SPLICES: usize = 16;
const MAX_BEFORE_BYTES: usize = 64;

/// The first keyword of each SQL statement that takes values, and a keyword that has to follow it.
const STATEMENTS: [(&str, &str); 4] = [("select", "from"), ("insert", "into"), ("update", "set"), ("delete", "from")];
/// Of a text this long, the middle may have been dropped, and the second keyword with it.
const LONG_STATEMENT_BYTES: usize = 800;

/// One place in a string where a value that is not a constant was pasted.
#[derive(Clone, PartialEq)]
pub(super) struct Splice {
    pub line: u32,
    /// The end of the text that precedes it.
    before: Rc<str>,
    /// What the value is safe for, apart from any request data in it.
    pub safe_for: SafeFor,
    /// The value has request data, which a check may still show to be safe before the string is used.
    is_tainted: bool,
}

impl Splice {
    /// Returns the splice as it stands once `prefix` is put before its string.
    pub fn after(mut self, prefix: &str) -> Self {
        let room = MAX_BEFORE_BYTES.saturating_sub(self.before.len());
        let end_of_prefix = &prefix[prefix.ceil_char_boundary(prefix.len().saturating_sub(room))..];
        if !end_of_prefix.is_empty() {
            self.before = [end_of_prefix, &self.before].concat().into();
        }
        self
    }

    /// Whether it stands where SQL expects a value. The name of a table or a column cannot be bound as a parameter.
    fn is_sql_value(&self) -> bool {
        let text = plain_sql(&self.before);
        let unquoted = text.trim_end_matches(['%', '\'', '"']);
        let is_quoted = text[unquoted.len()..].starts_with('\'');
        let code = unquoted.trim_end();
        if code.ends_with(['=', '<', '>']) || last_word(code) == "like" || (is_quoted && code.ends_with(',')) {
            return true;
        }
        // Python's `",".join(ids)` puts the comma first.
        let list_start = code.trim_end_matches([',', ' ']).strip_suffix('(');
        list_start.is_some_and(|code| ["in", "values"].contains(&last_word(code.trim_end())))
    }
}

impl Value {
    /// Returns the splices that the value brings into a longer string: those that it has, or else itself.
    pub fn as_splices(&self) -> Vec<Splice> {
        let is_tainted = !self.taints.is_empty();
        let is_constant = self.rest_safe_for == SafeFor::ALL && !is_tainted;
        if is_constant || !self.splices.is_empty() {
            return self.splices.clone();
        }
        vec![Splice { line: self.line, before: "".into(), safe_for: self.rest_safe_for, is_tainted }]
    }

    /// Adds the splices that the value does not have yet. Above the limit, the most dangerous ones are kept.
    pub fn add_splices(&mut self, more: impl IntoIterator<Item = Splice>) {
        for splice in more {
            if !self.splices.contains(&splice) {
                self.splices.push(splice);
            }
        }
        if self.splices.len() > MAX_SPLICES {
            self.splices.sort_by_cached_key(|splice| (splice.safe_for != SafeFor::NOTHING, !splice.is_sql_value()));
            self.splices.truncate(MAX_SPLICES);
        }
    }

    /// Returns the value without its splices. They are not followed into a function or out of one.
    pub fn without_splices(self) -> Self {
        Self { splices: Vec::new(), ..self }
    }

    /// Returns the lines of those `splices` that can change the meaning of this query or command.
    pub fn dangerous_lines(&self, splices: &[Splice], vulnerability: Vulnerability) -> Vec<u32> {
        let is_sql = vulnerability == Vulnerability::Sql;
        if is_sql && !self.text.as_deref().is_some_and(is_statement) {
            return Vec::new();
        }
        let needed = SafeFor::only(vulnerability);
        let has_unsafe_taint = self.taints.iter().any(|taint| !taint.safe_for.includes(needed));
        splices
            .iter()
            .filter(|splice| !splice.safe_for.includes(needed) || (splice.is_tainted && has_unsafe_taint))
            .filter(|splice| !is_sql || splice.is_sql_value())
            .map(|splice| splice.line)
            .collect()
    }
}

/// Whether some string in the source `code` starts as an SQL statement does.
pub(super) fn has_statement(code: &str) -> bool {
    const LOOK_AHEAD_BYTES: usize = 200;
    memchr::memchr3_iter(b'"', b'\'', b'`', code.as_bytes()).any(|quote| {
        let mut rest = &code.as_bytes()[quote + 1..code.len().min(quote + LOOK_AHEAD_BYTES)];
        while let [b'\\', b'n' | b'r' | b't', tail @ ..] | [b' ' | b'\t' | b'\r' | b'\n' | b'\\', tail @ ..] = rest {
            rest = tail;
        }
        STATEMENTS.iter().any(|(keyword, _)| match rest.split_at_checked(keyword.len()) {
            Some((word, [next, ..])) => word.eq_ignore_ascii_case(keyword.as_bytes()) && b" \t\r\n\\".contains(next),
            _ => false,
        })
    })
}

fn is_statement(text: &str) -> bool {
    let plain = plain_sql(text);
    let code = plain.trim_start_matches(|c: char| c.is_whitespace() || c == HOLE);
    STATEMENTS.iter().any(|(first, second)| {
        let rest = code.strip_prefix(first).filter(|rest| rest.starts_with(char::is_whitespace));
        rest.is_some_and(|rest| rest.contains(second) || text.len() >= LONG_STATEMENT_BYTES)
    })
}

/// Converts the source text of a string to lower case, and removes its escapes.
fn plain_sql(text: &str) -> String {
    text.to_ascii_lowercase().replace("\\n", " ").replace("\\r", " ").replace("\\t", " ").replace('\\', "")
}

fn last_word(code: &str) -> &str {
    code.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}
