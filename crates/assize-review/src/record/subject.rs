//! Looks up what the record is about: the repository, the author and the trees.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use assize_core::subject::Subject;
use assize_host::Host;

use crate::load::LoadedChange;
use crate::options::Options;

/// The lookup starts git twice, which would be a fifth of a small review's time. So it runs beside the other stages.
pub(crate) enum SubjectLookup {
    Running(JoinHandle<Subject>),
    Done(Subject),
}

impl SubjectLookup {
    pub(crate) fn start(change: &LoadedChange, host: &Host, options: &Options) -> Self {
        let of_change = Subject {
            pull_request: options.pull_request,
            base_tree: Some(change.git.old_tree.to_string()),
            head_tree: Some(change.git.new_tree.to_string()),
            change_sha256: Some(change.git.sha256()),
            ..Subject::default()
        };
        let commit = if change.is_committed() { change.git.head } else { None };
        let repository = Arc::clone(change.repository());
        let given_author = options.author.clone();
        let host = host.clone();

        let look_up = move || {
            let author = given_author.or_else(|| match commit {
                Some(commit) => repository.author_of(commit),
                None => repository.user(),
            });
            let Subject { repository, author, time, .. } = host.subject_by(author);
            Subject { repository, author, time, ..of_change }
        };
        match thread::Builder::new().spawn(look_up.clone()) {
            Ok(thread) => Self::Running(thread),
            Err(_) => Self::Done(look_up()),
        }
    }

    pub(super) fn finish(self) -> Subject {
        match self {
            Self::Running(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Self::Done(subject) => subject,
        }
    }
}
