//! The building blocks of Markdown output. Items are untrusted text, and are escaped here.

use assize_core::markdown::prose;

use super::wording::Section;

/// Formats a heading and a bullet list, or nothing if there are no items.
pub fn section((heading, items): &Section) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!("\n### {heading}\n\n{}", bullet_list(items))
}

/// Formats a section that is collapsed until the reader opens it, or nothing if there are no items.
pub fn collapsed_section((heading, items): &Section) -> String {
    if items.is_empty() {
        return String::new();
    }
    collapsed(heading, &bullet_list(items))
}

/// Hides finished Markdown under `heading` until the reader opens it.
pub fn collapsed(heading: &str, markdown: &str) -> String {
    format!("\n<details>\n<summary>{heading}</summary>\n\n{markdown}\n</details>\n")
}

/// Formats a paragraph that starts with a bold label.
pub fn labelled_paragraph(label: &str, text: &str) -> String {
    format!("\n**{label}**: {}\n", prose(text))
}

fn bullet_list(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}\n", prose(item))).collect()
}
