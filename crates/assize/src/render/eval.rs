//! Renders the result of `assize eval` for a terminal: the scores, a row for each case, the totals and a legend.

use anstyle::{AnsiColor, Style};
use assize_core::gate::Decision;
use assize_core::text::printable_line;
use assize_core::usage::UsageRecord;
use assize_core::{Locale, say};
use assize_workflows::eval::{Evaluation, Measure, Score, Tally};

use super::terminal_layout::{self, BOLD, DIM, wrapped};
use super::wording::{self, Row, Section};

const COLUMNS: [&str; 10] =
    ["case", "outcome", "labels", "findings", "matched", "precision", "recall", "f1", "tokens", "cost"];
/// The first columns hold text and are aligned left. The others hold numbers and are aligned right.
const TEXT_COLUMNS: usize = 2;

/// The cells of one row in the table of cases.
type Cells = [String; COLUMNS.len()];

pub fn terminal(evaluation: &Evaluation) -> String {
    let headline = headline(evaluation);
    let cases = wording::escape_pass_phrase(&case_table(evaluation));
    let unmeasured = terminal_layout::section(&unmeasured(evaluation), AnsiColor::Yellow.on_default().bold());
    let totals = terminal_layout::table(&totals(evaluation));
    let legend = wrapped(&legend(evaluation), "", "");
    format!("{headline}\n{cases}{unmeasured}{totals}\n{DIM}{legend}{DIM:#}\n")
}

/// Says whether every case was measured, and gives the overall scores.
fn headline(Evaluation { language: locale, total, .. }: &Evaluation) -> String {
    let (mark, color, key) = match total.inconclusive {
        0 => ('✓', AnsiColor::Green, "eval-whole"),
        _ => ('?', AnsiColor::Yellow, "eval-partial"),
    };
    let [precision, recall, f1] = ratios(total.score);
    let mut parts = vec![
        say!(*locale, key, count = total.cases, inconclusive = total.inconclusive),
        say!(*locale, "eval-scores", precision = precision, recall = recall, f1 = f1),
    ];
    if total.usage.scripted {
        parts.push(say!(*locale, "verdict-scripted"));
    }
    terminal_layout::headline(mark, color, &parts.join(" "))
}

fn totals(evaluation: &Evaluation) -> Vec<Row> {
    let locale = evaluation.language;
    let total = &evaluation.total;
    let mut rows = vec![(say!(locale, "row-model"), total.usage.model.clone())];
    // Only mined cases are of these two kinds.
    for (kind, tally) in [("regressions", total.regressions), ("lasting", total.lasting)] {
        let Tally { cases, blocked, named, .. } = tally;
        if cases > 0 {
            let counts = say!(locale, &format!("eval-{kind}-counts"), cases = cases, blocked = blocked, named = named);
            rows.push((say!(locale, &format!("eval-{kind}")), counts));
        }
    }
    rows.extend([
        (say!(locale, "eval-false-blocks"), say!(locale, "eval-share", part = total.false_blocks, all = total.cases)),
        (say!(locale, "eval-inconclusive"), say!(locale, "eval-share", part = total.inconclusive, all = total.cases)),
        (say!(locale, "row-tokens"), wording::usage(&total.usage, locale)),
    ]);
    rows
}

/// Explains what the figures mean. If any case was mined, it also warns that mined labels are noisy.
fn legend(evaluation: &Evaluation) -> String {
    let locale = evaluation.language;
    let legend = say!(locale, "eval-key", lines = evaluation.tolerance_lines);
    let mined_cases = evaluation.total.regressions.cases + evaluation.total.lasting.cases;
    if mined_cases > 0 { format!("{legend} {}", say!(locale, "eval-noisy")) } else { legend }
}

/// Formats the precision, the recall and F1. A ratio that is undefined is shown as `-`.
fn ratios(score: Score) -> [String; 3] {
    [score.precision, score.recall, score.f1].map(|ratio| ratio.map_or("-".into(), |ratio| format!("{ratio:.3}")))
}

fn cells(name: &str, outcome: String, score: Score, usage: &UsageRecord) -> Cells {
    let [precision, recall, f1] = ratios(score);
    let [labels, findings, matched] = [score.labels, score.predictions, score.matched].map(|count| count.to_string());
    let tokens = usage.input_tokens.saturating_add(usage.output_tokens).to_string();
    let cost = usage.cost_usd.map_or("-".into(), |cost| format!("{cost:.4}"));
    [printable_line(name), outcome, labels, findings, matched, precision, recall, f1, tokens, cost]
}

fn outcome(case: &Measure, locale: Locale) -> String {
    match case.decision {
        Decision::Blocked if case.false_block => say!(locale, "eval-outcome-false-block"),
        Decision::Blocked => say!(locale, "eval-outcome-blocked"),
        Decision::Inconclusive => say!(locale, "eval-outcome-inconclusive"),
        Decision::Pass | Decision::Waived => say!(locale, "eval-outcome-pass"),
    }
}

/// Renders the table with a heading, one row for each case, and the total.
fn case_table(Evaluation { language: locale, total, cases, .. }: &Evaluation) -> String {
    let mut rows = vec![(DIM, COLUMNS.map(|column| say!(*locale, &format!("eval-column-{column}"))))];
    for case in cases {
        rows.push((Style::new(), cells(&case.name, outcome(case, *locale), case.score, &case.usage)));
    }
    rows.push((BOLD, cells(&say!(*locale, "eval-total"), String::new(), total.score, &total.usage)));

    let widths: [usize; COLUMNS.len()] =
        std::array::from_fn(|column| rows.iter().map(|(_, row)| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().map(|(style, row)| format!("{style}{}{style:#}\n", aligned(row, &widths))).collect()
}

fn aligned(row: &Cells, widths: &[usize]) -> String {
    let mut padded = Vec::new();
    for (column, cell) in row.iter().enumerate() {
        let padding = " ".repeat(widths[column] - cell.chars().count());
        padded.push(if column < TEXT_COLUMNS { format!("{cell}{padding}") } else { format!("{padding}{cell}") });
    }
    padded.join("  ")
}

/// Lists the cases whose review was inconclusive, each with its reasons.
fn unmeasured(evaluation: &Evaluation) -> Section {
    let explained = |case: &Measure| {
        let reasons: Vec<&str> = case.reasons.iter().map(|reason| reason.as_str()).collect();
        let detail = case.problems.first().map(|problem| format!(": {}", problem.detail)).unwrap_or_default();
        format!("{} ({}){detail}", case.name, reasons.join(", "))
    };
    let cases = evaluation.cases.iter().filter(|case| case.decision == Decision::Inconclusive);
    (say!(evaluation.language, "eval-unmeasured"), cases.map(explained).collect())
}
