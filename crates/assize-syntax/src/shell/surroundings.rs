//! What a script's text does not say about the place where it runs.

use super::command::listed;

/// Asked only when a command depends on it. A `folder` or a `path` counts from where the script starts.
pub trait Surroundings {
    fn current_branch(&self, _folder: &str) -> Option<String> {
        None
    }

    /// The default branch, which counts beside those with a usual name.
    fn default_branch(&self, _folder: &str) -> Option<String> {
        None
    }

    fn is_secret(&self, _path: &str) -> bool {
        false
    }

    fn exists(&self, _path: &str) -> bool {
        true
    }
}

pub(super) struct Unknown;

impl Surroundings for Unknown {}

pub(super) fn is_default_branch(around: &dyn Surroundings, folder: &str, name: &str) -> bool {
    listed("main master trunk", name) || around.default_branch(folder).is_some_and(|default| default == name)
}
