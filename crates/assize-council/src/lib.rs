//! `assize council`: a board with a contrarian decides GO, PIVOT or NO_GO.

mod board;
mod board_file;
mod change;
mod evidence;
mod member;
mod options;
mod project;
mod vote;

use std::path::Path;

use assize_core::council::{BoardQuestion, Council};
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Record, Redacted};
use assize_host::files::read_file;
use assize_host::{Host, Refusal};
pub use board::Board;
pub use change::describe_change;
pub use evidence::{Evidence, Fact};
pub use options::Options;
pub use project::{Project, Trusted};
use serde::Deserialize;

assize_core::catalog!();

/// A flat pack: what a board is asked to decide.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlatPack {
    /// What is to be decided.
    pub question: String,
    /// The background.
    pub framing: Option<String>,
    /// The evidence, one fact each. With none the answer is NO_GO.
    #[schemars(with = "Option<Vec<String>>")]
    pub signals: Option<Vec<Option<String>>>,
    /// What must hold whatever is decided.
    #[schemars(with = "Option<Vec<String>>")]
    pub constraints: Option<Vec<Option<String>>>,
}

impl FlatPack {
    /// Reads one from JSON or YAML.
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let name = path.display().to_string();
        let content = read_file(path, MAX_FILE_BYTES)?;
        if let Ok((Record::Pack(_), _)) = Record::parse(&content) {
            return Err(Refusal::Usage(format!(
                "{name} is a layered pack: pass it with --context, beside a flat pack that has the question"
            )));
        }
        let pack: Self = yaml::parse(&name, &content)?;
        if pack.question.trim().is_empty() {
            return Err(FileError::near(&name, &content, "question", "the question is empty").into());
        }
        Ok(pack)
    }

    fn matter(&self) -> BoardQuestion {
        let clean = |text: &str| Redacted::prose(text.trim());
        let list = |items: &Option<Vec<Option<String>>>| {
            items.iter().flatten().flatten().map(|item| clean(item)).filter(|item| !item.is_empty()).collect()
        };
        let framing = clean(self.framing.as_deref().unwrap_or_default());
        BoardQuestion {
            question: clean(&self.question),
            framing,
            signals: list(&self.signals),
            constraints: list(&self.constraints),
        }
    }
}

/// Puts a flat pack to a board.
pub fn council(host: &Host, pack: &FlatPack, options: &Options) -> Result<Council, Refusal> {
    let Project { loaded, workspace, .. } = Project::enter(host, options, Trusted::Head)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let board = Board::new(host, &loaded.config, options)?;
    let evidence = Evidence::new(pack.matter(), loaded.config.review.language);
    board.check_size(&evidence)?;
    Ok(board.vote(evidence, workspace.as_ref(), &ledger))
}
