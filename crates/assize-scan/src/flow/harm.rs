//! What a request's data can do where it arrives, and what it has been made fit for on the way.

use std::collections::BTreeMap;
use std::ops::{BitAnd, BitOr};
use std::sync::LazyLock;

use assize_core::Severity;
use serde::Deserialize;

use crate::description::Translated;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "snake_case")]
pub(super) enum Harm {
    Sql,
    Shell,
    Eval,
    Deserialiser,
    Path,
    Url,
    Redirect,
    Html,
}

#[derive(Deserialize)]
pub(super) struct HarmText {
    pub severity: Severity,
    /// The first is its own. The rules on single expressions that have any of them give way to the flow.
    pub cwes: Vec<u32>,
    pub message: Translated,
    pub fix: Translated,
}

impl Harm {
    pub fn text(self) -> &'static HarmText {
        static TEXTS: LazyLock<BTreeMap<Harm, HarmText>> = LazyLock::new(|| {
            ast_grep_config::from_str(include_str!("../../flows/harms.yml")).expect("the harms are well formed")
        });
        &TEXTS[&self]
    }
}

/// The harms that a value cannot do.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "Vec<Word>")]
pub(super) struct Clean(u16);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Word {
    All,
    Perhaps,
    #[serde(untagged)]
    Of(Harm),
}

impl Clean {
    pub const NOT: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);
    /// It was edited or tested in a way that may have been enough.
    pub const PERHAPS: Self = Self(1 << 15);
    /// It cannot choose the host of an address.
    pub const HOST: Self = Self(Self::of(Harm::Url).0 | Self::of(Harm::Redirect).0);

    pub const fn of(harm: Harm) -> Self {
        Self(1 << harm as u16)
    }

    pub fn includes(self, other: Self) -> bool {
        self & other == other
    }
}

impl From<Vec<Word>> for Clean {
    fn from(words: Vec<Word>) -> Self {
        let bits = words.into_iter().map(|word| match word {
            Word::All => Self::ALL,
            Word::Perhaps => Self::PERHAPS,
            Word::Of(harm) => Self::of(harm),
        });
        bits.fold(Self::NOT, BitOr::bitor)
    }
}

impl BitOr for Clean {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Clean {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
