//! The building blocks of all terminal output: styles, headlines, wrapped text, sections and tables.

use anstyle::{AnsiColor, Style};
use assize_core::text::{printable, printable_line};

use super::wording::{Row, Section, escape_pass_phrase};

/// The column at which text is wrapped.
pub const WIDTH: usize = 110;
// In a format string, `{BOLD}` switches the style on and `{BOLD:#}` switches it off.
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Formats the first line of a result, such as `✓ No issues found.`, in bold and in `color`.
pub fn headline(mark: char, color: AnsiColor, text: &str) -> String {
    let style = color.on_default().bold();
    format!("{style}{mark} {}{style:#}\n", printable_line(text))
}

/// Wraps untrusted text, and escapes anything in it that a terminal or a CI runner would act on.
///
/// Escaping comes after wrapping, because a CI runner obeys commands at the start of a line, and wrapping moves those.
pub fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    printable(&textwrap::fill(&escape_pass_phrase(text.trim()), options))
}

/// Formats a heading and its items, or nothing if there are no items. A single item gets no bullet.
pub fn section((heading, items): &Section, heading_style: Style) -> String {
    if items.is_empty() {
        return String::new();
    }
    let (first_indent, indent) = if items.len() == 1 { ("  ", "  ") } else { ("  - ", "    ") };
    let lines: String = items.iter().map(|item| wrapped(item, first_indent, indent) + "\n").collect();
    format!("\n{heading_style}{heading}{heading_style:#}\n{lines}")
}

/// Formats a table of labels and aligned values after a blank line, or nothing if there are no rows.
pub fn table(rows: &[Row]) -> String {
    let Some(label_width) = rows.iter().map(|(label, _)| label.chars().count() + 2).max() else {
        return String::new();
    };
    let indent = " ".repeat(label_width);
    let mut text = "\n".to_owned();
    for (label, value) in rows {
        let label = printable_line(label);
        let value = wrapped(value, &indent, &indent);
        text.push_str(&format!("{DIM}{label:label_width$}{DIM:#}{}\n", value.trim_start()));
    }
    text
}
