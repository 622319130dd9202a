//! The settings that a command gets from the program that runs it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assize_core::Redacted;
use assize_core::overrule::Date;
use assize_core::subject::{Subject, repository_name};
use assize_core::text::clip;
use assize_git::checkout;
use assize_index::embedder::Hub;
use assize_model::Settings;
use jiff::Timestamp;

use crate::progress::{Progress, Silent};

const MAX_AUTHOR_BYTES: usize = 200;

/// The settings of a command that the operator controls. None of them comes from the repository under review.
#[derive(Clone)]
pub struct Host {
    /// The folder that the command runs in.
    pub dir: PathBuf,
    /// The repository's name or address, as given by the operator or by CI. If `None`, the name is taken from git's `origin`.
    pub repository: Option<String>,
    pub models: Settings,
    /// The complete environment that Semgrep runs with. It must not contain any key or token.
    pub environment: Vec<(OsString, OsString)>,
    /// How the code of a change is confined when it runs.
    pub sandbox: assize_sandbox::Settings,
    /// The folder for indexes and cached answers.
    pub cache: Option<PathBuf>,
    /// Where embedding models are downloaded from.
    pub hub: Hub,
    /// The time by which the whole command must end.
    pub deadline: Option<Instant>,
    /// The date that expiry dates are compared with. If `None`, no exception that has an expiry date applies.
    pub today: Option<Date>,
    pub progress: Arc<dyn Progress>,
}

impl Host {
    /// Creates a host with no model, no environment and no time limit.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            repository: None,
            models: Settings::default(),
            environment: Vec::new(),
            sandbox: assize_sandbox::Settings::default(),
            cache: None,
            hub: Hub::default(),
            deadline: None,
            today: None,
            progress: Arc::new(Silent),
        }
    }

    /// Returns the subject for a record that is created now and is not about a change. Its author is git's user.
    pub fn subject(&self) -> Subject {
        self.subject_by(checkout::user(&self.dir, self.deadline))
    }

    /// Returns the subject for a record that is created now and has the given author.
    pub fn subject_by(&self, author: Option<String>) -> Subject {
        Subject {
            repository: self.repository_name().map(|name| Redacted::new(&name).into_string()),
            author: author.map(|author| Redacted::new(&clip(&author, MAX_AUTHOR_BYTES))),
            time: Timestamp::from_second(Timestamp::now().as_second()).ok(),
            ..Subject::default()
        }
    }

    /// Returns the repository's name as `OWNER/NAME`, if the operator gave one or git's `origin` contains one.
    pub fn repository_name(&self) -> Option<String> {
        let name_or_url = self.repository.clone().or_else(|| checkout::canonical_origin(&self.dir, self.deadline))?;
        repository_name(&name_or_url)
    }

    /// Returns the addresses that say which repository this is: what the operator gave, or else those of all remotes.
    pub fn repository_addresses(&self) -> Vec<String> {
        match &self.repository {
            Some(name_or_url) => vec![name_or_url.clone()],
            None => checkout::remote_urls(&self.dir, self.deadline),
        }
    }

    /// Returns the time `seconds` from now, or the command's deadline if that comes first.
    pub fn deadline_in(&self, seconds: u32) -> Instant {
        let timeout = Instant::now() + Duration::from_secs(seconds.into());
        self.deadline.map_or(timeout, |deadline| deadline.min(timeout))
    }

    /// Whether the command's deadline has passed.
    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
