//! The languages of human output, and catalogues of messages in them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use fluent_bundle::FluentValue;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

crate::named_enum! {
    /// The language of human output.
    #[derive(Default)]
    pub enum Locale as "language" {
        #[default]
        English = "en" | "en-US" | "en-GB",
        Portuguese = "pt-BR" | "pt_BR" | "pt",
    }
}

/// One crate's messages, as [Fluent](https://projectfluent.org) text. Each language is parsed on first use.
pub struct Catalog {
    sources: [&'static str; 2],
    bundles: [OnceLock<FluentBundle<FluentResource>>; 2],
}

impl Catalog {
    pub const fn new(english: &'static str, portuguese: &'static str) -> Self {
        Self { sources: [english, portuguese], bundles: [OnceLock::new(), OnceLock::new()] }
    }

    /// The message `key`, or the key itself if there is none.
    pub fn say(&self, locale: Locale, key: &str, arguments: Vec<(&str, FluentValue<'_>)>) -> String {
        let bundle = self.bundles[locale as usize].get_or_init(|| {
            let mut bundle = FluentBundle::new_concurrent(locale.as_str().parse().into_iter().collect());
            bundle.set_use_isolating(false);
            let source = self.sources[locale as usize].to_owned();
            bundle.add_resource_overriding(FluentResource::try_new(source).unwrap_or_else(|(partial, _)| partial));
            bundle
        });
        let pattern = bundle.get_message(key).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "no message `{key}` in {locale}");
        let arguments: FluentArgs<'_> = arguments.into_iter().collect();
        pattern.map_or(key.into(), |pattern| bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into())
    }

    /// Syntax errors, and keys that only one language has. A test of each catalogue expects none.
    pub fn faults(&self) -> Vec<String> {
        let [english, portuguese] = self.sources.map(|source| {
            let entries = source.lines().filter(|line| line.starts_with(char::is_alphabetic));
            entries.filter_map(|line| line.split(' ').next()).collect::<BTreeSet<_>>()
        });
        let unparsed = self.sources.iter().filter_map(|source| FluentResource::try_new((*source).into()).err());
        let lonely = english.symmetric_difference(&portuguese).map(|key| format!("`{key}` lacks a translation"));
        unparsed.map(|(_, errors)| format!("{errors:?}")).chain(lonely).collect()
    }
}

/// Declares the crate's catalogue from `locales/*.ftl`, with its test. Put it at the crate's root.
#[macro_export]
macro_rules! catalog {
    () => {
        static MESSAGES: $crate::locale::Catalog = $crate::locale::Catalog::new(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/locales/en.ftl")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/locales/pt-BR.ftl")),
        );

        #[test]
        fn every_message_is_translated() {
            assert_eq!(MESSAGES.faults(), Vec::<String>::new());
        }
    };
}

/// A message from the calling crate's [`catalog!`]: `say!(locale, "key", count = 3)`.
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the catalogue is the caller's")]
macro_rules! say {
    ($locale:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        crate::MESSAGES.say($locale, $key, vec![$((stringify!($name), $crate::locale::FluentValue::from($value))),*])
    };
}
