//! Lists the supported forges. No code outside this folder depends on which forge it talks to.
//!
//! To add a forge:
//!
//! 1. Create a file here, with `gitlab.rs` as the example. It defines a [`Kind`] constant from a
//!    [`Spec`](crate::kind::Spec), and implements [`Adapter`](crate::adapter::Adapter).
//! 2. Declare its module below, and add the constant to [`Kind::ALL`].

mod actions;
mod gitea;
mod github;
mod github_like;
mod gitlab;
mod gitlab_ci;
mod rest;

use std::str::FromStr;

use crate::kind::Kind;

impl Kind {
    /// Every supported forge, in the order in which messages list them.
    pub(crate) const ALL: &[Self] = &[Self::GITHUB, Self::GITLAB, Self::GITEA];

    /// Lists the forges for an error message, as in "github, gitlab or gitea".
    pub(crate) fn list_names() -> String {
        join_with_or(Self::ALL.iter().map(|kind| kind.0.name).collect())
    }

    /// Lists the forges for the help of `--forge`.
    pub fn list_for_help() -> String {
        join_with_or(Self::ALL.iter().map(|kind| kind.0.help).collect())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut valid_names = Vec::new();
        for kind in Self::ALL {
            for name in [&kind.0.name].into_iter().chain(kind.0.aliases) {
                if name.eq_ignore_ascii_case(text.trim()) {
                    return Ok(*kind);
                }
                valid_names.push(*name);
            }
        }
        Err(assize_core::named::unknown("forge", text, &valid_names))
    }
}

fn join_with_or(mut items: Vec<&str>) -> String {
    let last = items.pop().unwrap_or_default();
    format!("{} or {last}", items.join(", "))
}
