//! Renders the size of a context pack, and search hits, for a terminal.

use assize_core::pack::{Pack, Snippet, json_bytes};
use assize_core::text::{clip, estimate_tokens, printable_line};
use assize_core::{Locale, say};

use super::terminal_layout::{BOLD, DIM};

/// The length of the bar for a layer that takes all of the pack's tokens.
const BAR_WIDTH: u64 = 24;
const MAX_HIT_LINE_BYTES: usize = 140;

/// Renders a table of the items and tokens in each layer of the pack, and then the totals.
pub fn token_table(pack: &Pack, locale: Locale) -> String {
    let layers = &pack.layers;
    let items_and_bytes = [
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
    for (number, (items, bytes)) in items_and_bytes.into_iter().enumerate() {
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

/// Renders each hit's location and its first `max_lines` lines that are not blank.
pub fn hits(hits: &[Snippet], max_lines: usize, locale: Locale) -> String {
    if hits.is_empty() {
        return say!(locale, "no-hits") + "\n";
    }
    hits.iter().map(|snippet| hit(snippet, max_lines)).collect::<Vec<_>>().join("\n")
}

fn hit(snippet: &Snippet, max_lines: usize) -> String {
    let path = printable_line(&snippet.path);
    let mut text = format!("{BOLD}{path}:{}-{}{BOLD:#}\n", snippet.start_line, snippet.end_line);
    let numbered_lines = (snippet.start_line..).zip(snippet.text.lines());
    for (number, line) in numbered_lines.filter(|(_, line)| !line.trim().is_empty()).take(max_lines) {
        let line = printable_line(&clip(&line.replace('\t', "    "), MAX_HIT_LINE_BYTES));
        text.push_str(&format!("{DIM}{number:>5}{DIM:#} {line}\n"));
    }
    text
}
