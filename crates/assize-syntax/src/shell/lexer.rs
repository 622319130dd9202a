//! Splits a script into simple commands in one pass. Broken syntax is read as far as it goes.

use std::{iter::Peekable, mem::take, str::Chars};

use super::command::{Command, Join};

pub(super) const MAX_NESTING: usize = 32;

/// The script nests deeper than [`MAX_NESTING`].
pub(super) struct TooDeep;

/// The commands in running order. The end of a subshell is a command without words, which carries its join.
pub(super) fn split(script: &str, depth: usize) -> Result<Vec<Command>, TooDeep> {
    let mut lexer = Lexer::new(script);
    lexer.list(None, depth)?;
    Ok(lexer.commands)
}

struct HereDocument {
    delimiter: String,
    expands: bool,
    owner: usize,
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    commands: Vec<Command>,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str) -> Self {
        Self { chars: text.chars().peekable(), commands: Vec::new() }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.chars.next_if_eq(&wanted).is_some()
    }

    fn list(&mut self, closer: Option<char>, depth: usize) -> Result<(), TooDeep> {
        if depth > MAX_NESTING {
            return Err(TooDeep);
        }
        let mut command = Command::default();
        let (mut opened, mut pending) = (Vec::new(), Vec::new());
        let (mut subshells, mut closed) = (0_usize, false);
        loop {
            let next = self.chars.peek().copied();
            let last = next.is_none() || (next == closer && (subshells == 0 || closer == Some('`')));
            match next {
                _ if last => {}
                None | Some('\n' | ';' | '&' | '|' | '(' | ')') => {}
                Some(' ' | '\t' | '\r') => {
                    self.chars.next();
                    continue;
                }
                Some('#') => {
                    while self.chars.next_if(|&c| c != '\n').is_some() {}
                    continue;
                }
                Some('<' | '>') => {
                    opened.extend(self.redirection(&mut command, closer, depth)?);
                    continue;
                }
                Some(_) => {
                    let word = self.word(&mut command, closer, depth)?;
                    let descriptor = word.as_ref().is_some_and(|word| word.parse::<u8>().is_ok())
                        && matches!(self.chars.peek(), Some('<' | '>'));
                    command.words.extend(word.filter(|_| !descriptor));
                    continue;
                }
            }
            self.chars.next();
            command.join = match next {
                Some('&') if self.chars.peek() == Some(&'>') => continue,
                Some('&') if self.eat('&') => Join::And,
                Some('|') if self.eat('|') => Join::Or,
                Some('|') => Join::Pipe,
                // The status of a subshell is that of its last command.
                Some(')') => Join::And,
                _ => Join::Then,
            };
            command.substituted = closer.is_some();
            let owner = self.commands.len();
            pending.extend(opened.drain(..).map(|document| HereDocument { owner, ..document }));
            if closed || !(command.words.is_empty() && command.writes.is_empty() && command.reads.is_empty()) {
                self.commands.push(take(&mut command));
            }
            closed = next == Some(')');
            match next {
                _ if last => return Ok(()),
                Some('(') => subshells += 1,
                Some(')') => subshells = subshells.saturating_sub(1),
                Some('\n') => pending.drain(..).try_for_each(|document| self.here_document(&document, depth))?,
                _ => {}
            }
        }
    }

    fn redirection(
        &mut self,
        command: &mut Command,
        closer: Option<char>,
        depth: usize,
    ) -> Result<Option<HereDocument>, TooDeep> {
        let mut operator = String::new();
        while let Some(c) = self.chars.next_if(|&c| matches!(c, '<' | '>' | '&') || (c == '|' && operator == ">")) {
            operator.push(c);
        }
        if self.eat('(') {
            command.words.push("$(...)".into());
            return self.list(Some(')'), depth + 1).map(|()| None);
        }
        if operator == "<<" {
            self.eat('-');
        }
        while self.eat(' ') || self.eat('\t') {}
        let expands = !matches!(self.chars.peek(), Some('\'' | '"' | '\\'));
        let Some(target) = self.word(command, closer, depth)? else { return Ok(None) };
        match operator.as_str() {
            // A number here is a shift in `((...))`.
            "<<" if target.parse::<u64>().is_err() => {
                return Ok(Some(HereDocument { delimiter: target, expands, owner: 0 }));
            }
            "<<<" => command.input = target,
            "<" => command.reads.push(target),
            ">" | ">>" | ">|" | "<>" => command.writes.push(target),
            _ => {}
        }
        Ok(None)
    }

    fn here_document(&mut self, document: &HereDocument, depth: usize) -> Result<(), TooDeep> {
        let mut body = String::new();
        while self.chars.peek().is_some() {
            let line: String = self.chars.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == document.delimiter {
                break;
            }
            body.push_str(&line);
            body.push('\n');
        }
        let mut seen = Command::default();
        if document.expands {
            let (mut inner, mut expanded) = (Lexer::new(&body), String::new());
            inner.quoted(None, &mut expanded, &mut seen, depth)?;
            self.commands.append(&mut inner.commands);
            body = expanded;
        }
        if let Some(owner) = self.commands.get_mut(document.owner) {
            owner.input = body;
            owner.variables.append(&mut seen.variables);
        }
        Ok(())
    }

    /// `None` if there is only a line continuation, or nothing.
    fn word(&mut self, command: &mut Command, closer: Option<char>, depth: usize) -> Result<Option<String>, TooDeep> {
        let (mut word, mut quoted) = (String::new(), false);
        while let Some(c) = self.chars.next_if(|&c| !" \t\r\n;&|()<>".contains(c) && Some(c) != closer) {
            quoted |= matches!(c, '\'' | '"');
            match c {
                '\\' => word.extend(self.chars.next().filter(|&c| c != '\n')),
                '\'' => word.extend(self.chars.by_ref().take_while(|&c| c != '\'')),
                '"' => self.quoted(Some('"'), &mut word, command, depth)?,
                '$' if self.eat('\'') => {
                    quoted = true;
                    while let Some(c) = self.chars.next().filter(|&c| c != '\'') {
                        let escaped = if c == '\\' { self.chars.next() } else { None };
                        word.push(escaped.map_or(c, |c| if c == 'n' { '\n' } else { c }));
                    }
                }
                _ => self.expand(c, &mut word, command, depth)?,
            }
        }
        Ok((quoted || !word.is_empty()).then_some(word))
    }

    fn quoted(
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
                _ => self.expand(c, word, command, depth)?,
            }
        }
        Ok(())
    }

    /// Adds `c` to the word, or the expansion that it opens.
    fn expand(&mut self, c: char, word: &mut String, command: &mut Command, depth: usize) -> Result<(), TooDeep> {
        if c == '`' || (c == '$' && self.eat('(')) {
            word.push_str("$(...)");
            return self.list(Some(if c == '`' { '`' } else { ')' }), depth + 1);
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
