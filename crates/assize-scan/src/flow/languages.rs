//! The table of the languages that the analysis supports, each with its data file in `flows/`.

use std::sync::OnceLock;

use assize_syntax::Language;

use super::spec::Spec;
use crate::code::whole_words;

/// A data file, and the grammars that it is for.
pub(super) struct SpecFile {
    pub grammars: &'static [Language],
    /// Code that reads a request contains one of these words.
    triggers: &'static [&'static str],
    /// Code that reads the browser's URL contains one of these words.
    pub url_triggers: &'static [&'static str],
    /// Code that writes HTML into its page contains one of these words.
    pub html_triggers: &'static [&'static str],
    yaml: &'static str,
    parsed: OnceLock<Spec>,
}

pub(super) static SPEC_FILES: [SpecFile; 5] = [
    SpecFile {
        grammars: &[Language::Python],
        triggers: &[
            "request",
            "req",
            "Request",
            "RequestHandler",
            "django",
            "fastapi",
            "flask",
            "@app",
            "@router",
            "@bp",
            ".route",
            "event",
        ],
        url_triggers: &[],
        html_triggers: &[],
        yaml: include_str!("../../flows/python.yml"),
        parsed: OnceLock::new(),
    },
    SpecFile {
        grammars: &[Language::JavaScript, Language::TypeScript, Language::Tsx],
        triggers: &[
            "req",
            "request",
            "Request",
            "ctx",
            "@Query",
            "@Param",
            "@Body",
            "@Headers",
            "app.",
            "router.",
            "searchParams",
            "event.body",
            "params",
            "queryStringParameters",
            "pathParameters",
        ],
        url_triggers: &[
            "location",
            "document.URL",
            "documentURI",
            "baseURI",
            "referrer",
            "useSearchParams",
            "useLocation",
            "useParams",
            "useRoute",
            "useRouter",
            "$route",
            "page.url",
            "page.params",
        ],
        html_triggers: &[
            "innerHTML",
            "outerHTML",
            "srcdoc",
            "__html",
            "insertAdjacentHTML",
            "createContextualFragment",
            "setHTMLUnsafe",
            "bypassSecurityTrustHtml",
            ".write",
            ".writeln",
            ".html(",
            "$(",
            "jQuery",
        ],
        yaml: include_str!("../../flows/javascript.yml"),
        parsed: OnceLock::new(),
    },
    SpecFile {
        grammars: &[Language::Go],
        triggers: &["net/http", "http.Request", "gin.Context", "echo.Context", "fiber.Ctx"],
        url_triggers: &[],
        html_triggers: &[],
        yaml: include_str!("../../flows/go.yml"),
        parsed: OnceLock::new(),
    },
    SpecFile {
        grammars: &[Language::Java],
        triggers: &[
            "HttpServletRequest",
            "ServletRequest",
            "WebRequest",
            "ServerRequest",
            "springframework.web",
            "ws.rs",
            "javalin",
            "RoutingContext",
            "queryParam",
            "pathParam",
            "formParam",
            "@RequestParam",
            "@PathVariable",
            "@RequestBody",
            "@RequestHeader",
            "@CookieValue",
            "@QueryParam",
            "@PathParam",
            "@FormParam",
            "@HeaderParam",
            "@GetMapping",
            "@PostMapping",
            "@RequestMapping",
        ],
        url_triggers: &[],
        html_triggers: &[],
        yaml: include_str!("../../flows/java.yml"),
        parsed: OnceLock::new(),
    },
    SpecFile {
        grammars: &[Language::Rust],
        triggers: &[],
        url_triggers: &[],
        html_triggers: &[],
        yaml: include_str!("../../flows/rust.yml"),
        parsed: OnceLock::new(),
    },
];

impl SpecFile {
    pub fn for_grammar(grammar: Language) -> Option<&'static Self> {
        SPEC_FILES.iter().find(|file| file.grammars.contains(&grammar))
    }

    /// Parses the file on first use. Panics on an invalid file, which is a programming error that the tests catch.
    pub fn spec(&self) -> &Spec {
        self.parsed.get_or_init(|| {
            ast_grep_config::from_str(self.yaml).unwrap_or_else(|error| panic!("{:?}: {error}", self.grammars))
        })
    }

    pub fn trigger_offsets<'t>(&'static self, text: &'t str) -> impl Iterator<Item = usize> + 't {
        self.triggers.iter().flat_map(move |trigger| whole_words(text, trigger))
    }
}
