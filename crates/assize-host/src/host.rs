//! What the engine needs from the program that runs it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use assize_core::Redacted;
use assize_core::overrule::Date;
use assize_core::subject::{Subject, repository_name};
use assize_core::text::clip;
use assize_git::checkout;
use assize_index::embedder::Hub;
use assize_model::Settings;
use jiff::Timestamp;

const MAX_AUTHOR_BYTES: usize = 200;

/// Where the engine reports while it works. The text is not yet safe for a terminal.
pub trait Progress: Send + Sync {
    /// What is being waited for now. Each status replaces the last.
    fn status(&self, text: &str);
    /// A line for the log.
    fn log(&self, text: &str);
    /// Something that the operator should see even when the log is off.
    fn warn(&self, text: &str);
}

/// Reports nothing.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {
    fn status(&self, _: &str) {}
    fn log(&self, _: &str) {}
    fn warn(&self, _: &str) {}
}

/// The operator's side of a command: nothing in it comes from the repository.
#[derive(Clone)]
pub struct Host {
    /// The folder that the command runs in.
    pub dir: PathBuf,
    /// The repository's name, as the operator or the CI gives it. Without one, git's `origin` tells.
    pub repository: Option<String>,
    pub models: Settings,
    /// The whole environment of scanners. It must hold no key or token.
    pub environment: Vec<(OsString, OsString)>,
    /// The folder for indexes and cached answers.
    pub cache: Option<PathBuf>,
    /// Where embedding models come from.
    pub hub: Hub,
    /// When the whole command has to end.
    pub deadline: Option<Instant>,
    /// The day by which exceptions expire. Without it, those with an expiry do not hold.
    pub today: Option<Date>,
    pub progress: Arc<dyn Progress>,
}

impl Host {
    /// A host with no model, no environment and no time limit.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        let progress = Arc::new(Silent);
        Self {
            dir: dir.into(),
            repository: None,
            models: Settings::default(),
            environment: Vec::new(),
            cache: None,
            hub: Hub::default(),
            deadline: None,
            today: None,
            progress,
        }
    }

    /// The subject of a record that is made now, and is about no change.
    pub fn subject(&self) -> Subject {
        self.subject_by(checkout::user(&self.dir, self.deadline))
    }

    pub fn subject_by(&self, author: Option<String>) -> Subject {
        Subject {
            repository: self.repository_name().map(|name| Redacted::new(&name).into_string()),
            author: author.map(|author| Redacted::new(&clip(&author, MAX_AUTHOR_BYTES))),
            time: Timestamp::from_second(Timestamp::now().as_second()).ok(),
            ..Subject::default()
        }
    }

    pub fn repository_name(&self) -> Option<String> {
        repository_name(&self.repository.clone().or_else(|| checkout::naming_origin(&self.dir, self.deadline))?)
    }

    /// The moment `seconds` from now, or the command's deadline if that comes first.
    pub fn within(&self, seconds: u32) -> Instant {
        let own = Instant::now() + std::time::Duration::from_secs(seconds.into());
        self.deadline.map_or(own, |deadline| deadline.min(own))
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
