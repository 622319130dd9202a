//! A review for a terminal: the verdict first, then each finding on its source lines.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::text::{printable, printable_line};
use assize_core::{Severity, say};

use super::earlier;
use super::findings::{self, Defect};
use super::words::{self, Section};

const WIDTH: usize = 110;
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

pub fn terminal(audit: &Audit) -> String {
    let (mark, color) = match audit.gate.decision {
        Decision::Pass => ('✓', AnsiColor::Green),
        Decision::Inconclusive => ('?', AnsiColor::Yellow),
        Decision::Waived => ('!', AnsiColor::Yellow),
        Decision::Blocked => ('✗', AnsiColor::Red),
    };
    let subject = words::change(audit).into_iter().chain(earlier::progress(audit));
    let mut body: String = subject.map(|line| format!("  {DIM}{}{DIM:#}\n", printable_line(&line))).collect();
    for defect in findings::defects(audit) {
        body.push_str(&format!("\n{}\n", finding(audit, &defect)));
    }
    body.push_str(&section(&earlier::fixed(audit), AnsiColor::Green.on_default().bold()));
    body.push_str(&section(&findings::remarks(audit), DIM.bold()));
    body.push_str(&section(&words::unchecked(audit), AnsiColor::Yellow.on_default().bold()));
    body.extend(words::advice(audit).iter().map(|advice| section(advice, BOLD)));
    body.extend(audit.council.iter().map(|council| format!("\n{}", super::council::terminal(council))));
    body.push_str(&rows(&words::facts(audit)));
    headline(mark, color, &words::headline(audit)) + &words::without_clean_claim(&body)
}

pub(super) fn headline(mark: char, color: AnsiColor, text: &str) -> String {
    let style = color.on_default().bold();
    format!("{style}{mark} {}{style:#}\n", printable_line(text))
}

/// Untrusted text, wrapped. It is made safe after wrapping, which decides what starts a line.
pub fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    let options =
        textwrap::Options::new(WIDTH).initial_indent(first_indent).subsequent_indent(indent).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    printable(&textwrap::fill(&words::without_clean_claim(text.trim()), options))
}

pub(super) fn section((heading, items): &Section, style: Style) -> String {
    let (first, rest) = if items.len() == 1 { ("  ", "  ") } else { ("  - ", "    ") };
    let lines: String = items.iter().map(|item| wrapped(item, first, rest) + "\n").collect();
    if items.is_empty() { lines } else { format!("\n{style}{heading}{style:#}\n{lines}") }
}

pub(super) fn rows(rows: &[(String, String)]) -> String {
    let width = rows.iter().map(|(label, _)| label.chars().count() + 2).max().unwrap_or(0);
    let indent = " ".repeat(width);
    let row = |(label, value): &(String, String)| {
        format!("{DIM}{:width$}{DIM:#}{}\n", printable_line(label), wrapped(value, &indent, &indent).trim_start())
    };
    if rows.is_empty() { String::new() } else { format!("\n{}", rows.iter().map(row).collect::<String>()) }
}

fn finding(audit: &Audit, Defect { finding, echoes }: &Defect<'_>) -> String {
    let locale = audit.language;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let name = say!(locale, &format!("severity-{}", finding.severity));
    let title =
        level.with_name(name).primary_title(wrapped(&finding.message, "", "")).id(printable_line(&finding.rule));
    let path = printable_line(&finding.file);
    let source = finding.excerpt.as_ref().map(|excerpt| (printable(&excerpt.text), excerpt.start_line as usize));
    let mut group = Group::with_title(title);
    group = match source.as_ref().filter(|(text, _)| !text.trim().is_empty()) {
        Some((text, start)) => {
            let code = AnnotationKind::Primary.span(text.len() - text.trim_start().len()..text.trim_end().len());
            group.element(Snippet::source(text).path(&path).line_start(*start).fold(false).annotation(code))
        }
        None => group.element(Origin::path(&path).line(finding.line as usize)),
    };
    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.with_name(say!(locale, "label-help")).message(wrapped(help, "", "")));
    }
    if let Some(fix) = &finding.fix {
        group =
            group.element(Level::HELP.with_name(say!(locale, "label-fix")).message(printable(&textwrap::dedent(fix))));
    }
    group = group.element(Level::NOTE.no_name().message(wrapped(&findings::dated_standing(audit, finding), "", "")));
    for (label, text) in findings::notes(audit, finding, echoes) {
        group = group.element(Level::NOTE.with_name(label).message(wrapped(&text, "", "")));
    }
    Renderer::styled().term_width(WIDTH + 30).render(&[group])
}
