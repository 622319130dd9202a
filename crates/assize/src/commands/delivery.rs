//! Where the record of a review or a scan goes, and in which forms.

use std::path::{Path, PathBuf};

use assize_core::audit::Audit;
use assize_core::memory::Memory;
use assize_core::text::clip;
use assize_core::{Locale, Problem, Reason, say};
use assize_host::Host;
use assize_review::unfinished_audit;
use assize_workflows::attestation::{SigningKey, attest};

use crate::output_files::{self, EarlierResults, Flag};
use crate::{environment, output, render};

const JOB_SUMMARY: &str = "GITHUB_STEP_SUMMARY";
/// GitHub drops a job summary above 1 MiB.
const MAX_JOB_SUMMARY_BYTES: usize = 1_000_000;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// The audit record alone
    Json,
    Markdown,
    Sarif,
    /// Text, with annotations and the job summary for GitHub Actions
    Github,
    /// A Code Quality report for GitLab CI
    Gitlab,
}

#[derive(clap::Args)]
pub struct OutputFlags {
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Write the audit record to FILE
    #[arg(long, alias = "auditoria", value_name = "FILE", help_heading = "Output")]
    audit: Option<PathBuf>,
    /// Write SARIF 2.1.0 to FILE
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
}

impl OutputFlags {
    pub fn is_json(&self) -> bool {
        matches!(self.format, Format::Json)
    }

    /// Refuses a bad path for any output, and replaces an earlier run's results by an inconclusive record.
    ///
    /// If Assize is killed, that record is what stays. It keeps the earlier review's `memory`.
    pub fn prepare(
        &self,
        attest: Option<&Path>,
        inputs: &[Flag<'_>],
        memory: Option<&Memory>,
    ) -> anyhow::Result<EarlierResults> {
        let job_summary = job_summary(self.format);
        let outputs = [("--audit", self.audit.as_deref()), ("--sarif", self.sarif.as_deref()), ("--attest", attest)];
        output_files::check(&outputs, &[inputs, &[(JOB_SUMMARY, job_summary.as_deref())]].concat())?;

        let unfinished = || {
            let problem = Problem::new(Reason::InternalError, say!(Locale::default(), "not-finished"));
            unfinished_audit(problem, memory.cloned(), None)
        };
        let mut earlier = EarlierResults::default();
        let replaced = earlier
            .replace(self.audit.as_deref(), || output::json(&unfinished()))
            .and_then(|()| earlier.replace(self.sarif.as_deref(), || output::json(&render::sarif(&unfinished()))))
            .and_then(|()| earlier.replace(attest, || output::json(&unfinished())));
        earlier.restore_if_refused(replaced)?;
        Ok(earlier)
    }

    /// Writes `--audit` and `--sarif`, and prints the result. Each is tried even if another fails.
    pub fn deliver(&self, audit: &Audit) -> [anyhow::Result<()>; 3] {
        [
            output::save_result(self.audit.as_deref(), || output::json(audit)),
            output::save_result(self.sarif.as_deref(), || output::json(&render::sarif(audit))),
            show(audit, self.format),
        ]
    }
}

/// The signed attestation that `--attest` asks for.
pub struct Attestation {
    path: PathBuf,
    key: SigningKey,
}

impl Attestation {
    /// Reads the signing key now, so that a missing key is refused before the review.
    pub fn prepare(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { path, key: environment::signing_key()? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, host: &Host, audit: &Audit, exit_code: u8) -> anyhow::Result<()> {
        output::save_result(Some(&self.path), || {
            Ok(attest(host, &self.key, audit, output::json(audit)?.as_bytes(), exit_code)?)
        })
    }
}

fn show(audit: &Audit, format: Format) -> anyhow::Result<()> {
    output::print_result(&match format {
        Format::Text => render::terminal(audit),
        Format::Json => output::json(audit)?,
        Format::Markdown => render::markdown(audit),
        Format::Sarif => output::json(&render::sarif(audit))?,
        Format::Github => render::terminal(audit) + &render::ci::annotations(audit),
        Format::Gitlab => {
            output::print_to_stderr(&render::terminal(audit));
            output::json(&render::ci::code_quality(audit))?
        }
    })?;
    match job_summary(format) {
        Some(path) => output::append(&path, &clip(&render::markdown(audit), MAX_JOB_SUMMARY_BYTES)),
        None => Ok(()),
    }
}

fn job_summary(format: Format) -> Option<PathBuf> {
    if !matches!(format, Format::Github) {
        return None;
    }
    environment::variable(JOB_SUMMARY).filter(|path| !path.is_empty()).map(PathBuf::from)
}
