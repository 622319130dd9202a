//! Renders the comments on a pull request: one summary, and inline comments on the lines of findings.

use assize_core::audit::Audit;
use assize_core::markdown::{code, prose};
use assize_core::{Finding, say};

use super::earlier;
use super::findings::{Defect, status_line};
use super::markdown::{MAX_TESTS_BYTES, defect_footer, defect_in_full, page, proof_in_full};
use super::markdown_layout::labelled_paragraph;
use super::proof::ShownProof;
use super::wording::severity_name;

/// Renders the summary comment.
///
/// `without_inline` are the findings that have no inline comment, so they are shown in full. Each other finding gets
/// one line, and remarks are in a collapsed section below.
pub fn summary(audit: &Audit, without_inline: &[&Finding]) -> String {
    let mut lines = String::new();
    let mut in_full = String::new();
    for finding in audit.findings.iter().filter(|finding| !finding.is_remark()) {
        if without_inline.iter().any(|other| other.fingerprint == finding.fingerprint) {
            in_full.push_str(&defect_in_full(audit, &Defect::single(finding)));
        } else {
            lines.push_str(&list_item(audit, finding));
        }
    }
    let defects = if lines.is_empty() { in_full } else { format!("\n{lines}{in_full}") };
    let mut text = page(audit, &defects);
    if audit.gate.exit_code != 0 {
        text.push_str(&format!("\n<sub>{}</sub>\n", say!(audit.language, "comment-waive-hint")));
    }
    text
}

fn list_item(audit: &Audit, finding: &Finding) -> String {
    let severity = severity_name(finding.severity, audit.language);
    let location = code(&format!("{}:{}", finding.file, finding.line));
    let age = earlier::age(audit, finding).map(|age| format!("{age} · ")).unwrap_or_default();
    let mut item =
        format!("- **{severity}** {location} {} <sub>{age}{}</sub>\n", prose(&finding.message), finding.fingerprint);
    if let Some(proof) = ShownProof::of(audit, finding) {
        let label = say!(audit.language, "label-proof");
        item.push_str(&format!("  - **{label}**: {} {}\n", code(&proof.path), prose(&proof.result)));
    }
    item
}

/// Renders the comment on a finding's own lines. The forge shows the code, and its adapter adds the suggested fix.
pub fn inline(audit: &Audit, finding: &Finding) -> String {
    let locale = audit.language;
    let severity = severity_name(finding.severity, locale);
    let mut text = format!("**{severity}** · {}\n\n{}\n", code(&finding.rule), prose(&finding.message));
    if let Some(help) = &finding.help {
        text.push_str(&labelled_paragraph(&say!(locale, "label-help"), help));
    }
    text.push_str(&proof_in_full(audit, finding, MAX_TESTS_BYTES));
    text + &defect_footer(audit, &Defect::single(finding), &status_line(audit, finding))
}
