//! Untrusted text inside Markdown, where it must stay text on every forge.

use crate::text::{one_line, printable, printable_line};

/// Prose on one line that cannot format, link, load an image, mention anyone or hold HTML.
pub fn prose(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    // Even parts are outside backticks. Models put names in backticks, and a code span is inert, so those are kept.
    let text = printable(&one_line(text));
    let parts: Vec<&str> = text.split('`').collect();
    for (index, part) in parts.iter().enumerate() {
        let is_closed = index + 1 < parts.len();
        match index % 2 {
            1 if is_closed && !part.trim().is_empty() && !escaped.ends_with('`') => escaped.push_str(&code(part)),
            1 => escaped.push_str(&plain(&format!("`{part}{}", if is_closed { "`" } else { "" }))),
            _ => escaped.push_str(&plain(part)),
        }
    }
    // At the start of a line a slash is a quick action on GitLab, and these others begin a block.
    if escaped.starts_with(['/', '-', '+', '=']) { format!("\\{escaped}") } else { escaped }
}

fn plain(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Forges find mentions after unescaping, so only a character in between stops them.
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

/// A code span.
pub fn code(text: &str) -> String {
    let text = printable_line(text).replace("<!--", "<!\u{2060}--");
    let ticks = "`".repeat(longest_run_of_backticks(&text) + 1);
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A fenced block that its content cannot close.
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
