//! The languages that Assize writes its messages in, and the catalogues that hold the translations.

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use fluent_bundle::FluentValue;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

crate::named_enum! {
    /// The language of the messages that people read.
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

    /// Formats the message `key` with `arguments`. Returns the key itself if there is no such message.
    pub fn say(&self, locale: Locale, key: &str, arguments: Vec<(&str, FluentValue<'_>)>) -> String {
        let bundle = self.bundles[locale as usize].get_or_init(|| self.parse(locale));
        let pattern = bundle.get_message(key).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "no message `{key}` in {locale}");
        let Some(pattern) = pattern else { return key.to_owned() };
        let arguments: FluentArgs<'_> = arguments.into_iter().collect();
        bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into()
    }

    /// Parses the messages of one language. A message with a syntax error is left out.
    fn parse(&self, locale: Locale) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new_concurrent(locale.as_str().parse().into_iter().collect());
        // Fluent would otherwise put invisible direction marks around every argument.
        bundle.set_use_isolating(false);
        let source = self.sources[locale as usize].to_owned();
        bundle.add_resource_overriding(FluentResource::try_new(source).unwrap_or_else(|(partial, _)| partial));
        bundle
    }

    /// Lists the syntax errors, and the keys that only one language has. The test of each catalogue expects none.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for source in self.sources {
            if let Err((_, errors)) = FluentResource::try_new(source.to_owned()) {
                faults.push(format!("{errors:?}"));
            }
        }
        let [english, portuguese] = self.sources.map(message_keys);
        for key in english.symmetric_difference(&portuguese) {
            faults.push(format!("`{key}` lacks a translation"));
        }
        faults
    }
}

fn message_keys(source: &str) -> BTreeSet<&str> {
    let entries = source.lines().filter(|line| line.starts_with(char::is_alphabetic));
    entries.filter_map(|line| line.split(' ').next()).collect()
}

/// Declares the calling crate's catalogue from `locales/*.ftl`, and a test of it. Call it at the crate's root.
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

/// Formats a message from the calling crate's [`catalog!`], as in `say!(locale, "key", count = 3)`.
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the catalogue is the caller's")]
macro_rules! say {
    ($locale:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        crate::MESSAGES.say($locale, $key, vec![$((stringify!($name), $crate::locale::FluentValue::from($value))),*])
    };
}
