//! Who meets a defect and what it does to them, and whether that is reason enough to stop a merge.

crate::named_enum! {
    /// Who meets a defect.
    pub enum Reach as "reach" {
        /// It takes an unusual input, size, timing or mistake.
        Rare = "rare",
        /// Those who use the code in an ordinary way.
        Common = "common",
    }
}

crate::named_enum! {
    /// What a defect does, from least to worst.
    pub enum Harm as "harm" {
        /// It is small and easily undone, or no worse than before the change.
        Slight = "slight",
        /// A wrong result, a crash, a hang or a broken build.
        Failure = "failure",
        /// Data is lost or corrupted.
        Data = "data",
        Security = "security",
    }
}

/// Whether a defect only deserves a warning. Security and data loss never do, however rare.
pub fn is_minor(reach: Reach, harm: Harm) -> bool {
    match harm {
        Harm::Slight => true,
        Harm::Failure => reach == Reach::Rare,
        Harm::Data | Harm::Security => false,
    }
}
