//! `assize eval`: reviews labelled changes, and compares the findings with the labels.
//!
//! `cases` parses the labelled changes, `locate` finds their repositories, `score` matches findings to labels, and
//! `record` builds the report. `mine` and `code_edits` create cases from a repository's history.

mod cases;
mod code_edits;
mod locate;
mod mine;
mod options;
mod record;
mod score;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use assize_config::{LoadedConfig, Overrides};
use assize_conversation::UsageMark;
use assize_core::audit::Audit;
use assize_core::usage::UsageRecord;
use assize_core::{Locale, Problem, Reason, say};
use assize_git::GitError;
use assize_host::files::{read_file, real_path};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Model};
use assize_review::{Interim, unfinished_audit};
use cases::Case;
pub use cases::MinedKind;
pub use mine::{MinedCase, MinedLabel, mine};
pub use options::Options;
pub use record::{Evaluation, Measure, Tally, Total};
pub use score::{Label, Score};

const MAX_CASES_BYTES: u64 = 256 << 20;
const NO_MODEL: &str = "eval measures a model, and none is configured; set ASSIZE_PROVIDER or ASSIZE_BASE_URL, and \
                        ASSIZE_MODEL or --model";

/// Reviews each case in turn. Every case is parsed, and its repository is found, before any model call is paid for.
pub fn evaluate(host: &Host, options: &Options) -> Result<Evaluation, Refusal> {
    let source = read_file(&host.dir.join(&options.cases), MAX_CASES_BYTES)?;
    let mut cases = cases::parse(&options.cases.display().to_string(), &source)?;
    cases.truncate(options.limit.map_or(usize::MAX, NonZeroUsize::get));
    // A fallback's answers would be scored as this model's.
    let host = &Host { models: host.models.clone().without_fallbacks(), ..host.clone() };
    let model = connect_model(host)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    // Each review runs in its own repository, where a relative path would name another file.
    let config = options.config.as_ref().map(|path| real_path(&host.dir.join(path))).transpose()?;
    let options = &Options { config, ..options.clone() };
    let locale = report_language(host, options)?;
    let dirs = match cases.iter().map(|case| locate::find_repository(host, options, case)).collect() {
        // After a timeout there is still a report, in which every case has timed out.
        Err(Refusal::Git(GitError::TimedOut)) => Vec::new(),
        dirs => dirs?,
    };

    let mut spent = UsageMark::now(&ledger).since(&[model.as_ref()], &[]);
    let mut measures = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        host.progress.log(&say!(locale, "eval-case", number = index + 1, count = cases.len(), name = case.name()));
        let record = match dirs.get(index) {
            Some(dir) if !host.is_out_of_time() => review_case(host, options, case, dir, &spent)?,
            _ => Interim::default().report(Reason::Timeout).audit,
        };
        add_usage(&mut spent, &record.usage);
        measures.push(Measure::new(case, record));
    }
    Ok(Evaluation::new(locale, measures, spent))
}

fn connect_model(host: &Host) -> Result<Arc<dyn Model>, Refusal> {
    match host.models.connect()? {
        Availability::Ready(model) => Ok(model),
        Availability::NotConfigured => Err(Refusal::Usage(NO_MODEL.to_owned())),
        Availability::Withheld(name) => {
            Err(Refusal::Usage(format!("eval measures a model, but {name} is empty; give it a value")))
        }
    }
}

/// Returns the language that the `--config` file sets or, without that option, the current project's.
fn report_language(host: &Host, options: &Options) -> Result<Locale, Refusal> {
    let Some(path) = options.config.as_deref() else { return Ok(assize_config::language(&host.dir)) };
    let overrides = Overrides::read(host, Some(path), None, None)?;
    Ok(LoadedConfig::outside_git(&host.dir, &overrides)?.config.review.language)
}

/// Reviews one case in the repository at `dir`, with what is left of the cost limit after `spent`.
fn review_case(host: &Host, options: &Options, case: &Case, dir: &Path, spent: &UsageRecord) -> Result<Audit, Refusal> {
    let mut asked = assize_review::Options::new(locate::change(case));
    asked.config = options.config.clone();
    asked.require_model = true;
    asked.max_cost_usd = options.max_cost_usd.map(|cap| (cap - spent.cost_usd.unwrap_or_default()).max(0.0));
    match assize_review::review(&Host { dir: dir.to_owned(), ..host.clone() }, &asked, &Interim::default()) {
        Ok(report) => Ok(report.audit),
        Err(refusal) if spent.calls == 0 => Err(refusal),
        // Returning the error now would discard the results that have been paid for.
        Err(refusal) => Ok(unfinished_audit(Problem::new(Reason::RepositoryFailure, refusal.to_string()), None, None)),
    }
}

fn add_usage(total: &mut UsageRecord, usage: &UsageRecord) {
    total.calls += usage.calls;
    total.input_tokens = total.input_tokens.saturating_add(usage.input_tokens);
    total.cached_tokens = total.cached_tokens.saturating_add(usage.cached_tokens);
    total.output_tokens = total.output_tokens.saturating_add(usage.output_tokens);
    total.cost_usd = total.cost_usd.map(|cost| cost + usage.cost_usd.unwrap_or_default());
}
