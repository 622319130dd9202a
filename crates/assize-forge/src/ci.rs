//! Finds out from environment variables which forge's CI the job runs in, and what the job runs for.

use crate::kind::Kind;
use crate::variables::{Lookup, first_set};

const OWN_SECRET_VARIABLES: [&str; 2] = ["ASSIZE_FORGE_TOKEN", "ASSIZE_STATE_KEY"];

/// Returns the forges in the order in which their variables are checked.
///
/// A forge whose variables are imitated comes last. For example, Gitea's CI also sets `GITHUB_ACTIONS`.
fn in_detection_order() -> impl Iterator<Item = Kind> {
    let mut kinds = Kind::ALL.to_vec();
    kinds.sort_by_key(|kind| kind.0.ci.is_imitated);
    kinds.into_iter()
}

/// Returns the forge whose CI this job runs in.
pub(crate) fn kind_in_ci(lookup: Lookup<'_>) -> Option<Kind> {
    let is_on = |marker: &&str| first_set(lookup, &[marker]).is_some_and(|value| value != "false");
    in_detection_order().find(|kind| kind.0.ci.markers.iter().any(is_on))
}

/// Returns the path of the repository that this CI job runs for.
pub fn repository_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    in_detection_order().find_map(|kind| first_set(lookup, kind.0.ci.repository))
}

/// Returns the number of the pull request that this CI job runs for.
pub fn pull_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<u64> {
    in_detection_order().find_map(|kind| (kind.0.ci.pull_number)(lookup))
}

/// Returns the login of the person who started this CI job.
pub fn user_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    Kind::ALL.iter().flat_map(|kind| kind.0.ci.user).find_map(|name| lookup(name))
}

/// Whether a variable holds a token or another secret of a forge, and so must be kept from child processes.
pub fn is_secret_variable(name: &str) -> bool {
    let of_forges =
        Kind::ALL.iter().flat_map(|Kind(spec)| [spec.token_variables, spec.ci.token, spec.other_secret_variables]);
    OWN_SECRET_VARIABLES.contains(&name) || of_forges.flatten().any(|secret| *secret == name)
}
