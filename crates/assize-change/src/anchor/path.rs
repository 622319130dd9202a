//! Anchors a finding that is about a path and not about code: a deletion, a new mode or a submodule.

use assize_core::finding::Location;
use assize_core::memory::Anchor;
use assize_core::short_hash;

use super::FoundAnchor;
use crate::paths::redacted_path;
use crate::workspace::Workspace;

impl Workspace {
    /// Creates an anchor that covers no code, if the change does something to the path of `place`.
    pub(super) fn anchor_path(&self, place: &Location) -> Option<Anchor> {
        let file = self.find(&place.file).filter(|file| file.has_path_changed())?;
        Some(Anchor {
            file: redacted_path(file.path()),
            side: place.side,
            line: 1,
            hash: short_hash(file.path()),
            is_edited: true,
            is_in_changed_file: true,
            is_in_deleted_file: file.is_deleted(),
            ..Anchor::default()
        })
    }

    /// Finds an anchor that covers no code. It is there for as long as the change does something to its path.
    pub(super) fn follow_path(&self, anchor: &Anchor) -> Option<FoundAnchor> {
        let file = self.files.iter().find(|file| file.has_path_changed() && short_hash(file.path()) == anchor.hash)?;
        Some(FoundAnchor {
            place: Location::new(file.path(), anchor.side, (1, 1)),
            is_certain: true,
            is_in_place: true,
        })
    }
}
