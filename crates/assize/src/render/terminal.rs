//! Renders a review for a terminal: the verdict first, then each finding with its source lines.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::AnsiColor;
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::text::{printable, printable_line};
use assize_core::{Severity, say};

use super::findings::{self, Defect};
use super::proof::{self, MAX_UNFOLDED_TEST_BYTES, ShownProof};
use super::terminal_layout::{BOLD, DIM, WIDTH, headline, section, table, wrapped};
use super::wording::{escape_pass_phrase, severity_name};
use super::{council, earlier, facts, summary};
use crate::change_summary::change_summary;

/// The most that all the tests of a review take together.
const MAX_TESTS_BYTES: usize = 10_000;

pub fn terminal(audit: &Audit) -> String {
    render(audit, proof::share_of_each_test(audit, MAX_TESTS_BYTES).min(MAX_UNFOLDED_TEST_BYTES))
}

/// Renders a review without colours, for a reader that takes `max_bytes`. If it is too long, the tests' code is left out.
pub fn terminal_within(audit: &Audit, max_bytes: usize) -> String {
    let plain = |text: String| anstream::adapter::strip_str(&text).to_string();
    let whole = plain(terminal(audit));
    if whole.len() <= max_bytes { whole } else { plain(render(audit, 0)) }
}

fn render(audit: &Audit, max_test_bytes: usize) -> String {
    let (mark, color) = match audit.gate.decision {
        Decision::Pass => ('✓', AnsiColor::Green),
        Decision::Inconclusive => ('?', AnsiColor::Yellow),
        Decision::Waived => ('!', AnsiColor::Yellow),
        Decision::Blocked => ('✗', AnsiColor::Red),
    };
    let mut body = String::new();
    for line in [change_summary(audit), earlier::progress(audit)].into_iter().flatten() {
        body.push_str(&format!("  {DIM}{}{DIM:#}\n", printable_line(&line)));
    }
    for defect in findings::defects(audit) {
        body.push_str(&format!("\n{}\n", diagnostic(audit, &defect, max_test_bytes)));
    }
    body.push_str(&section(&earlier::fixed(audit), AnsiColor::Green.on_default().bold()));
    body.push_str(&section(&findings::remarks(audit), DIM.bold()));
    body.push_str(&section(&summary::unchecked(audit), AnsiColor::Yellow.on_default().bold()));
    for advice in summary::advice(audit) {
        body.push_str(&section(&advice, BOLD));
    }
    if let Some(board) = &audit.council {
        body.push_str(&format!("\n{}", council::terminal(board)));
    }
    body.push_str(&table(&facts::rows(audit)));
    headline(mark, color, &summary::headline(audit)) + &escape_pass_phrase(&body)
}

/// Renders one defect in the style of a compiler's diagnostic.
fn diagnostic(audit: &Audit, Defect { finding, duplicates }: &Defect<'_>, max_test_bytes: usize) -> String {
    let locale = audit.language;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level
        .with_name(severity_name(finding.severity, locale))
        .primary_title(wrapped(&finding.message, "", ""))
        .id(printable_line(&finding.rule));
    let mut group = Group::with_title(title);

    let path = printable_line(&finding.file);
    let source = finding.excerpt.as_ref().map(|excerpt| (printable(&excerpt.text), excerpt.start_line as usize));
    group = match &source {
        Some((code, start_line)) if !code.trim().is_empty() => {
            let indent_bytes = code.len() - code.trim_start().len();
            let underline = AnnotationKind::Primary.span(indent_bytes..code.trim_end().len());
            group.element(Snippet::source(code).path(&path).line_start(*start_line).fold(false).annotation(underline))
        }
        _ => group.element(Origin::path(&path).line(finding.line as usize)),
    };

    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.with_name(say!(locale, "label-help")).message(wrapped(help, "", "")));
    }
    if let Some(fix) = &finding.fix {
        let fix = printable(&textwrap::dedent(fix));
        group = group.element(Level::HELP.with_name(proof::fix_label(audit, finding)).message(fix));
    }
    if let Some(proof) = ShownProof::of(audit, finding) {
        for (label, text) in proof.rows(max_test_bytes) {
            group = group.element(Level::NOTE.with_name(label).message(printable(&text)));
        }
    }
    let status = findings::status_line_with_age(audit, finding);
    group = group.element(Level::NOTE.no_name().message(wrapped(&status, "", "")));
    for (label, text) in findings::notes(audit, finding, duplicates) {
        group = group.element(Level::NOTE.with_name(label).message(wrapped(&text, "", "")));
    }
    Renderer::styled().term_width(WIDTH + 30).render(&[group])
}
