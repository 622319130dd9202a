//! A pack as Markdown, ready to paste.

use assize_core::markdown::{block, code};
use assize_core::pack::Pack;
use assize_core::text::printable;

/// Every layer but the seal's list of files. The content sits in fences that it cannot close.
pub fn markdown(pack: &Pack) -> String {
    let layers = &pack.layers;
    let fenced = |title: String, path: &str, text: &str| {
        let extension =
            path.rsplit_once('.').map(|(_, ending)| ending).filter(|ending| ending.chars().all(char::is_alphanumeric));
        format!("\n### {}\n\n{}", code(&title), block(extension.unwrap_or_default(), text))
    };
    let contents = layers.l1.outline.iter().map(|entry| {
        let detail = entry.note.clone().or(entry.lines.map(|lines| format!("{lines} lines"))).unwrap_or_default();
        format!("{} ({detail})\n", entry.path.replace('\n', "\\n"))
    });
    let contents: String = contents.collect();
    let snippets = layers.l3.relevant_snippets.iter();
    let signatures = layers.l4.summaries.iter().map(|summary| {
        fenced(
            summary.path.clone(),
            "",
            &summary.signatures.iter().map(|line| format!("{}\n", line.trim_end())).collect::<String>(),
        )
    });
    let history = layers.l5.history.iter().map(|earlier| {
        let points: String = earlier.points.iter().map(|point| format!("- {point}\n")).collect();
        fenced(earlier.source.clone(), "", &format!("{}: {}\n{points}", earlier.subject, earlier.decision))
    });
    let sections: [(&str, String); 6] = [
        ("Contents", if contents.is_empty() { contents } else { format!("\n{}", block("", &contents)) }),
        ("Key files", layers.l2.files.iter().map(|file| fenced(file.path.clone(), &file.path, &file.text)).collect()),
        (
            "Excerpts",
            snippets.map(|s| fenced(format!("{}:{}-{}", s.path, s.start_line, s.end_line), &s.path, &s.text)).collect(),
        ),
        ("Functions and signatures", signatures.collect()),
        ("Earlier decisions", history.collect()),
        (
            "Attachments",
            layers.l6.attachments.iter().map(|file| fenced(file.name.clone(), &file.name, &file.text)).collect(),
        ),
    ];
    let mut text = format!("# Context pack\n\n{}\n", printable(&layers.l0.brief));
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text.extend(["\n## ", heading, "\n", body]);
    }
    let manifest = &layers.l7.manifest;
    text + &format!(
        "\n## Seal\n\nPack {}, manifest {} of {} file(s). {} item(s) were cut down or left out to fit {} tokens.\n",
        code(&pack.id),
        code(&manifest.id),
        manifest.files.len(),
        pack.dropped.len(),
        pack.budget.tokens
    )
}
