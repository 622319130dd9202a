//! Decides, for each code span of an English or Portuguese sentence, whether the sentence says to run it.
//!
//! When in doubt, a span that looks like a command counts as one to run: parking too much is safer than too little.

/// Stands for a code span in a sentence's text.
pub(super) const CODE: char = '\u{fffc}';

const NEGATIONS: &str = "not never no nor don't dont won't mustn't shouldn't cannot can't without avoid avoiding \
    instead rather skip skipping não nunca sem evite";
/// These words cancel a negation, as in "do not forget to".
const DOUBLE_NEGATIONS: &str = "forget hesitate fail esqueça";
const RUNNING: &str = "run rerun re-run running execute executing invoke rode executar rodar rodando";
const BY_MEANS_OF: &str = "with using via by then do use com usando";
const REPLACING: &str = "replace replacing swap substitute substitua troque";
/// Code that follows one of these is what the sentence is about.
const TALKING: &str = "of about from why how in into on for than replace remove delete drop add document explain \
    mention change rename fix rewrite edit update uses runs calls says contains has had is was were de sobre em \
    remova adicione documente substitua usa chama";
const ARTICLES: &str = "the a an its our your every any each this that old existing o os um uma";
const OUTCOMES: &str = "pass passes succeed succeeds exit exits show shows print prints return returns accepts \
    reports outputs finds confirms works runs passa mostra";
const COPULAS: &str = "is are was must should will does isn't won't é deve";
const CLAUSE_WORDS: &str = "then but and afterwards finally depois mas e";
const CONNECTORS: &str = "or and nor with ou e";
/// The words with which a lead-in says that what follows is content, and not something to do.
const CONTENT: &str = "currently output prints contain contains reads today";
const WRITING: &str = "add append replace change document write put insert";
const CODE_KEYWORDS: &str = "new const let var def fn func function class import from return use pub async await if";

/// What a sentence says of one code span.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::mission) enum Mention {
    /// The sentence only discusses the code, or says not to run it.
    Discussed,
    /// The code looks like a command, and nothing says not to run it.
    Command,
    /// The sentence says to run the code, or describes the result of running it.
    Run,
}

pub(in crate::mission) struct Sentence {
    /// The text, with [`CODE`] in place of each code span.
    pub(in crate::mission) text: String,
    pub(in crate::mission) spans: Vec<(String, Mention)>,
}

pub(in crate::mission) fn is_one_of(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Splits text into words, in lower case.
pub(in crate::mission) fn words(text: &str) -> Vec<String> {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && !"'’-".contains(c)).map(|word| word.trim_matches(['\'', '-']));
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace('’', "'")).collect()
}

fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_one_of(word, list))
}

fn is_negated(clause: &[String]) -> bool {
    // "With no delay, run" and "without asking run" negate something else.
    let is_aside = |at: usize| {
        is_one_of(&clause[at], "no without sem") && has_any(clause.get(at + 2..).unwrap_or_default(), "run with")
    };
    let is_needless = clause.windows(2).any(|pair| pair == ["no", "need"]);
    let negations = (0..clause.len()).filter(|at| is_one_of(&clause[*at], NEGATIONS) && !is_aside(*at));
    let is_condition = clause.first().is_some_and(|first| is_one_of(first, "if when unless once se"));
    is_needless || (negations.count() > 0 && !has_any(clause, DOUBLE_NEGATIONS) && !is_condition)
}

/// Returns the words of the last clause of `text`.
fn last_clause(text: &str) -> Vec<String> {
    let clause = words(text.rsplit([',', ';', ':', '(', ')', '—', '–']).next().unwrap_or_default());
    let start = clause.iter().rposition(|word| is_one_of(word, CLAUSE_WORDS)).unwrap_or(0);
    clause[start..].to_vec()
}

/// Whether code has the shape of a program with arguments, and not that of an expression or a name.
pub(super) fn looks_like_command(code: &str) -> bool {
    let mut parts = code.split_whitespace();
    let (Some(program), second) = (parts.next(), parts.next()) else { return false };
    let is_program = program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-/~[".contains(c));
    let sets_variable =
        program.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    match second {
        Some(second) => {
            (is_program || sets_variable) && !is_one_of(program, CODE_KEYWORDS) && !second.starts_with(['=', ':', '('])
        }
        None => is_program && program.starts_with("./"),
    }
}

impl Sentence {
    pub(super) fn split(text: &str, spans: Vec<String>) -> Vec<Self> {
        let mut spans = spans.into_iter();
        let mut marked = text.to_owned();
        for end in [". ", ".\n", "! ", "!\n", "? ", "?\n"] {
            marked = marked.replace(end, "\0");
        }
        let sentences = marked.split('\0').filter(|sentence| !sentence.trim().is_empty());
        sentences.map(|text| Self::new(text, spans.by_ref().take(text.matches(CODE).count()).collect())).collect()
    }

    fn new(text: &str, codes: Vec<String>) -> Self {
        let gaps: Vec<&str> = text.split(CODE).collect();
        let mut spans: Vec<(String, Mention)> = Vec::new();
        let mut was_discussed = false;
        for (code, gaps) in codes.into_iter().zip(gaps.windows(2)) {
            let code = code.trim().trim_start_matches("$ ").to_owned();
            let is_listed = !spans.is_empty() && words(gaps[0]).iter().all(|word| is_one_of(word, CONNECTORS));
            let mention = match spans.last() {
                Some(_)
                    if is_listed && was_discussed && !gaps[0].contains([':', ';']) && !is_by_means(text, gaps[0]) =>
                {
                    Mention::Discussed
                }
                Some((_, Mention::Run)) if is_listed => Mention::Run,
                _ => mention(gaps[0], gaps[1]),
            };
            was_discussed = mention == Mention::Discussed;
            let is_program = code.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-/".contains(c));
            let is_runnable =
                looks_like_command(&code) || (mention == Mention::Run && is_program && !code.ends_with('/'));
            spans.push((code, if is_runnable { mention } else { Mention::Discussed }));
        }
        Self { text: text.to_owned(), spans }
    }

    /// Returns, for each span, the text between it and the next span.
    pub(in crate::mission) fn text_after_spans(&self) -> impl Iterator<Item = &str> {
        self.text.split(CODE).skip(1)
    }

    pub(in crate::mission) fn is_only_code(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }

    /// Returns the words of each clause that is not negated.
    pub(in crate::mission) fn affirmed_clauses(&self) -> impl Iterator<Item = Vec<String>> {
        let clauses = self.text.split([',', ';', ':', '(', ')']).flat_map(|part| part.split(" and ")).map(words);
        clauses.filter(|clause| !clause.is_empty() && !is_negated(clause))
    }

    /// Returns the text that may be a command without backticks: each line, and what follows "run" or a colon.
    pub(in crate::mission) fn bare_commands(&self) -> Vec<String> {
        let mut found = Vec::new();
        for line in self.text.lines().map(|line| line.trim().trim_start_matches("$ ").trim_end_matches('.')) {
            let marks = ["run ", "Run ", "execute ", "Execute ", ": ", "then ", "Then "];
            let starts = marks.iter().filter_map(|mark| Some(line.find(mark)? + mark.len())).chain([0]);
            let is_meant = |start: &usize| !is_negated(&last_clause(line[..*start].trim_end_matches([':', ' '])));
            // English words such as "mail" and "make" are programs too, but hardly ever typed so.
            let is_command = |text: &&str| {
                looks_like_command(text)
                    && !is_one_of(text.split(' ').next().unwrap_or_default(), "mail make just task shred")
            };
            found.extend(
                starts
                    .filter(is_meant)
                    .map(|start| &line[start..])
                    .filter(is_command)
                    .map(|text| text.replace('\'', "")),
            );
        }
        found
    }

    /// Whether the sentence, when it introduces a list or a code block, says that what follows is not to be run.
    pub(super) fn introduces_non_commands(&self) -> bool {
        let clause = last_clause(self.text.trim_end().trim_end_matches(':'));
        let is_bare_ban = clause.len() <= 5 || has_any(&clause, "these following");
        let writes_a_file = has_any(&clause, WRITING)
            && has_any(&clause, "to in into")
            && has_any(&clause, "line lines this these following snippet");
        let is_content = (has_any(&clause, CONTENT) || writes_a_file) && !has_any(&clause, "run execute");
        let bans_running = is_negated(&clause) && is_bare_ban && !has_any(&clause, "instead rather without skip no");
        bans_running || is_content
    }
}

/// Whether a "with" between two spans names the means of an action, and not a replacement.
fn is_by_means(sentence: &str, gap: &str) -> bool {
    has_any(&words(gap), "with") && !has_any(&words(sentence), REPLACING)
}

fn mention(before: &str, after: &str) -> Mention {
    let following = words(after.split([',', ';', ':']).next().unwrap_or_default());
    let next = following.first().map_or("", String::as_str);
    let is_denied = is_one_of(next, COPULAS)
        && (has_any(&following[..following.len().min(3)], "not never isn't won't forbidden não")
            || has_any(&following, "scope escopo"));
    let clause = last_clause(before);
    let is_banned_list = clause.is_empty() && before.trim_end().ends_with(':') && {
        let label = last_clause(before.trim_end().trim_end_matches(':'));
        is_negated(&label) && label.last().is_some_and(|last| is_one_of(last, "run use not never avoid don't"))
    };
    let has_outcome = is_one_of(next, OUTCOMES)
        || (is_one_of(next, "must should still") && has_any(&following[1..following.len().min(2)], OUTCOMES));
    let last = clause.iter().rev().find(|word| !is_one_of(word, ARTICLES)).map_or("", String::as_str);
    let follows_alternative = clause.len() > 2 && is_one_of(&clause[0], "instead rather") && is_one_of(last, "run use");
    if is_denied || is_banned_list || (is_negated(&clause) && !follows_alternative && !is_one_of(last, "using via")) {
        Mention::Discussed
    } else if is_one_of(last, RUNNING) {
        Mention::Run
    } else if is_one_of(last, BY_MEANS_OF) {
        if has_any(&clause, REPLACING) && is_one_of(last, "with by") { Mention::Discussed } else { Mention::Command }
    } else if has_outcome && !is_one_of(last, "why how of about") {
        Mention::Run
    } else if is_one_of(last, TALKING) {
        Mention::Discussed
    } else {
        Mention::Command
    }
}
