//! Enums whose values users write in files and flags. Case is ignored, and a typo gets the nearest valid name.

#[doc(hidden)]
pub use {schemars, serde};

/// Declares an enum whose variants each have a name and optional synonyms.
///
/// It implements `Display`, `FromStr`, `Serialize`, `Deserialize` and `JsonSchema`. The text after `as` is what error
/// messages call a value, as in "unknown severity".
///
/// ```text
/// named_enum! {
///     pub enum Severity as "severity" {
///         Info = "info" | "low",
///         Error = "error" | "high",
///     }
/// }
/// ```
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident as $what:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal $(| $synonym:literal)*),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [&'static str] = &[$($text, $($synonym,)*)+];

            /// Returns the name that records and output use.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $(if [$text $(, $synonym)*].iter().any(|name| name.eq_ignore_ascii_case(text.trim())) {
                    return Ok(Self::$variant);
                })+
                Err($crate::named::unknown($what, text, Self::NAMES))
            }
        }

        impl $crate::named::serde::Serialize for $name {
            fn serialize<S: $crate::named::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> $crate::named::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::named::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::named::parse_string(deserializer)
            }
        }

        impl $crate::named::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut $crate::named::schemars::SchemaGenerator) -> $crate::named::schemars::Schema {
                $crate::named::schema(Self::NAMES)
            }
        }
    };
}

/// Deserializes a string through `FromStr`. It parses inside the visitor, so that an error has the value's line number.
pub fn parse_string<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: std::str::FromStr<Err: std::fmt::Display>,
{
    struct Parser<T>(std::marker::PhantomData<T>);

    impl<T: std::str::FromStr<Err: std::fmt::Display>> serde::de::Visitor<'_> for Parser<T> {
        type Value = T;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }
    deserializer.deserialize_string(Parser(std::marker::PhantomData))
}

#[doc(hidden)]
pub fn schema(names: &[&str]) -> schemars::Schema {
    schemars::json_schema!({"type": "string", "enum": names})
}

/// Returns the one of `names` that is most similar to `given`. The first wins a tie.
pub fn nearest<'n>(given: &str, names: &[&'n str]) -> Option<&'n str> {
    let given: String = given.chars().take(80).flat_map(char::to_lowercase).collect();
    let similarity = |name: &str| strsim::jaro_winkler(&given, &name.to_lowercase());
    names.iter().copied().rev().max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
}

/// Whether `given` differs from `name` by at most one typo: a character added, left out, changed, or
/// swapped with the next.
pub fn is_one_typo_from(given: &str, name: &str) -> bool {
    given.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(given, name) <= 1
}

/// Writes the error message for a `given` name that is not among the valid `names`. `what` is the kind of name.
pub fn unknown(what: &str, given: &str, names: &[&str]) -> String {
    const MAX_LISTED_NAMES: usize = 12;
    let shown = crate::text::clip(given, 80);
    match nearest(given, names) {
        Some(near) if names.len() > MAX_LISTED_NAMES => format!("unknown {what} `{shown}`; the nearest is `{near}`"),
        Some(near) => format!("unknown {what} `{shown}`; the nearest is `{near}` (valid: {})", names.join(", ")),
        None => format!("unknown {what} `{shown}`"),
    }
}
