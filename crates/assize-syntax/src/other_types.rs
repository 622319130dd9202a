//! The file types that are recognised but have no file under `languages/`. Their outlines come from a text heuristic.

use ast_grep_language::SupportLang;

use crate::file_type::{Comments, Embedding, FileType, Indentation, TextOutline};

const DASHES: Comments = Comments { line: &["--"], block: &[("/*", "*/"), ("{-", "-}")] };
const LUA: Comments = Comments { line: &["--"], block: &[("--[=", "=]"), ("--[[", "]]"), ("[=", "=]"), ("[[", "]]")] };
const PERL: Comments = Comments { line: &["#"], block: &[("\n=", "\n=cut"), ("\n__END__", "\0")] };
pub(crate) const MARKUP: Comments = Comments { line: &[], block: &[("<!--", "-->")] };
const POWERSHELL: Comments = Comments { line: &["#"], block: &[("<#", "#>")] };

#[rustfmt::skip]
pub(crate) static OTHER_TYPES: &[FileType] = &[
    FileType::code("astro", "astro", MARKUP).with_embedding(Embedding::Astro),
    FileType::code("html", "html | htm xhtml", MARKUP).with_embedding(Embedding::ScriptTags),
    FileType::code("notebook jupyter", "ipynb", Comments::NONE).with_embedding(Embedding::Notebook),
    FileType::code("svelte", "svelte", MARKUP).with_embedding(Embedding::ScriptTags),
    FileType::code("vue", "vue", MARKUP).with_embedding(Embedding::ScriptTags),

    FileType::code("assembly", "asm s", Comments::ANY),
    FileType::code("batch", "bat cmd", Comments::ANY),
    FileType::code("clojure", "clj cljs cljc", Comments::ANY),
    FileType::code("cmake", "cmake", Comments::HASH),
    FileType::code("cobol", "cob cbl", Comments::ANY),
    FileType::code("css", "css scss less", Comments::SLASHES).with_text_outline(TextOutline::Nothing),
    FileType::code("dart", "dart", Comments::SLASHES),
    FileType::code("dockerfile docker", "dockerfile", Comments::HASH)
        .with_file_names("dockerfile containerfile"),
    FileType::code("elixir", "ex exs", Comments::HASH).with_interpreters("elixir"),
    FileType::code("erlang", "erl hrl", Comments::ANY).with_interpreters("escript"),
    FileType::code("fortran", "f f90 f95", Comments::ANY),
    FileType::code("fsharp f#", "fs fsx", Comments::ANY),
    FileType::code("groovy", "groovy gradle", Comments::SLASHES)
        .with_interpreters("groovy")
        .with_file_names("jenkinsfile"),
    FileType::code("haskell", "hs", DASHES),
    FileType::code("hcl terraform", "hcl tf", Comments::HASH_OR_SLASHES).with_rules(SupportLang::Hcl),
    FileType::code("julia", "jl", Comments::HASH).with_interpreters("julia"),
    FileType::code("kotlin", "kt | kts", Comments::SLASHES).with_rules(SupportLang::Kotlin),
    FileType::code("lua", "lua", LUA).with_interpreters("lua luajit"),
    FileType::code("make", "mk", Comments::HASH).with_file_names("makefile gnumakefile"),
    FileType::code("nim", "nim", Comments::HASH),
    FileType::code("nix", "nix", Comments::HASH_OR_SLASHES),
    FileType::code("objective-c objc", "m mm", Comments::SLASHES),
    FileType::code("ocaml", "ml mli", Comments::ANY),
    FileType::code("pascal", "pas dpr", Comments::ANY),
    FileType::code("perl", "pl pm", PERL).with_interpreters("perl"),
    FileType::code("powershell", "ps1 psm1", POWERSHELL).with_interpreters("pwsh"),
    FileType::code("r", "r", Comments::HASH).with_interpreters("rscript"),
    FileType::code("scala", "scala sbt", Comments::SLASHES),
    FileType::code("shell", "sh bash zsh ksh bats", Comments::HASH)
        .with_rules(SupportLang::Bash)
        .with_text_outline(TextOutline::Shell)
        .with_interpreters("sh bash dash ash zsh ksh"),
    FileType::code("solidity", "sol", Comments::SLASHES),
    FileType::code("swift", "swift", Comments::SLASHES).with_rules(SupportLang::Swift).with_interpreters("swift"),
    FileType::code("template", "erb ejs jsp cshtml razor aspx", Comments::ANY),
    FileType::code("verilog", "v sv vhd vhdl", Comments::ANY),
    FileType::code("visual-basic", "vb vbs bas", Comments::ANY),
    FileType::code("zig", "zig", Comments::SLASHES),

    FileType::data("ini", "ini cfg properties", Comments::ANY),
    FileType::data("json", "json jsonl ndjson jsonc geojson", Comments::SLASHES).with_rules(SupportLang::Json),
    FileType::data("sql", "sql", DASHES).with_text_outline(TextOutline::Keywords),
    FileType::data("svg", "svg", MARKUP),
    FileType::data("toml", "toml lock", Comments::HASH),
    FileType::data("xml", "xml resx xlf xliff", MARKUP),
    FileType::data("yaml", "yaml yml", Comments::HASH)
        .with_rules(SupportLang::Yaml)
        .with_indentation(Indentation::OfLines)
        .with_cr_line_endings(),

    FileType::prose("csv", "csv tsv"),
    FileType::prose("diff", "diff patch rej"),
    FileType::prose("markdown", "md markdown mdx").with_text_outline(TextOutline::Headings),
    FileType::prose("text", "txt rst adoc asciidoc org tex log po pot ftl srt vtt strings snap")
        .with_file_names("readme license licence notice changelog authors copying"),
];
