//! Escapes untrusted text for Markdown, so that every forge shows it as plain text.

use crate::text::{one_line, printable, printable_line};

/// Escapes `text` as one line that cannot format, link, load an image, mention anyone or hold HTML.
///
/// Code spans are kept, because models put names in backticks and a code span does nothing.
pub fn prose(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let text = printable(&one_line(text));
    let parts: Vec<&str> = text.split('`').collect();
    for (index, part) in parts.iter().enumerate() {
        let is_in_backticks = index % 2 == 1;
        let is_closed = index + 1 < parts.len();
        if !is_in_backticks {
            escaped.push_str(&escape(part));
        } else if !is_closed {
            escaped.push_str(&escape(&format!("`{part}")));
        } else if part.trim().is_empty() || escaped.ends_with('`') {
            // A blank span, or one that directly follows a backtick, would not be parsed as a span of its own.
            escaped.push_str(&escape(&format!("`{part}`")));
        } else {
            escaped.push_str(&code(part));
        }
    }
    // At the start of a line, `/` begins a quick action on GitLab, and the other characters begin a Markdown block.
    if escaped.starts_with(['/', '-', '+', '=']) { format!("\\{escaped}") } else { escaped }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Forges look for mentions after unescaping, so only an invisible character after the `@` prevents one.
            '@' => escaped.push_str("@\u{2060}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', character]),
            other => escaped.push(other),
        }
    }
    escaped.replace("://", ":\u{2060}//")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// Formats `text` as a code span that the text cannot break out of.
pub fn code(text: &str) -> String {
    let text = printable_line(text).replace("<!--", "<!\u{2060}--");
    let ticks = "`".repeat(longest_run_of_backticks(&text) + 1);
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Formats `text` as a fenced block that the text cannot close. `info` follows the opening fence, and names
/// the language.
pub fn block(info: &str, text: &str) -> String {
    let fence = "`".repeat((longest_run_of_backticks(text) + 1).max(3));
    format!("{fence}{info}\n{}\n{fence}\n", printable(text.trim_end_matches('\n')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_stays_text() {
        assert_eq!(prose("/merge ![x](u) <img>\n@all"), "\\/merge !\\[x\\](u) &lt;img&gt; @\u{2060}all");
        assert_eq!(prose("call `a[0]` or ` x"), "call `a[0]` or \\` x");
    }

    #[test]
    fn code_cannot_leave_its_fence() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(block("", "```\nx"), "````\n```\nx\n````\n");
    }
}
