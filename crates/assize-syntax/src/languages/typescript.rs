//! Describes TypeScript and TSX, as far as they differ from JavaScript.

use ast_grep_language::SupportLang;

use super::javascript;
use super::spec::LanguageSpec;
use crate::conventions::Conventions;
use crate::file_type::{Comments, FileType};

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    file_type: FileType::code("typescript", "ts | mts cts", Comments::SLASHES)
        .with_related_extensions(javascript::RELATED_EXTENSIONS)
        .with_interpreters("ts-node tsx deno bun")
        .with_rules(SupportLang::TypeScript)
        .with_cr_line_endings(),
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    conventions: Conventions { has_optional_arguments: false, ..javascript::SPEC.conventions },
    ..javascript::SPEC
};

pub(super) static TSX_SPEC: LanguageSpec = LanguageSpec {
    file_type: FileType::code("tsx", "tsx", Comments::SLASHES)
        .with_related_extensions(javascript::RELATED_EXTENSIONS)
        .with_rules(SupportLang::Tsx)
        .with_cr_line_endings(),
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..SPEC
};
