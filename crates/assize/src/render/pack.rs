//! Packs and search hits for a terminal.

use assize_core::pack::{Pack, Snippet, json_bytes};
use assize_core::text::{clip, estimate_tokens, printable_line};
use assize_core::{Locale, say};

use super::terminal::{BOLD, DIM};

const BAR_WIDTH: u64 = 24;

/// Where the tokens went, a layer a line.
pub fn spending(pack: &Pack, locale: Locale) -> String {
    let layers = &pack.layers;
    let sizes = [
        (1, json_bytes(&layers.l0)),
        (layers.l1.outline.len(), json_bytes(&layers.l1)),
        (layers.l2.files.len(), json_bytes(&layers.l2)),
        (layers.l3.relevant_snippets.len(), json_bytes(&layers.l3)),
        (layers.l4.summaries.len(), json_bytes(&layers.l4)),
        (layers.l5.history.len(), json_bytes(&layers.l5)),
        (layers.l6.attachments.len(), json_bytes(&layers.l6)),
    ];
    let [layer, items, tokens] = ["column-layer", "column-items", "column-tokens"].map(|key| say!(locale, key));
    let mut table = format!("{DIM}{layer:16}{items:>7}{tokens:>9}{DIM:#}\n");
    for (number, (items, bytes)) in sizes.into_iter().enumerate() {
        let name = say!(locale, &format!("layer-{number}"));
        let tokens = estimate_tokens(bytes);
        let bar = "█".repeat((tokens * BAR_WIDTH / pack.estimated_tokens) as usize);
        table.push_str(format!("L{number} {name:13}{items:>7}{tokens:>9}  {bar}").trim_end());
        table.push('\n');
    }
    let used = pack.estimated_tokens;
    let budget = pack.budget.tokens;
    let files = layers.l7.manifest.files.len();
    let total = say!(locale, "pack-total", used = used, budget = budget, files = files, dropped = pack.dropped.len());
    table + &format!("{BOLD}{}{BOLD:#} {total}\n", pack.id)
}

pub fn hits(hits: &[Snippet], most_lines: usize, locale: Locale) -> String {
    let hit = |hit: &Snippet| {
        let lines =
            (hit.start_line..).zip(hit.text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(most_lines);
        let lines = lines.map(|(number, line)| {
            format!("{DIM}{number:>5}{DIM:#} {}\n", printable_line(&clip(&line.replace('\t', "    "), 140)))
        });
        format!(
            "{BOLD}{}:{}-{}{BOLD:#}\n{}",
            printable_line(&hit.path),
            hit.start_line,
            hit.end_line,
            lines.collect::<String>()
        )
    };
    if hits.is_empty() { say!(locale, "no-hits") + "\n" } else { hits.iter().map(hit).collect::<Vec<_>>().join("\n") }
}
