//! Choosing the values to hide everywhere. A short or common one would take ordinary words with it.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use super::Values;
use crate::named::names::{Name, Strength};
use crate::named::readable::{is_address, is_stand_in, is_version, looks_secret};
use crate::named::templates::is_template;
use crate::{Syntax, has_mark, looks, search};

const LONGEST_VALUE: usize = 8 << 10;
const SHORTEST_TOKEN: usize = 16;
/// Words of the trade that look like typed passwords, or are long enough for one.
const COMMON: [&str; 5] = ["sqlite3", "utf8mb4", "python3", "psycopg2", "authorization"];

/// Values on their way into the known set.
#[derive(Default)]
pub struct Candidates {
    values: BTreeSet<String>,
    /// Those that the operator's own files call secret. They stay, even where they could be code.
    certain: BTreeSet<String>,
}

impl Candidates {
    /// A value that is known to be a secret. One of several lines, such as a key, counts line by line.
    pub fn add_secret(&mut self, value: &str) {
        for line in value.lines().map(str::trim) {
            if is_distinctive(line) {
                self.values.insert(line.to_owned());
            }
        }
    }

    /// A value from a place for secrets, which also holds hosts, names and other settings.
    pub fn add_setting(&mut self, value: &str) {
        let is_token = |letter: char| letter.is_ascii_alphanumeric() || "+/=_-".contains(letter);
        for word in
            value.split(|letter| !is_token(letter)).filter(|word| word.len() >= SHORTEST_TOKEN && looks_secret(word))
        {
            if !word.starts_with('/') || !is_address(word) {
                self.add_secret(word);
            }
        }
        if value.contains("://") {
            self.add_random_words(value);
        }
        if !is_ordinary_setting(value) {
            self.add_secret(value);
        }
    }

    /// The words of `text` that are long and random, whatever stands around them.
    pub fn add_random_words(&mut self, text: &str) {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
        for word in words.filter(|word| word.len() >= SHORTEST_TOKEN && looks_secret(word)) {
            self.add_secret(word);
        }
    }

    /// All that is hidden in `text` by its look or its name, in order. That is also returned.
    pub fn add_found_in<'t>(&mut self, text: &'t str, syntax: Syntax) -> Vec<&'t str> {
        let mut spans: Vec<_> =
            search::matches(text, syntax, None).into_iter().flat_map(|found| found.hidden).collect();
        spans.sort_by_key(|span| span.start);
        let values: Vec<&str> = spans.into_iter().map(|span| &text[span]).collect();
        values.iter().for_each(|value| self.add_secret(value));
        values
    }

    /// An environment variable: its value if its name is a secret's, and any secret inside, such as a URL's password.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let is_folder = ["PWD", "OLDPWD"].contains(&name);
        match Name::of(name).map(|name| name.strength) {
            _ if is_folder || is_address(value) && !value.contains("://") => return,
            Some(Strength::Strong | Strength::Weak) if !is_address(value) => self.add_secret(value),
            Some(_) => self.add_setting(value),
            None => {}
        }
        self.add_found_in(value, Syntax::Code);
    }

    /// The address of a server, whose login or query may hold a key under any name.
    pub fn add_url(&mut self, url: &str) {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let login = address.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')).map(|(login, _)| login);
        let parameters = query.split('&').map(|parameter| parameter.split_once('=').map_or(parameter, |(_, it)| it));
        for value in login.into_iter().flat_map(|login| login.split(':')).chain(parameters) {
            // As in `api-version=2024-10-01-preview`.
            let is_date = value.get(..10).is_some_and(|date| date.split('-').map(str::len).eq([4, 2, 2]));
            if !is_date {
                self.add_setting(value);
            }
        }
    }

    /// The values in a file of secrets, whatever its format and their names.
    pub fn add_secret_file(&mut self, text: &str) {
        self.add_found_in(text, Syntax::Settings);
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with("-----")) {
            let is_comment = line.starts_with(['#', ';']);
            let setting = line.split_once(['=', ':']).filter(|(_, value)| !value.trim_matches('=').is_empty());
            match setting {
                // As in `.pgpass`, whose last field is the password.
                Some(_) if line.matches(':').count() >= 4 && !line.contains(['=', ' ', '/', '"']) => {
                    self.add_secret(line.rsplit(':').next().unwrap_or_default());
                }
                Some((_, value)) if !is_comment || !value.trim().contains(' ') => {
                    self.add_setting(without_quotes(value))
                }
                None if !is_comment => self.add_setting(without_quotes(line)),
                _ => {}
            }
        }
    }

    /// The values that a script of settings, such as `.envrc`, gives to variables. Its commands stay readable.
    pub fn add_exports(&mut self, script: &str) {
        for (name, value) in script.lines().filter_map(|line| line.split_once('=')) {
            if looks::is_name(name.trim().trim_start_matches("export ")) && !value.contains(['`', '(']) {
                self.add_setting(without_quotes(value));
            }
        }
        self.add_found_in(script, Syntax::Shell);
    }

    pub fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        self.certain.extend(other.certain);
    }

    /// Marks a value as one that no change has planted.
    pub fn vouch_for(&mut self, value: &str) {
        self.certain.insert(value.to_owned());
    }

    /// Takes back the word for those that are among `planted` too.
    pub fn doubt(&mut self, planted: &Self) {
        self.certain.retain(|value| !planted.values.contains(value));
    }

    pub fn drop_as_code(&mut self, value: &str) {
        if !self.certain.contains(value) {
            self.values.remove(value);
        }
    }

    /// Drops the words that name one of the project's files or folders.
    pub fn drop_names_of<'t>(&mut self, paths: impl Iterator<Item = &'t str>) {
        let Some(names) = self.those(|value| looks::is_made_of_words(value) && !looks_secret(value)) else { return };
        for path in paths {
            for found in names.find(path) {
                self.values.remove(&path[found]);
            }
        }
    }

    /// None if there is no such candidate.
    pub(super) fn those(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Values> {
        let mut values = None;
        for value in self.values.iter().filter(|value| is_wanted(value)) {
            values.get_or_insert_with(Values::default).insert(value.clone());
        }
        values
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = String> {
        self.values.into_iter()
    }
}

/// Whether a value is unlikely to turn up by chance. `tiger7` and `blue-tiger` are, and `postgres` is not.
pub fn is_distinctive(value: &str) -> bool {
    let is_one_word = value.chars().skip(1).all(char::is_lowercase) || value.chars().all(char::is_uppercase);
    let has_number = value.bytes().filter(u8::is_ascii_digit).count() >= 4 && value.starts_with(char::is_alphabetic);
    let shortest = if has_number || looks::mixes_letters_and_digits(value) {
        6
    } else if is_one_word {
        12
    } else {
        8
    };
    let is_flag = value.strip_prefix("--").is_some_and(looks::is_name);
    let is_network = value.split('/').next().is_some_and(|address| address.parse::<Ipv4Addr>().is_ok());
    let is_common = COMMON.iter().any(|common| common.eq_ignore_ascii_case(value));
    (shortest..=LONGEST_VALUE).contains(&value.chars().count())
        && !is_common
        && !is_flag
        && !is_network
        && !is_stand_in(value)
        && !is_template(value)
        && !has_mark(value)
        && !value.starts_with("-----")
        && !"[REDACTED-".contains(value)
        && !looks::is_filler(value.as_bytes())
}

/// A host, an address, a module, a region, a number or a sentence.
fn is_ordinary_setting(value: &str) -> bool {
    const SHORTEST_OF_WORDS: usize = 12;
    if looks_secret(value) && !value.contains("://") {
        return false;
    }
    let is_dotted = value.contains(['.', '/', ':', '_', ',']) && looks::is_made_of_words(value);
    let is_short = value.len() < SHORTEST_OF_WORDS && !looks::mixes_letters_and_digits(value);
    let has_no_letter = !value.contains(char::is_alphabetic);
    let is_title = value.contains(' ') && value.contains(char::is_uppercase) && looks::is_made_of_words(value);
    is_dotted || is_short || has_no_letter || is_title || is_version(value)
}

/// A value without its quotes, and without the comma or the comment after it.
fn without_quotes(value: &str) -> &str {
    let value = value.trim();
    for quote in ['"', '\''] {
        if let Some((inside, _)) = value.strip_prefix(quote).and_then(|rest| rest.rsplit_once(quote)) {
            return inside;
        }
    }
    value.split(" #").next().unwrap_or_default().trim_end()
}
