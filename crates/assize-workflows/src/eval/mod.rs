//! `assize eval`: review labelled changes, and compare the findings with the labels.

mod cases;
mod locate;
mod mine;
mod past;
mod record;
mod score;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use assize_config::{LoadedConfig, Overrides};
use assize_conversation::UsageMark;
use assize_core::audit::{Audit, UsageRecord};
use assize_core::{Problem, Reason, say};
use assize_git::GitError;
use assize_host::files::{read_file, real_path};
use assize_host::{Host, Refusal};
use assize_model::Availability;
use assize_review::{Interim, unfinished_audit};
use cases::Case;
pub use cases::Mined;
pub use mine::{MinedCase, MinedLabel, mine};
pub use record::{Evaluation, Measure, Tally, Total};
pub use score::{Place, Score};

const MAX_CASES_BYTES: u64 = 256 << 20;
const NO_MODEL: &str = "eval measures a model, and none is configured; set ASSIZE_PROVIDER or ASSIZE_BASE_URL, and \
                        ASSIZE_MODEL or --model";

/// What the operator asks of an evaluation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The labelled changes, as JSON Lines.
    pub cases: PathBuf,
    /// The folder that holds clones, as `OWNER/NAME` or `NAME`.
    pub repos: Option<PathBuf>,
    /// A configuration file that replaces every repository's.
    pub config: Option<PathBuf>,
    /// The cap on all the cases together.
    pub max_cost_usd: Option<f64>,
    /// Takes only so many cases, from the top.
    pub limit: Option<NonZeroUsize>,
}

/// Reviews each case in turn. All of them are read and found before the first call is paid for.
pub fn evaluate(host: &Host, options: &Options) -> Result<Evaluation, Refusal> {
    let source = read_file(&host.dir.join(&options.cases), MAX_CASES_BYTES)?;
    let mut cases = cases::parse(&options.cases.display().to_string(), &source)?;
    cases.truncate(options.limit.map_or(usize::MAX, NonZeroUsize::get));
    // A fallback's answers would be scored as this model's.
    let host = &Host { models: host.models.clone().without_fallbacks(), ..host.clone() };
    let model = match host.models.connect()? {
        Availability::Ready(model) => model,
        Availability::NotConfigured => return Err(Refusal::Usage(NO_MODEL.to_owned())),
        Availability::Withheld(name) => {
            return Err(Refusal::Usage(format!("eval measures a model, but {name} is empty; give it a value")));
        }
    };
    let ledger = host.models.ledger(options.max_cost_usd)?;
    // Each review runs in its own repository, where a relative path would name another file.
    let config = options.config.as_ref().map(|path| real_path(&host.dir.join(path))).transpose()?;
    let options = &Options { config, ..options.clone() };
    let locale = match options.config.as_deref() {
        Some(path) => {
            LoadedConfig::outside_git(&host.dir, &Overrides::read(host, Some(path), None, None)?)?
                .config
                .review
                .language
        }
        None => assize_config::language(&host.dir),
    };
    let dirs = match cases.iter().map(|case| locate::repository(host, options, case)).collect() {
        Err(Refusal::Git(GitError::TimedOut)) => Vec::new(),
        dirs => dirs?,
    };

    let mut spent = UsageMark::now(&ledger).since(&[model.as_ref()], &[]);
    let mut measures = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        host.progress.log(&say!(locale, "eval-case", number = index + 1, count = cases.len(), name = case.name()));
        let record = match dirs.get(index).filter(|_| !host.is_out_of_time()) {
            Some(dir) => review_case(host, options, case, dir, &spent)?,
            None => Interim::default().report(Reason::Timeout).audit,
        };
        add(&mut spent, &record.usage);
        measures.push(Measure::new(case, record));
    }
    Ok(Evaluation::new(locale, measures, spent))
}

fn review_case(host: &Host, options: &Options, case: &Case, dir: &Path, spent: &UsageRecord) -> Result<Audit, Refusal> {
    let mut asked = assize_review::Options::new(locate::change(case));
    asked.config = options.config.clone();
    asked.require_model = true;
    asked.max_cost_usd = options.max_cost_usd.map(|cap| (cap - spent.cost_usd.unwrap_or_default()).max(0.0));
    match assize_review::review(&Host { dir: dir.to_owned(), ..host.clone() }, &asked, &Interim::default()) {
        Ok(report) => Ok(report.audit),
        Err(refusal) if spent.calls == 0 => Err(refusal),
        // A refusal now would throw away the cases that were paid for.
        Err(refusal) => Ok(unfinished_audit(Problem::new(Reason::RepositoryFailure, refusal.to_string()), None, None)),
    }
}

fn add(total: &mut UsageRecord, usage: &UsageRecord) {
    total.calls += usage.calls;
    total.input_tokens = total.input_tokens.saturating_add(usage.input_tokens);
    total.cached_tokens = total.cached_tokens.saturating_add(usage.cached_tokens);
    total.output_tokens = total.output_tokens.saturating_add(usage.output_tokens);
    total.cost_usd = total.cost_usd.map(|cost| cost + usage.cost_usd.unwrap_or_default());
}
