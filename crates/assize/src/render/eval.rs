//! An evaluation: whether it is whole, a row for each case, the totals, and what the figures mean.

use anstyle::{AnsiColor, Style};
use assize_core::audit::UsageRecord;
use assize_core::gate::Decision;
use assize_core::text::printable_line;
use assize_core::{Locale, say};
use assize_workflows::eval::{Evaluation, Measure, Score, Tally};

use super::terminal::{self, BOLD, DIM, wrapped};
use super::words::{self, Section};

const HEADINGS: [&str; 10] =
    ["case", "outcome", "labels", "findings", "matched", "precision", "recall", "f1", "tokens", "cost"];
/// The columns that hold words; the rest hold numbers.
const LEFT_ALIGNED: usize = 2;

type Row = [String; HEADINGS.len()];

pub fn terminal(evaluation: &Evaluation) -> String {
    let (locale, total) = (evaluation.language, &evaluation.total);
    let mut facts = vec![(say!(locale, "row-model"), total.usage.model.clone())];
    for (kind, Tally { cases, blocked, named, .. }) in [("regressions", total.regressions), ("lasting", total.lasting)]
    {
        let counts = say!(locale, &format!("eval-{kind}-counts"), cases = cases, blocked = blocked, named = named);
        facts.extend((cases > 0).then(|| (say!(locale, &format!("eval-{kind}")), counts)));
    }
    facts.extend([
        (say!(locale, "eval-false-blocks"), say!(locale, "eval-share", part = total.false_blocks, all = total.cases)),
        (say!(locale, "eval-inconclusive"), say!(locale, "eval-share", part = total.inconclusive, all = total.cases)),
        (say!(locale, "row-tokens"), words::usage(&total.usage, locale)),
    ]);
    let mut key = say!(locale, "eval-key", lines = evaluation.tolerance_lines);
    key.extend((total.regressions.cases + total.lasting.cases > 0).then(|| format!(" {}", say!(locale, "eval-noisy"))));
    let key = wrapped(&key, "", "");
    let unmeasured = terminal::section(&unmeasured(evaluation), AnsiColor::Yellow.on_default().bold());
    let headline = headline(evaluation);
    let table = words::without_clean_claim(&table(evaluation));
    format!("{headline}\n{table}{unmeasured}{}\n{DIM}{key}{DIM:#}\n", terminal::rows(&facts))
}

fn headline(Evaluation { language: locale, total, .. }: &Evaluation) -> String {
    let (mark, color, key) = match total.inconclusive {
        0 => ('✓', AnsiColor::Green, "eval-whole"),
        _ => ('?', AnsiColor::Yellow, "eval-partial"),
    };
    let [precision, recall, f1] = ratios(total.score);
    let mut parts = vec![say!(*locale, key, count = total.cases, inconclusive = total.inconclusive)];
    parts.push(say!(*locale, "eval-scores", precision = precision, recall = recall, f1 = f1));
    parts.extend(total.usage.scripted.then(|| say!(*locale, "verdict-scripted")));
    terminal::headline(mark, color, &parts.join(" "))
}

fn ratios(score: Score) -> [String; 3] {
    [score.precision, score.recall, score.f1].map(|ratio| ratio.map_or("-".into(), |ratio| format!("{ratio:.3}")))
}

fn row(name: &str, outcome: String, score: Score, usage: &UsageRecord) -> Row {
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

fn table(Evaluation { language: locale, total, cases, .. }: &Evaluation) -> String {
    let mut rows = vec![(DIM, HEADINGS.map(|heading| say!(*locale, &format!("eval-column-{heading}"))))];
    rows.extend(
        cases.iter().map(|case| (Style::new(), row(&case.name, outcome(case, *locale), case.score, &case.usage))),
    );
    rows.push((BOLD, row(&say!(*locale, "eval-total"), String::new(), total.score, &total.usage)));
    let widths: [usize; HEADINGS.len()] =
        std::array::from_fn(|column| rows.iter().map(|(_, row)| row[column].chars().count()).max().unwrap_or(0));
    let line = |(style, row): &(Style, Row)| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < LEFT_ALIGNED { format!("{cell}{padding}") } else { padding + cell }
        });
        format!("{style}{}{style:#}\n", cells.collect::<Vec<_>>().join("  "))
    };
    rows.iter().map(line).collect()
}

fn unmeasured(evaluation: &Evaluation) -> Section {
    let explained = |case: &Measure| {
        let reasons: Vec<&str> = case.reasons.iter().map(|reason| reason.as_str()).collect();
        let detail = case.problems.first().map(|problem| format!(": {}", problem.detail)).unwrap_or_default();
        format!("{} ({}){detail}", case.name, reasons.join(", "))
    };
    let cases = evaluation.cases.iter().filter(|case| case.decision == Decision::Inconclusive);
    (say!(evaluation.language, "eval-unmeasured"), cases.map(explained).collect())
}
