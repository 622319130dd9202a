//! The one table of languages. To add a language, add a row.

use crate::Language;
use crate::file_type::{Comments, Content, FileType, Wrapping};

const NONE: Comments = Comments { line: &[], block: &[] };
const SLASHES: Comments = Comments { line: &["//"], block: &[("/*", "*/"), ("\"\"\"", "\"\"\"")] };
const HASH: Comments = Comments { line: &["#"], block: &[("\"\"\"", "\"\"\""), ("'''", "'''")] };
const HASH_OR_SLASHES: Comments = Comments { line: &["#", "//"], block: &[("/*", "*/")] };
const DASHES: Comments = Comments { line: &["--"], block: &[("/*", "*/"), ("{-", "-}")] };
const LUA: Comments = Comments { line: &["--"], block: &[("--[=", "=]"), ("--[[", "]]"), ("[=", "=]"), ("[[", "]]")] };
const PERL: Comments = Comments { line: &["#"], block: &[("\n=", "\n=cut"), ("\n__END__", "\0")] };
const MARKUP: Comments = Comments { line: &[], block: &[("<!--", "-->")] };
const POWERSHELL: Comments = Comments { line: &["#"], block: &[("<#", "#>")] };
/// For a language that is not in the table.
pub(crate) const ANY: Comments = Comments {
    line: &["#", "//", "--", ";", "%", "*>", "::", "REM ", "rem "],
    block: &[("/*", "*/"), ("<!--", "-->"), ("(*", "*)")],
};

const WEB: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"];
const JVM: &[&str] = &["java", "kt", "kts", "scala", "groovy"];
const C_FAMILY: &[&str] = &["c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "m", "mm"];

/// `names` and `extensions` are lists of words. The extensions after a `|` are those that other tools may not know.
const fn row(content: Content, names: &'static str, extensions: &'static str, comments: Comments) -> FileType {
    FileType {
        content,
        names,
        extensions,
        comments,
        file_names: "",
        interpreters: "",
        grammar: None,
        related: &[],
        wrapping: None,
        ends_lines_at_cr: false,
    }
}

const fn code(names: &'static str, extensions: &'static str, comments: Comments) -> FileType {
    row(Content::Code, names, extensions, comments)
}

const fn data(names: &'static str, extensions: &'static str, comments: Comments) -> FileType {
    row(Content::Data, names, extensions, comments)
}

const fn prose(names: &'static str, extensions: &'static str) -> FileType {
    row(Content::Prose, names, extensions, NONE)
}

impl FileType {
    /// `related` are the extensions of the files whose code can call this language's.
    const fn parsed(self, grammar: Language, related: &'static [&'static str]) -> Self {
        Self { grammar: Some(grammar), related, ..self }
    }

    const fn run_by(self, interpreters: &'static str) -> Self {
        Self { interpreters, ..self }
    }

    const fn in_files(self, file_names: &'static str) -> Self {
        Self { file_names, ..self }
    }

    const fn wrapping(self, wrapping: Wrapping) -> Self {
        Self { wrapping: Some(wrapping), ..self }
    }

    /// A carriage return alone ends a line, and so a comment.
    const fn cr(self) -> Self {
        Self { ends_lines_at_cr: true, ..self }
    }
}

#[rustfmt::skip]
pub(crate) static TABLE: &[FileType] = &[
    code("c", "c | h", SLASHES).parsed(Language::C, C_FAMILY).cr(),
    code("cpp c++", "cc cpp | cxx c++ hh hpp hxx ipp cu ino", SLASHES).parsed(Language::Cpp, C_FAMILY).cr(),
    code("csharp c# c-sharp c_sharp", "cs | csx", SLASHES).parsed(Language::CSharp, &["cs", "cshtml", "razor"]).cr(),
    code("go golang", "go", SLASHES).parsed(Language::Go, &["go"]),
    code("java", "java", SLASHES).parsed(Language::Java, JVM).run_by("java jbang").cr(),
    code("javascript ecmascript node", "js jsx | mjs cjs es6 jsm", SLASHES)
        .parsed(Language::JavaScript, WEB).run_by("node nodejs qjs zx").cr(),
    code("php", "php | phtml", HASH_OR_SLASHES).parsed(Language::Php, &["php", "phtml"]).run_by("php").cr(),
    code("python python2 python3 ipython ipython3", "py | pyi pyw py3 wsgi bzl bazel", HASH)
        .parsed(Language::Python, &["py", "pyi", "pyw"]).run_by("python pythonw platform-python pypy ipython uv pipx")
        .in_files("sconstruct sconscript").cr(),
    code("ruby", "rb | rake gemspec rbw ru", HASH)
        .parsed(Language::Ruby, &["rb", "rake", "gemspec", "erb"]).run_by("ruby jruby").in_files("gemfile rakefile"),
    code("rust", "rs", SLASHES).parsed(Language::Rust, &["rs"]).run_by("cargo rust-script"),
    code("tsx", "tsx", SLASHES).parsed(Language::Tsx, WEB).cr(),
    code("typescript", "ts | mts cts", SLASHES).parsed(Language::TypeScript, WEB).run_by("ts-node tsx deno bun").cr(),

    code("astro", "astro", MARKUP).wrapping(Wrapping::Astro),
    code("html", "html | htm xhtml", MARKUP).wrapping(Wrapping::ScriptTags),
    code("notebook jupyter", "ipynb", NONE).wrapping(Wrapping::Notebook),
    code("svelte", "svelte", MARKUP).wrapping(Wrapping::ScriptTags),
    code("vue", "vue", MARKUP).wrapping(Wrapping::ScriptTags),

    code("assembly", "asm s", ANY),
    code("batch", "bat cmd", ANY),
    code("clojure", "clj cljs cljc", ANY),
    code("cmake", "cmake", HASH),
    code("cobol", "cob cbl", ANY),
    code("css", "css scss less", SLASHES),
    code("dart", "dart", SLASHES),
    code("dockerfile docker", "dockerfile", HASH).in_files("dockerfile containerfile"),
    code("elixir", "ex exs", HASH).run_by("elixir"),
    code("erlang", "erl hrl", ANY).run_by("escript"),
    code("fortran", "f f90 f95", ANY),
    code("fsharp f#", "fs fsx", ANY),
    code("groovy", "groovy gradle", SLASHES).run_by("groovy").in_files("jenkinsfile"),
    code("haskell", "hs", DASHES),
    code("hcl terraform", "hcl tf", HASH_OR_SLASHES),
    code("julia", "jl", HASH).run_by("julia"),
    code("kotlin", "kt | kts", SLASHES),
    code("lua", "lua", LUA).run_by("lua luajit"),
    code("make", "mk", HASH).in_files("makefile gnumakefile"),
    code("nim", "nim", HASH),
    code("nix", "nix", HASH_OR_SLASHES),
    code("objective-c objc", "m mm", SLASHES),
    code("ocaml", "ml mli", ANY),
    code("pascal", "pas dpr", ANY),
    code("perl", "pl pm", PERL).run_by("perl"),
    code("powershell", "ps1 psm1", POWERSHELL).run_by("pwsh"),
    code("r", "r", HASH).run_by("rscript"),
    code("scala", "scala sbt", SLASHES),
    code("shell", "sh bash zsh ksh bats", HASH).run_by("sh bash dash ash zsh ksh"),
    code("solidity", "sol", SLASHES),
    code("swift", "swift", SLASHES).run_by("swift"),
    code("template", "erb ejs jsp cshtml razor aspx", ANY),
    code("verilog", "v sv vhd vhdl", ANY),
    code("visual-basic", "vb vbs bas", ANY),
    code("zig", "zig", SLASHES),

    data("ini", "ini cfg properties", ANY),
    data("json", "json jsonl ndjson jsonc geojson", SLASHES),
    data("sql", "sql", DASHES),
    data("svg", "svg", MARKUP),
    data("toml", "toml lock", HASH),
    data("xml", "xml resx xlf xliff", MARKUP),
    data("yaml", "yaml yml", HASH).cr(),

    prose("csv", "csv tsv"),
    prose("diff", "diff patch rej"),
    prose("markdown", "md markdown mdx"),
    prose("text", "txt rst adoc asciidoc org tex log po pot ftl srt vtt strings snap")
        .in_files("readme license licence notice changelog authors copying"),
];
