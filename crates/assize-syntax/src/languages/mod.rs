//! The languages that can be parsed. Each has one file here, which holds everything that is particular to it.
//!
//! To add a language, write a file with a `SPEC` (`php.rs` is a short example, and `spec.rs` explains every field),
//! declare its module here, and add its line to `register!`.

mod c;
mod cpp;
mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;
mod spec;
mod typescript;

pub(crate) use spec::{ImportReader, LanguageSpec};

use crate::file_type::FileType;

/// Defines [`Language`] with one variant for each spec. The `mod` lines stay outside, because rustfmt skips the files
/// of modules that a macro declares.
macro_rules! register {
    ($($variant:ident => $spec:path,)*) => {
        /// A language that has a grammar.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Language {
            $($variant,)*
        }

        impl Language {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn spec(self) -> &'static LanguageSpec {
                match self {
                    $(Self::$variant => &$spec,)*
                }
            }
        }
    };
}

register! {
    C => c::SPEC,
    Cpp => cpp::SPEC,
    CSharp => csharp::SPEC,
    Go => go::SPEC,
    Java => java::SPEC,
    JavaScript => javascript::SPEC,
    Php => php::SPEC,
    Python => python::SPEC,
    Ruby => ruby::SPEC,
    Rust => rust::SPEC,
    Tsx => typescript::TSX_SPEC,
    TypeScript => typescript::SPEC,
}

impl Language {
    pub(crate) fn file_type(self) -> &'static FileType {
        &self.spec().file_type
    }

    /// Returns the main name in lower case, such as `python`.
    pub fn name(self) -> &'static str {
        self.file_type().name()
    }

    /// Returns the extensions of the files whose code can call this language. They are in lower case, without a dot.
    pub fn related_extensions(self) -> &'static [&'static str] {
        self.file_type().related_extensions
    }
}

/// Whether a method with this name is a constructor in any language.
pub fn is_constructor_name(name: &str) -> bool {
    Language::ALL.iter().any(|language| language.spec().constructor_names.contains(&name))
}

/// Returns the type of a method that is declared outside its type, such as the `T` of Go's `func (t *T) name()`.
pub fn receiver_type(signature: &str) -> Option<&str> {
    Language::ALL.iter().filter_map(|language| language.spec().receiver_type).find_map(|read| read(signature))
}
