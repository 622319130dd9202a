//! Renders a review as Markdown, for a comment on a pull request or a job summary.

use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::markdown::{block, code, prose};
use assize_core::{Finding, say};
use assize_syntax::{Language, extension};

use super::findings::{self, Defect};
use super::markdown_layout::{collapsed, collapsed_section, labelled_paragraph, section};
use super::proof::{self, ShownProof};
use super::wording::{escape_pass_phrase, severity_name};
use super::{council, earlier, facts, summary};
use crate::change_summary::change_summary;

/// The most that all the tests take together. Beside its hidden state, a summary comment may have only 24,000 bytes.
pub(super) const MAX_TESTS_BYTES: usize = 12_000;

pub fn markdown(audit: &Audit) -> String {
    let defects: String = findings::defects(audit).iter().map(|defect| defect_in_full(audit, defect)).collect();
    page(audit, &defects)
}

/// Renders the whole review. The caller chooses how the defects look, and passes them as finished Markdown.
pub(super) fn page(audit: &Audit, defects: &str) -> String {
    let mark = match audit.gate.decision {
        Decision::Pass => '✅',
        Decision::Inconclusive => '❔',
        Decision::Waived => '❕',
        Decision::Blocked => '❌',
    };
    let mut body = String::new();
    for line in [change_summary(audit), earlier::progress(audit)].into_iter().flatten() {
        body.push_str(&format!("\n{}\n", prose(&line)));
    }
    // What was not checked comes first, so that it survives when a comment is truncated to a size limit.
    body.push_str(&section(&summary::unchecked(audit)));
    body.push_str(defects);
    body.push_str(&section(&earlier::fixed(audit)));
    body.push_str(&collapsed_section(&findings::remarks(audit)));
    for advice in summary::advice(audit) {
        body.push_str(&section(&advice));
    }
    body.push_str(&section(&summary::notes(audit)));
    if let Some(board) = &audit.council {
        // The extra `#` moves the council's heading down one level.
        body.push_str(&format!("\n#{}", council::markdown(board)));
    }
    body.push_str("\n---\n\n");
    for (label, value) in facts::rows(audit) {
        body.push_str(&format!("- **{label}**: {}\n", prose(&value)));
    }
    // The headline is not escaped. It has only Assize's own text, and scripts search it for codes such as `no_quorum`.
    format!("## {mark} {}\n{}", summary::headline(audit), escape_pass_phrase(&body))
}

/// Renders a defect with its message, its code, the suggested fix and its status.
pub(super) fn defect_in_full(audit: &Audit, defect: &Defect<'_>) -> String {
    let locale = audit.language;
    let finding = defect.finding;
    let severity = severity_name(finding.severity, locale);
    let location = code(&format!("{}:{}", finding.file, finding.line));
    let mut text = format!("\n#### {severity} · {location} · {}\n\n{}\n", code(&finding.rule), prose(&finding.message));
    if let Some(excerpt) = &finding.excerpt {
        let numbered_lines: String = (excerpt.start_line..)
            .zip(excerpt.text.lines())
            .map(|(number, line)| format!("{number} | {line}\n"))
            .collect();
        text.push_str(&format!("\n{}", block("", &numbered_lines)));
    }
    if let Some(help) = &finding.help {
        text.push_str(&labelled_paragraph(&say!(locale, "label-help"), help));
    }
    if let Some(fix) = &finding.fix {
        let added_lines: String = fix.lines().map(|line| format!("+{line}\n")).collect();
        text.push_str(&format!("\n**{}**:\n\n{}", proof::fix_label(audit, finding), block("diff", &added_lines)));
    }
    text.push_str(&proof_in_full(audit, finding, proof::share_of_each_test(audit, MAX_TESTS_BYTES)));
    text + &defect_footer(audit, defect, &findings::status_line_with_age(audit, finding))
}

/// Renders a finding's proof, if it has one: the result, the failure, the command, and the test in a fold.
pub(super) fn proof_in_full(audit: &Audit, finding: &Finding, max_test_bytes: usize) -> String {
    let Some(proof) = ShownProof::of(audit, finding) else { return String::new() };
    let locale = audit.language;
    let mut text = format!("\n**{}**: {} {}\n", say!(locale, "label-proof"), code(&proof.path), prose(&proof.result));
    if !proof.failure.is_empty() {
        text.push_str(&format!("\n{}", block("", &proof.failure)));
    }
    text.push_str(&format!("\n**{}**: {}\n", say!(locale, "label-repeat"), code(&proof.command)));

    let (test, note) = proof.clipped_test(max_test_bytes);
    // After a fence, a forge acts on words such as `suggestion`, so only a known language is named.
    let language = if Language::of_path(&proof.path).is_some() { extension(&proof.path) } else { String::new() };
    let mut folded = if test.is_empty() { String::new() } else { block(&language, &test) };
    if let Some(note) = note {
        folded.push_str(&format!("\n{}\n", prose(&note)));
    }
    text + &collapsed(&say!(locale, "label-test"), &folded)
}

/// Renders the notes on a defect, and then `status_line` in small print.
pub(super) fn defect_footer(audit: &Audit, defect: &Defect<'_>, status_line: &str) -> String {
    let notes = findings::notes(audit, defect.finding, &defect.duplicates);
    let notes: String = notes.iter().map(|(label, text)| labelled_paragraph(label, text)).collect();
    format!("{notes}\n<sub>{}</sub>\n", prose(status_line))
}
