//! The ways in which a changed file can be handled.

use assize_core::coverage::Skip;

/// How a changed file is checked. Each [`Skip`] is the reason why the model does not read the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// The scanners and the model both read the file.
    Review,
    /// Only the scanners read the file.
    ScanOnly(Skip),
    /// The file has nothing that needs checking.
    Ignore(Skip),
    /// The file needs checking, but cannot be checked.
    Unreviewable(Skip),
}

impl Treatment {
    /// Returns the treatment of a file that is skipped for `reason`.
    pub(crate) fn for_reason(reason: Skip) -> Self {
        match reason {
            Skip::Lockfile | Skip::SecretFile | Skip::SecretCode | Skip::ScanOnly => Self::ScanOnly(reason),
            Skip::Ignore | Skip::Media | Skip::Rename | Skip::ModeChange | Skip::Submodule => Self::Ignore(reason),
            Skip::DeletedBinary | Skip::DeletedData | Skip::Excepted => Self::Ignore(reason),
            _ => Self::Unreviewable(reason),
        }
    }

    /// Returns why the model does not read the file, or `None` if the model does read it.
    pub fn reason(self) -> Option<Skip> {
        match self {
            Self::Review => None,
            Self::ScanOnly(reason) | Self::Ignore(reason) | Self::Unreviewable(reason) => Some(reason),
        }
    }

    /// Whether the scanners read the file.
    pub fn is_scanned(self) -> bool {
        matches!(self, Self::Review | Self::ScanOnly(_))
    }

    /// Whether only the file's name or mode changed, so that the model's tools may read its content from the tree.
    pub fn is_unchanged(self) -> bool {
        matches!(self, Self::Ignore(Skip::Rename | Skip::ModeChange))
    }
}
