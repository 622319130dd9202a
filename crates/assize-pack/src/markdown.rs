//! Renders a pack as Markdown that can be pasted into a prompt.

use assize_core::markdown::{block, code};
use assize_core::pack::{Entry, Pack, Precedent, Snippet, Summary};
use assize_core::text::printable;

/// Renders every layer except the seal's list of files. Content is put in code fences that it cannot close.
pub fn markdown(pack: &Pack) -> String {
    let layers = &pack.layers;
    let files = layers.l2.files.iter().map(|file| subsection(&file.path, language_of(&file.path), &file.text));
    let attachments =
        layers.l6.attachments.iter().map(|file| subsection(&file.name, language_of(&file.name), &file.text));
    let sections: [(&str, String); 6] = [
        ("Contents", table_of_contents(&layers.l1.outline)),
        ("Key files", files.collect()),
        ("Excerpts", layers.l3.relevant_snippets.iter().map(excerpt).collect()),
        ("Functions and signatures", layers.l4.summaries.iter().map(signatures).collect()),
        ("Earlier decisions", layers.l5.history.iter().map(earlier_decision).collect()),
        ("Attachments", attachments.collect()),
    ];
    let mut text = format!("# Context pack\n\n{}\n", printable(&layers.l0.brief));
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text.extend(["\n## ", heading, "\n", body]);
    }
    text + &seal(pack)
}

fn table_of_contents(entries: &[Entry]) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let mut list = String::new();
    for entry in entries {
        let detail = entry.note.clone().or(entry.lines.map(|lines| format!("{lines} lines"))).unwrap_or_default();
        list.push_str(&format!("{} ({detail})\n", entry.path.replace('\n', "\\n")));
    }
    format!("\n{}", block("", &list))
}

fn excerpt(snippet: &Snippet) -> String {
    let title = format!("{}:{}-{}", snippet.path, snippet.start_line, snippet.end_line);
    subsection(&title, language_of(&snippet.path), &snippet.text)
}

fn signatures(summary: &Summary) -> String {
    let lines: String = summary.signatures.iter().map(|line| format!("{}\n", line.trim_end())).collect();
    subsection(&summary.path, "", &lines)
}

fn earlier_decision(precedent: &Precedent) -> String {
    let points: String = precedent.points.iter().map(|point| format!("- {point}\n")).collect();
    subsection(&precedent.source, "", &format!("{}: {}\n{points}", precedent.subject, precedent.decision))
}

fn seal(pack: &Pack) -> String {
    let manifest = &pack.layers.l7.manifest;
    format!(
        "\n## Seal\n\nPack {}, manifest {} of {} file(s). {} item(s) were cut down or left out to fit {} tokens.\n",
        code(&pack.id),
        code(&manifest.id),
        manifest.files.len(),
        pack.dropped.len(),
        pack.budget.tokens
    )
}

/// Renders a `###` heading followed by `text` in a code fence.
fn subsection(title: &str, language: &str, text: &str) -> String {
    format!("\n### {}\n\n{}", code(title), block(language, text))
}

/// Returns the extension of `path` as the language of a code fence, or an empty string if it has no plain extension.
fn language_of(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((_, extension)) if extension.chars().all(char::is_alphanumeric) => extension,
        _ => "",
    }
}
