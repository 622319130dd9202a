//! The types that describe a vendor's token format: a prefix, followed by runs of known characters.

use crate::Severity;

/// A set of characters. [`Class::name`] describes each set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Digit,
    Hex,
    Base32,
    Upper,
    Lower,
    Alnum,
    Word,
    Url,
    Dotted,
    Unreserved,
    Path,
    Base64,
    Cookie,
}

impl Class {
    pub(crate) fn has(self, byte: u8) -> bool {
        match self {
            Self::Digit => byte.is_ascii_digit(),
            Self::Hex => byte.is_ascii_hexdigit(),
            Self::Base32 => matches!(byte, b'A'..=b'Z' | b'2'..=b'7'),
            Self::Upper => matches!(byte, b'A'..=b'Z' | b'0'..=b'9'),
            Self::Lower => matches!(byte, b'a'..=b'z' | b'0'..=b'9'),
            Self::Alnum => byte.is_ascii_alphanumeric(),
            Self::Word => byte.is_ascii_alphanumeric() || byte == b'_',
            Self::Url => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'),
            Self::Dotted => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'),
            Self::Unreserved => Self::Dotted.has(byte) || byte == b'~',
            Self::Path => Self::Url.has(byte) || byte == b'/',
            Self::Cookie => Self::Base64.has(byte) || matches!(byte, b'%' | b'_' | b'-'),
            Self::Base64 => byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Digit => "digits",
            Self::Hex => "hex digits",
            Self::Base32 => "base32 characters",
            Self::Upper => "capitals or digits",
            Self::Lower => "small letters or digits",
            Self::Alnum => "letters or digits",
            Self::Word => "letters, digits or underscores",
            Self::Url => "base64url characters",
            Self::Dotted => "base64url characters or dots",
            Self::Unreserved => "base64url characters, dots or tildes",
            Self::Path => "base64url characters or slashes",
            Self::Base64 => "base64 characters",
            Self::Cookie => "base64 characters or percent signs",
        }
    }

    pub(super) fn mixes_case(self) -> bool {
        !matches!(self, Self::Digit | Self::Hex | Self::Base32 | Self::Upper | Self::Lower)
    }
}

/// One part of a token after its prefix.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Exactly this text.
    Text(&'static str),
    /// `Run(class, min, max)` reads all the characters of the class that follow. There must be `min` to `max` of them.
    Run(Class, usize, usize),
    /// `First(class, count)` reads exactly `count` characters of the class, even if more follow.
    First(Class, usize),
}

/// The format of one kind of token.
pub(crate) struct Format {
    pub id: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    /// The class and number of the characters before the prefix, for a token whose fixed marker is in its middle.
    pub lead: Option<(Class, usize)>,
    pub prefixes: &'static [&'static str],
    pub parts: &'static [Part],
    /// Whether the last six characters are the CRC-32 of the rest of the body, in base 62.
    pub checksum: bool,
}

impl Format {
    /// Describes the format for users, such as `npm_ and 36 letters or digits, ending in a checksum`.
    pub(crate) fn describe(&self) -> String {
        let parts = self.parts.iter().map(|part| match *part {
            Part::Text(text) => format!("\"{text}\""),
            Part::First(class, count) => format!("{count} {}", class.name()),
            Part::Run(class, min, max) if min == max => format!("{min} {}", class.name()),
            Part::Run(class, min, max) => format!("{min} to {max} {}", class.name()),
        });
        let checksum = if self.checksum { ", ending in a checksum" } else { "" };
        let lead = self.lead.map(|(class, count)| format!("{count} {}, then ", class.name())).unwrap_or_default();
        format!("{lead}{} and {}{checksum}", self.prefixes.join(" or "), parts.collect::<Vec<_>>().join(", then "))
    }
}
