//! The comments on a pull request.

use assize_core::audit::FullAudit;
use assize_core::markdown::{code, prose};
use assize_core::{Finding, Locale, say};

use super::markdown::{details, page};
use super::words::{self, Defect};

/// The summary: `in_full` are the findings that have no inline comment, and the others get a line each.
pub fn summary(audit: &FullAudit, in_full: &[&Finding]) -> String {
    let locale = audit.language;
    let is_in_full = |finding: &Finding| in_full.iter().any(|other| other.fingerprint == finding.fingerprint);
    let line = |finding: &Finding| {
        let (severity, place) = (
            say!(locale, &format!("severity-{}", finding.severity)),
            code(&format!("{}:{}", finding.file, finding.line)),
        );
        format!("- **{severity}** {place} {} <sub>{}</sub>\n", prose(&finding.message), finding.fingerprint)
    };
    let mut findings: String = audit.findings.iter().filter(|finding| !is_in_full(finding)).map(line).collect();
    findings.insert_str(0, if findings.is_empty() { "" } else { "\n" });
    findings.extend(in_full.iter().map(|finding| details(&Defect { finding, echoes: Vec::new() }, locale)));
    let hint = (audit.gate.exit_code != 0).then(|| format!("\n<sub>{}</sub>\n", say!(locale, "comment-waive-hint")));
    page(audit, &findings) + &hint.unwrap_or_default()
}

/// The comment on a finding's own lines. The forge shows the code, and adds the suggestion.
pub fn inline(finding: &Finding, locale: Locale) -> String {
    let severity = say!(locale, &format!("severity-{}", finding.severity));
    let help = finding.help.as_ref().map(|help| format!("\n**{}**: {}\n", say!(locale, "label-help"), prose(help)));
    let standing = prose(&words::standing(finding, locale));
    format!(
        "**{severity}** · {}\n\n{}\n{}\n<sub>{standing}</sub>\n",
        code(&finding.rule),
        prose(&finding.message),
        help.unwrap_or_default()
    )
}
