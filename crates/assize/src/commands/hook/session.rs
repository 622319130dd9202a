//! Stores what the hooks need to remember between calls. Each session of an agent has a folder in the state folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assize_core::short_hash;
use assize_git::checkout;
use assize_host::Host;
use serde::{Deserialize, Serialize};

use super::payload::Payload;
use crate::environment;

const MAX_SESSION_AGE: Duration = Duration::from_secs(14 * 24 * 3600);
const START_FILE: &str = "start.json";
const MAX_SESSIONS: usize = 200;

/// The files of one session of an agent.
pub(super) struct Session {
    /// The session's folder, or `None` if the user has no state folder.
    folder: Option<PathBuf>,
}

/// The state of a repository when the session first ran a command in it.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) root: PathBuf,
    /// The commit that was checked out, or `None` if the repository had no commit yet.
    pub(super) commit: Option<String>,
    /// How many times HEAD had moved, which is the length of its reflog.
    pub(super) moves: usize,
}

/// Returns the root of the checkout that contains `folder`.
///
/// This looks for `.git` directly, because starting git would take most of the pre-tool hook's time.
pub(super) fn checkout_root(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().find(|ancestor| ancestor.join(".git").exists()).map(Path::to_owned)
}

impl Session {
    /// Returns the session that the event belongs to.
    pub(super) fn of(payload: &Payload) -> Self {
        let name = short_hash(payload.session_id.as_deref().unwrap_or_default());
        Self { folder: environment::state_folder().map(|state| state.join("sessions").join(name)) }
    }

    /// Returns the path of the session's file `name` for the repository at `root`.
    pub(super) fn file(&self, root: &Path, name: &str) -> Option<PathBuf> {
        let repository = short_hash(root.as_os_str().as_encoded_bytes());
        Some(self.folder.as_ref()?.join(format!("{repository}-{name}")))
    }

    /// Writes one of the session's files, and returns whether that worked.
    ///
    /// The first write of a session also removes old sessions.
    pub(super) fn write(&self, file: Option<PathBuf>, content: &str) -> bool {
        let (Some(folder), Some(file)) = (&self.folder, file) else { return false };
        if !folder.exists()
            && let Some(sessions_folder) = folder.parent()
        {
            remove_old_sessions(sessions_folder);
        }
        environment::make_state_folder(folder)
            .and_then(|()| assize_system::write_private(&file, content.as_bytes()))
            .is_ok()
    }

    /// Records the [`Start`] of the repository that contains `folder`, unless the session has recorded it already.
    ///
    /// A folder outside any repository is recorded too, because the agent may run `git init` there.
    pub(super) fn record_start(&self, folder: &Path, host: &Host) {
        let Some(root) = checkout_root(folder).or_else(|| folder.canonicalize().ok()) else { return };
        let Some(file) = self.file(&root, START_FILE) else { return };
        if file.exists() {
            return;
        }
        let commit = checkout::current_commit(&root, host.deadline).map(|id| id.to_string());
        let moves = checkout::reflog_len(&root, host.deadline).unwrap_or(0);
        if let Ok(json) = serde_json::to_string(&Start { root, commit, moves }) {
            self.write(Some(file), &json);
        }
    }

    /// Returns the [`Start`] of each repository in which the session has run a command. Unreadable files are skipped.
    pub(super) fn starts(&self) -> Vec<Start> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let Ok(files) = fs::read_dir(folder) else { return Vec::new() };
        files
            .flatten()
            .map(|file| file.path())
            .filter(|file| file.to_string_lossy().ends_with(START_FILE))
            .filter_map(|file| fs::read(file).ok())
            .filter_map(|json| serde_json::from_slice(&json).ok())
            .collect()
    }

    /// Returns how many times in a row the stop hook has sent the agent back to work.
    pub(super) fn tries(&self) -> u32 {
        self.tries_file().and_then(|file| fs::read_to_string(file).ok()?.parse().ok()).unwrap_or(0)
    }

    /// Stores the number that [`Self::tries`] returns, and returns whether that worked.
    pub(super) fn set_tries(&self, tries: u32) -> bool {
        self.write(self.tries_file(), &tries.to_string())
    }

    fn tries_file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("tries"))
    }
}

/// Removes the sessions that are older than [`MAX_SESSION_AGE`] or are not among the newest [`MAX_SESSIONS`].
fn remove_old_sessions(sessions_folder: &Path) {
    let Ok(folders) = fs::read_dir(sessions_folder) else { return };
    let mut newest_first: Vec<(Duration, PathBuf)> =
        folders.flatten().filter_map(|folder| Some((age_of(&folder)?, folder.path()))).collect();
    newest_first.sort();
    for (index, (age, folder)) in newest_first.into_iter().enumerate() {
        if index >= MAX_SESSIONS || age > MAX_SESSION_AGE {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn age_of(folder: &fs::DirEntry) -> Option<Duration> {
    folder.metadata().ok()?.modified().ok()?.elapsed().ok()
}
