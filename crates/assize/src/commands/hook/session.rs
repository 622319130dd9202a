//! What the hooks remember of one session of an agent.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assize_core::short_hash;
use assize_git::checkout;
use assize_host::Host;
use serde::{Deserialize, Serialize};

use super::Payload;
use crate::environment;

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const START: &str = "start.json";
const MAX_SESSIONS: usize = 200;

pub(super) struct Session {
    /// None if there is no state folder.
    folder: Option<PathBuf>,
}

/// Where a repository stood when the session first ran a command in it.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) root: PathBuf,
    /// None before the first commit.
    pub(super) commit: Option<String>,
    /// The length of HEAD's reflog.
    pub(super) moves: usize,
}

/// The root of the checkout that holds `folder`. Asking git would take most of a tool hook's time.
pub(super) fn checkout_root(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned)
}

impl Session {
    pub(super) fn of(payload: &Payload) -> Self {
        let name = short_hash(payload.session_id.as_deref().unwrap_or_default());
        Self { folder: environment::state_folder().map(|state| state.join("sessions").join(name)) }
    }

    /// The session's file about the repository at `root`.
    pub(super) fn file(&self, root: &Path, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{}-{name}", short_hash(root.as_os_str().as_encoded_bytes()))))
    }

    /// Whether it could be written.
    pub(super) fn write(&self, file: Option<PathBuf>, content: &str) -> bool {
        let (Some(folder), Some(file)) = (&self.folder, file) else { return false };
        if !folder.exists() {
            folder.parent().into_iter().for_each(forget_old_sessions);
        }
        environment::make_state_folder(folder)
            .and_then(|()| assize_system::write_private(&file, content.as_bytes()))
            .is_ok()
    }

    /// A folder that is in no repository may become one.
    pub(super) fn note_start(&self, folder: &Path, host: &Host) {
        let Some(root) = checkout_root(folder).or_else(|| folder.canonicalize().ok()) else { return };
        if let Some(file) = self.file(&root, START).filter(|file| !file.exists()) {
            let commit = checkout::current_commit(&root, host.deadline).map(|id| id.to_string());
            let moves = checkout::count_moves(&root, host.deadline).unwrap_or(0);
            serde_json::to_string(&Start { root, commit, moves }).map(|start| self.write(Some(file), &start)).ok();
        }
    }

    /// One for each folder in which the session has run a command.
    pub(super) fn starts(&self) -> Vec<Start> {
        let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        let starts = files.filter(|file| file.to_string_lossy().ends_with(START));
        starts.filter_map(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).collect()
    }

    /// How often in a row the agent has been sent back.
    pub(super) fn tries(&self) -> u32 {
        self.tries_file().and_then(|file| fs::read_to_string(file).ok()?.parse().ok()).unwrap_or(0)
    }

    pub(super) fn set_tries(&self, tries: u32) -> bool {
        self.write(self.tries_file(), &tries.to_string())
    }

    fn tries_file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("tries"))
    }
}

fn forget_old_sessions(sessions: &Path) {
    let folders = fs::read_dir(sessions).into_iter().flatten().flatten();
    let mut ages: Vec<(Duration, PathBuf)> = folders
        .filter_map(|folder| Some((folder.metadata().ok()?.modified().ok()?.elapsed().ok()?, folder.path())))
        .collect();
    ages.sort();
    for (_, (_, folder)) in
        ages.iter().enumerate().filter(|(newer, (age, _))| *newer >= MAX_SESSIONS || *age > KEPT_FOR)
    {
        let _ = fs::remove_dir_all(folder);
    }
}
