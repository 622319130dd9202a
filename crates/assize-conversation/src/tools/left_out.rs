//! Tells the model which paths a search did not read, so that it does not take "no match" for "not there".

use std::collections::{BTreeMap, BTreeSet};

use assize_change::LeftOut;
use assize_core::text::printable_line;
use assize_core::{Locale, say};

/// How many paths or folders are named for each reason.
const MAX_NAMES: usize = 6;

/// The paths that were left out, by reason.
#[derive(Default)]
pub(super) struct LeftOutPaths(BTreeMap<LeftOut, BTreeSet<String>>);

impl LeftOutPaths {
    pub(super) fn add(&mut self, path: String, why: LeftOut) {
        self.0.entry(why).or_default().insert(path);
    }

    /// Returns one line, or `None` if nothing was left out.
    pub(super) fn describe(&self, locale: Locale) -> Option<String> {
        let describe = |(why, paths): (&LeftOut, &BTreeSet<String>)| {
            say!(locale, message_key(*why), count = paths.len(), paths = printable_line(&names(paths)))
        };
        let kinds: Vec<String> = self.0.iter().map(describe).collect();
        (!kinds.is_empty()).then(|| say!(locale, "left-out", kinds = kinds.join("; ")))
    }
}

fn message_key(why: LeftOut) -> &'static str {
    match why {
        LeftOut::Submodule => "left-out-submodule",
        LeftOut::Unreadable => "left-out-unreadable",
        LeftOut::Ignored => "left-out-ignored",
        LeftOut::ScanOnly => "left-out-scan-only",
        LeftOut::Link => "left-out-link",
        LeftOut::Secret => "left-out-secret",
        LeftOut::Binary => "left-out-binary",
    }
}

/// Lists `paths`, or if they are many, the deepest folders that are few enough.
fn names(paths: &BTreeSet<String>) -> String {
    let mut names = BTreeSet::new();
    for depth in [usize::MAX, 2, 1, 0] {
        names = paths
            .iter()
            .map(|path| path.match_indices('/').nth(depth).map_or(&**path, |(end, _)| &path[..=end]))
            .collect();
        if names.len() <= MAX_NAMES {
            break;
        }
    }
    let more = (names.len() > MAX_NAMES).then_some("…");
    names.into_iter().take(MAX_NAMES).chain(more).collect::<Vec<_>>().join(", ")
}
