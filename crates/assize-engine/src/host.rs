//! What the engine needs from the program that runs it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use assize_core::overrule::Date;
use assize_index::embedder::Hub;
use assize_model::Settings;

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
#[non_exhaustive]
pub struct Host {
    /// The folder that the command runs in.
    pub dir: PathBuf,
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
            models: Settings::default(),
            environment: Vec::new(),
            cache: None,
            hub: Hub::default(),
            deadline: None,
            today: None,
            progress,
        }
    }

    /// The moment `seconds` from now, or the command's deadline if that comes first.
    pub(crate) fn within(&self, seconds: u32) -> Instant {
        let own = Instant::now() + std::time::Duration::from_secs(seconds.into());
        self.deadline.map_or(own, |deadline| deadline.min(own))
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
