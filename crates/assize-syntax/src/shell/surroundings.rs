//! Facts about the place where a script runs, which the script's text does not show.

/// Answers questions about the place where a script runs. A method is only called when a command depends on its answer.
///
/// Each `folder` and `path` is relative to the folder in which the script starts.
pub trait Surroundings {
    fn current_branch(&self, _folder: &str) -> Option<String> {
        None
    }

    /// Returns the repository's default branch. `main`, `master` and `trunk` always count as default branches too.
    fn default_branch(&self, _folder: &str) -> Option<String> {
        None
    }

    /// Whether the file holds secrets.
    fn is_secret(&self, _path: &str) -> bool {
        false
    }

    fn exists(&self, _path: &str) -> bool {
        true
    }
}
