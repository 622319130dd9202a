//! Flattens Markdown into sentences and scripts, each with the headings and introductory lines above it.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::sentence::{CODE, Sentence, is_one_of, looks_like_command};

const SHELL_LANGUAGES: &str =
    "sh bash zsh fish shell shellscript console shell-session sh-session terminal cmd powershell";
const PLAIN_LANGUAGES: &str = "text txt plain plaintext";
/// A section with such a title says what will not be done.
const EXCLUDING: [&str; 16] = [
    "out of scope",
    "out-of-scope",
    "not in scope",
    "non-goal",
    "non goal",
    "not doing",
    "will not do",
    "won't do",
    "do not do",
    "forbidden",
    "alternatives considered",
    "rejected",
    "future work",
    "fora do escopo",
    "fora de escopo",
    "proibido",
];

pub(in crate::mission) enum Block {
    Sentence(Sentence),
    /// A block of commands to run.
    Script(String),
}

/// A heading, or a line that ends in a colon, which applies to the blocks under it.
struct Scope {
    title: String,
    is_excluded: bool,
    until: Until,
}

/// Where a [`Scope`] ends.
#[derive(PartialEq)]
enum Until {
    /// The next heading of this level or a higher one.
    Heading(HeadingLevel),
    /// The next line of text that is nested no deeper.
    Depth(usize),
}

#[derive(Default)]
struct Reader {
    blocks: Vec<(String, Block)>,
    scopes: Vec<Scope>,
    /// The text being gathered, with [`CODE`] for each code span.
    text: String,
    spans: Vec<String>,
    /// How many lists the current text is nested in.
    depth: usize,
}

/// Returns the blocks outside sections such as "Out of scope", each with the titles above it in lower case.
pub(in crate::mission) fn blocks(markdown: &str) -> Vec<(String, Block)> {
    let mut reader = Reader::default();
    let mut language = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                reader.text.push_str(&text.replace(CODE, ""))
            }
            Event::Code(code) => {
                reader.text.push(CODE);
                reader.spans.push(code.into_string());
            }
            Event::SoftBreak | Event::HardBreak => reader.text.push('\n'),
            Event::Start(Tag::CodeBlock(kind)) => {
                reader.end_text(None);
                let info = if let CodeBlockKind::Fenced(info) = kind { info.to_lowercase() } else { String::new() };
                info.split([' ', ',', '{']).next().unwrap_or_default().clone_into(&mut language);
            }
            Event::End(TagEnd::CodeBlock) => reader.end_code(&language),
            Event::End(TagEnd::Heading(level)) => reader.end_text(Some(level)),
            Event::Start(Tag::List(_)) => {
                reader.end_text(None);
                reader.depth += 1;
            }
            Event::End(TagEnd::List(_)) => reader.depth -= 1,
            Event::Start(Tag::Heading { .. } | Tag::Paragraph)
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::HtmlBlock) => {
                reader.end_text(None)
            }
            _ => {}
        }
    }
    reader.blocks
}

impl Reader {
    fn is_excluded(&self) -> bool {
        self.scopes.iter().any(|scope| scope.is_excluded)
    }

    fn push(&mut self, block: Block) {
        // Titles are cut short and nest only so deep, so that the copies stay small.
        let titles: Vec<&str> = self.scopes.iter().rev().take(8).map(|scope| scope.title.as_str()).collect();
        self.blocks.push((titles.join("\n"), block));
    }

    fn end_text(&mut self, heading: Option<HeadingLevel>) {
        let text = std::mem::take(&mut self.text);
        if text.trim().is_empty() {
            return;
        }
        let depth = self.depth;
        self.scopes.retain(|scope| match (&scope.until, heading) {
            (Until::Heading(level), Some(next)) => *level < next,
            (Until::Heading(_), None) => true,
            (Until::Depth(own), None) => *own < depth,
            (Until::Depth(_), Some(_)) => false,
        });
        let sentences = Sentence::split(&text, std::mem::take(&mut self.spans));
        let last = sentences.last().map(|last| (last.text.trim().to_lowercase(), last.introduces_non_commands()));
        for sentence in sentences {
            if !self.is_excluded() && !sentence.text.split_once(':').is_some_and(|(label, _)| excludes(label)) {
                self.push(Block::Sentence(sentence));
            }
        }
        let Some((title, introduces_non_commands)) =
            last.filter(|(title, _)| heading.is_some() || title.ends_with(':'))
        else {
            return;
        };
        self.scopes.push(Scope {
            is_excluded: excludes(&title) || (heading.is_none() && introduces_non_commands),
            title: title.chars().take(60).collect(),
            until: heading.map_or(Until::Depth(depth), Until::Heading),
        });
    }

    fn end_code(&mut self, language: &str) {
        let code = std::mem::take(&mut self.text);
        let typed: Vec<&str> = code.lines().filter_map(|line| line.trim_start().strip_prefix("$ ")).collect();
        let is_shell = is_one_of(language, SHELL_LANGUAGES);
        let may_be_shell = language.is_empty() || is_one_of(language, PLAIN_LANGUAGES);
        if self.is_excluded() || !(is_shell || may_be_shell) {
            return;
        }
        let script = if !typed.is_empty() {
            typed.join("\n")
        } else if is_shell {
            code
        } else {
            code.replace("\\\n", " ").lines().filter(|line| looks_like_command(line)).collect::<Vec<_>>().join("\n")
        };
        if !script.trim().is_empty() {
            self.push(Block::Script(script.trim().to_owned()));
        }
    }
}

/// Whether a title, and not just a sentence that has such words in it, opens a part about what will not be done.
fn excludes(title: &str) -> bool {
    let title = title.to_lowercase().replace('’', "'");
    let title = title.trim_matches(|c: char| !c.is_alphabetic());
    EXCLUDING.iter().any(|words| {
        let is_long = words.contains([' ', '-']);
        title == *words
            || title == format!("{words} alternatives")
            || (is_long && title.contains(words) && title.len() <= words.len() + 24)
    })
}
