//! Describes C++, as far as it differs from C.

use ast_grep_language::SupportLang;

use super::c;
use super::spec::LanguageSpec;
use crate::conventions::Conventions;
use crate::file_type::{Comments, FileType};
use crate::nodes::{CallNodes, Visit};

const FILE_TYPE: FileType = FileType::code("cpp c++", "cc cpp | cxx c++ hh hpp hxx ipp cu ino", Comments::SLASHES)
    .with_related_extensions(c::RELATED_EXTENSIONS)
    .with_rules(SupportLang::Cpp)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    file_type: FILE_TYPE,
    claims_file: is_cpp_header,
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    collect_calls,
    keyword_wrapper_kinds: &["field_declaration", "template_declaration"],
    multi_line_wrapper_kinds: &["template_declaration"],
    conventions: Conventions::DEFAULT,
    ..c::SPEC
};

/// C and C++ share the extension `.h`, so the text decides.
fn is_cpp_header(extension: &str, text: &str) -> bool {
    const CPP_MARKERS: [&str; 6] = ["class ", "namespace ", "template<", "template <", "public:", "::"];
    extension == "h" && CPP_MARKERS.iter().any(|marker| text.contains(marker))
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "call_expression" => visit.field("function"),
        "new_expression" => visit.field("type"),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}
