//! Splits a script into simple commands in one pass.
//!
//! A syntax error is not fatal: the lexer still finds every command, which a grammar's error recovery does not promise.
//! That matters because scripts come from plans and prose, and a skipped command would be an unchecked command.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

use super::command::{Command, Operator, SUBSTITUTION};

pub(super) const MAX_NESTING: usize = 32;

/// The error for a script that nests deeper than [`MAX_NESTING`].
pub(super) struct TooDeep;

/// Returns the commands in the order in which they run, so a substitution comes before the command that contains it.
///
/// The end of a subshell is a command without words, which carries the operator that follows the subshell.
pub(super) fn split(script: &str, depth: usize) -> Result<Vec<Command>, TooDeep> {
    let mut lexer = Lexer::new(script);
    lexer.read_commands(None, depth)?;
    Ok(lexer.commands)
}

/// The `<<END` that announces a here-document. The text follows after the end of the line.
struct HereDocument {
    delimiter: String,
    /// Whether the shell expands variables and substitutions in the text. Quoting the delimiter prevents that.
    is_expanded: bool,
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    commands: Vec<Command>,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str) -> Self {
        Self { chars: text.chars().peekable(), commands: Vec::new() }
    }

    /// Consumes the next character if it is `wanted`.
    fn eat(&mut self, wanted: char) -> bool {
        self.chars.next_if_eq(&wanted).is_some()
    }

    /// Reads commands up to the end of the text, or up to `closer`, which ends a substitution.
    fn read_commands(&mut self, closer: Option<char>, depth: usize) -> Result<(), TooDeep> {
        if depth > MAX_NESTING {
            return Err(TooDeep);
        }
        let mut command = Command::default();
        let mut documents_of_command = Vec::new();
        // The here-documents of the current line, each with the index of the command that reads it.
        let mut documents_of_line = Vec::new();
        let mut open_subshells = 0_usize;
        let mut follows_subshell = false;
        loop {
            self.read_simple_command(&mut command, &mut documents_of_command, closer, depth)?;
            let terminator = self.chars.next();
            // `&>` is a redirection, so the command goes on.
            if terminator == Some('&') && self.chars.peek() == Some(&'>') {
                continue;
            }
            command.operator = self.read_operator(terminator);
            command.is_substituted = closer.is_some();

            let index = self.commands.len();
            documents_of_line.extend(documents_of_command.drain(..).map(|document| (index, document)));
            let is_empty = command.words.is_empty() && command.writes.is_empty() && command.reads.is_empty();
            if follows_subshell || !is_empty {
                self.commands.push(take(&mut command));
            }
            follows_subshell = terminator == Some(')');

            match terminator {
                None | Some('`') => return Ok(()),
                Some(')') if closer == Some(')') && open_subshells == 0 => return Ok(()),
                Some(')') => open_subshells = open_subshells.saturating_sub(1),
                Some('(') => open_subshells += 1,
                Some('\n') => {
                    for (index, document) in documents_of_line.drain(..) {
                        self.read_here_document(&document, index, depth)?;
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds words and redirections to `command`. Stops before an operator, a parenthesis, a line break or `closer`.
    fn read_simple_command(
        &mut self,
        command: &mut Command,
        documents: &mut Vec<HereDocument>,
        closer: Option<char>,
        depth: usize,
    ) -> Result<(), TooDeep> {
        while let Some(&next) = self.chars.peek()
            && Some(next) != closer
        {
            match next {
                '\n' | ';' | '&' | '|' | '(' | ')' => break,
                ' ' | '\t' | '\r' => {
                    self.chars.next();
                }
                '#' => while self.chars.next_if(|&c| c != '\n').is_some() {},
                '<' | '>' => documents.extend(self.read_redirection(command, closer, depth)?),
                _ => {
                    let Some(word) = self.read_word(command, closer, depth)? else { continue };
                    let is_file_descriptor = word.parse::<u8>().is_ok() && matches!(self.chars.peek(), Some('<' | '>'));
                    if !is_file_descriptor {
                        command.words.push(word);
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads the rest of the operator that starts with `first`.
    fn read_operator(&mut self, first: Option<char>) -> Operator {
        match first {
            Some('&') if self.eat('&') => Operator::And,
            Some('|') if self.eat('|') => Operator::Or,
            Some('|') => Operator::Pipe,
            Some(';') => Operator::Semicolon,
            // A subshell fails if its last command fails, and `&&` passes a failure on in the same way.
            Some(')') => Operator::And,
            _ => Operator::Sequence,
        }
    }

    /// Reads a redirection into `command`. Returns the here-document if the redirection announces one.
    fn read_redirection(
        &mut self,
        command: &mut Command,
        closer: Option<char>,
        depth: usize,
    ) -> Result<Option<HereDocument>, TooDeep> {
        let mut operator = String::new();
        while let Some(c) = self.chars.next_if(|&c| matches!(c, '<' | '>' | '&') || (c == '|' && operator == ">")) {
            operator.push(c);
        }
        // `<(command)` is a process substitution.
        if self.eat('(') {
            command.words.push(SUBSTITUTION.into());
            self.read_commands(Some(')'), depth + 1)?;
            return Ok(None);
        }
        if operator == "<<" {
            self.eat('-');
        }
        while self.eat(' ') || self.eat('\t') {}
        let is_quoted = matches!(self.chars.peek(), Some('\'' | '"' | '\\'));
        let Some(target) = self.read_word(command, closer, depth)? else { return Ok(None) };
        match operator.as_str() {
            // `<<` before a number is a shift, as in `((1 << 2))`.
            "<<" if target.parse::<u64>().is_err() => {
                return Ok(Some(HereDocument { delimiter: target, is_expanded: !is_quoted }));
            }
            "<<<" => command.input = target,
            "<" => command.reads.push(target),
            ">" | ">>" | ">|" | "<>" => command.writes.push(target),
            _ => {}
        }
        Ok(None)
    }

    /// Reads the text of a here-document, and makes it the input of the command at `index`.
    fn read_here_document(&mut self, document: &HereDocument, index: usize, depth: usize) -> Result<(), TooDeep> {
        let mut text = String::new();
        while self.chars.peek().is_some() {
            let line: String = self.chars.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == document.delimiter {
                break;
            }
            text.push_str(&line);
            text.push('\n');
        }
        // This command only collects the variables that the text expands.
        let mut expansions = Command::default();
        if document.is_expanded {
            let mut inner = Lexer::new(&text);
            let mut expanded = String::new();
            inner.read_double_quoted(None, &mut expanded, &mut expansions, depth)?;
            self.commands.append(&mut inner.commands);
            text = expanded;
        }
        if let Some(command) = self.commands.get_mut(index) {
            command.input = text;
            command.variables.append(&mut expansions.variables);
        }
        Ok(())
    }

    /// Reads one word and removes its quotes. Returns `None` if there is no word, or only a line continuation.
    fn read_word(
        &mut self,
        command: &mut Command,
        closer: Option<char>,
        depth: usize,
    ) -> Result<Option<String>, TooDeep> {
        let mut word = String::new();
        let mut has_quotes = false;
        while let Some(c) = self.chars.next_if(|&c| !" \t\r\n;&|()<>".contains(c) && Some(c) != closer) {
            has_quotes |= matches!(c, '\'' | '"');
            match c {
                '\\' => word.extend(self.chars.next().filter(|&c| c != '\n')),
                '\'' => word.extend(self.chars.by_ref().take_while(|&c| c != '\'')),
                '"' => self.read_double_quoted(Some('"'), &mut word, command, depth)?,
                '$' if self.eat('\'') => {
                    has_quotes = true;
                    self.read_dollar_quoted(&mut word);
                }
                _ => self.push_or_expand(c, &mut word, command, depth)?,
            }
        }
        Ok((has_quotes || !word.is_empty()).then_some(word))
    }

    /// Reads the rest of a `$'..'` string. Of its escapes, only `\n` is decoded.
    fn read_dollar_quoted(&mut self, word: &mut String) {
        while let Some(c) = self.chars.next().filter(|&c| c != '\'') {
            let escaped = if c == '\\' { self.chars.next() } else { None };
            word.push(match escaped {
                Some('n') => '\n',
                Some(escaped) => escaped,
                None => c,
            });
        }
    }

    /// Reads text by the rules of double quotes, up to `end` or the end of the input.
    fn read_double_quoted(
        &mut self,
        end: Option<char>,
        word: &mut String,
        command: &mut Command,
        depth: usize,
    ) -> Result<(), TooDeep> {
        while let Some(c) = self.chars.next().filter(|&c| Some(c) != end) {
            match c {
                '\\' if self.eat('\n') => {}
                '\\' => word.push(self.chars.next_if(|&c| "$`\"\\".contains(c)).unwrap_or(c)),
                _ => self.push_or_expand(c, word, command, depth)?,
            }
        }
        Ok(())
    }

    /// Adds `c` to the word. If `c` starts a substitution or a variable, reads that too.
    fn push_or_expand(
        &mut self,
        c: char,
        word: &mut String,
        command: &mut Command,
        depth: usize,
    ) -> Result<(), TooDeep> {
        if c == '`' || (c == '$' && self.eat('(')) {
            word.push_str(SUBSTITUTION);
            let closer = if c == '`' { '`' } else { ')' };
            return self.read_commands(Some(closer), depth + 1);
        }
        word.push(c);
        if c == '$' {
            word.extend(self.chars.next_if_eq(&'{'));
            let name: String =
                std::iter::from_fn(|| self.chars.next_if(|&c| c.is_ascii_alphanumeric() || c == '_')).collect();
            word.push_str(&name);
            command.variables.push(name);
        }
        Ok(())
    }
}
