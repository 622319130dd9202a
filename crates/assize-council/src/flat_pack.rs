//! The `assize council` command: reads a question and its evidence from a file, and puts them to a board.

use std::path::Path;

use assize_core::council::{BoardQuestion, Council};
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Record, Redacted};
use assize_host::files::read_file;
use assize_host::{Host, Refusal};
use serde::Deserialize;

use crate::board::Board;
use crate::evidence::Evidence;
use crate::options::Options;
use crate::project::{ConfigCommit, Project};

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
    /// Reads a flat pack from a JSON or YAML file.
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

    fn to_question(&self) -> BoardQuestion {
        BoardQuestion {
            question: clean(&self.question),
            framing: clean(self.framing.as_deref().unwrap_or_default()),
            signals: clean_list(self.signals.as_deref().unwrap_or_default()),
            constraints: clean_list(self.constraints.as_deref().unwrap_or_default()),
        }
    }
}

fn clean(text: &str) -> Redacted {
    Redacted::prose(text.trim())
}

/// Redacts the items of a list, and drops those that are null or blank.
fn clean_list(items: &[Option<String>]) -> Vec<Redacted> {
    items.iter().flatten().map(|item| clean(item)).filter(|item| !item.is_empty()).collect()
}

/// Puts the question of a flat pack to a board, and returns the record of the vote.
pub fn council(host: &Host, pack: &FlatPack, options: &Options) -> Result<Council, Refusal> {
    let Project { loaded, workspace, .. } = Project::enter(host, options, ConfigCommit::Head)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let board = Board::new(host, &loaded.config, options)?;
    let evidence = Evidence::new(pack.to_question(), loaded.config.review.language);
    board.check_size(&evidence)?;
    Ok(board.vote(evidence, workspace.as_ref(), &ledger))
}
