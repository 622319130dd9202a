//! A skill: a Markdown file whose `##` sections are rules that a finding can cite.

use assize_core::Severity;
use assize_core::globs::{Glob, any_matches};
use assize_core::text::decode;
use assize_core::yaml::{self, FileError};
use assize_syntax::{FileType, Language, scripts};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Clone)]
pub struct Skill {
    pub name: String,
    pub file: String,
    pub paths: Vec<Glob>,
    languages: Vec<String>,
    pub sections: Vec<Section>,
}

/// One rule.
#[derive(Clone)]
pub struct Section {
    /// `NAME#section-slug`.
    pub id: String,
    /// The least severity of a finding that cites it.
    pub floor: Option<Severity>,
    pub text: String,
}

impl Section {
    pub fn is_named(&self, rule_id: &str) -> bool {
        self.id.to_lowercase() == rule_id.trim().to_lowercase()
    }
}

/// Besides our two keys, those of agents' skill files are accepted, so that one file can serve both.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FrontMatter {
    #[serde(alias = "Paths")]
    paths: Option<OneOrMany>,
    #[serde(alias = "Languages")]
    languages: Option<OneOrMany>,
    #[serde(rename = "name")]
    _name: IgnoredAny,
    #[serde(rename = "description")]
    _description: IgnoredAny,
    #[serde(rename = "license")]
    _license: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "compatibility")]
    _compatibility: IgnoredAny,
    #[serde(rename = "metadata")]
    _metadata: IgnoredAny,
    #[serde(rename = "allowed-tools")]
    _allowed_tools: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a name or a list of names")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

fn listed(value: Option<OneOrMany>) -> Vec<String> {
    match value {
        None => Vec::new(),
        Some(OneOrMany::One(one)) => vec![one],
        Some(OneOrMany::Many(many)) => many,
    }
}

/// The name of the skill at `path`, or `None` for a README or a skill's other files.
pub(crate) fn name_of(path: &str) -> Option<&str> {
    let inside = path.strip_prefix(".assize/skills/")?;
    match inside.split_once('/') {
        Some((folder, file)) => file.eq_ignore_ascii_case("SKILL.md").then_some(folder),
        None => {
            let (stem, extension) = inside.rsplit_once('.')?;
            (extension.eq_ignore_ascii_case("md") && !stem.eq_ignore_ascii_case("README")).then_some(stem)
        }
    }
}

impl Skill {
    pub fn parse(name: &str, file: &str, content: &[u8]) -> Result<Self, FileError> {
        let fault =
            |index: usize, message: String| FileError { file: file.to_owned(), line: index as u64 + 1, message };
        let text = decode(content);
        let lines: Vec<&str> = text.lines().collect();
        let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
        let is_rule_line = |index: &usize| lines.get(*index).is_some_and(|line| line.trim() == "---");
        let (mut front, mut body_start) = (FrontMatter::default(), 0);
        if is_rule_line(&first) {
            let end = (first + 1..lines.len()).find(is_rule_line);
            let end = end.ok_or_else(|| fault(first, "the front matter is never closed with `---`".into()))?;
            // The opening line is kept, so that the parser's line numbers are the file's.
            front = yaml::parse::<Option<FrontMatter>>(file, lines[..end].join("\n").as_bytes())?.unwrap_or_default();
            body_start = end + 1;
        }
        let in_front = |near: &str, message: String| {
            FileError::near(file, lines[..body_start].join("\n").as_bytes(), near, message)
        };
        let globs =
            listed(front.paths).into_iter().map(|glob| glob.parse().map_err(|message| in_front(&glob, message)));
        let paths = globs.collect::<Result<_, _>>()?;
        let languages = listed(front.languages);
        if let Some(unknown) = languages.iter().find(|name| FileType::named(name).is_none()) {
            return Err(in_front(unknown, format!("unknown language `{unknown}`; name its files with `paths`")));
        }

        let mut sections: Vec<Section> = Vec::new();
        let mut fence: Option<&str> = None;
        for (index, line) in lines.iter().enumerate().skip(body_start) {
            let trimmed = line.trim();
            let marker = trimmed.len() - trimmed.trim_start_matches(['`', '~']).len();
            match fence {
                Some(open) if trimmed.starts_with(open) && marker == trimmed.len() => fence = None,
                None if marker >= 3 && !trimmed[marker..].contains('`') => fence = Some(&trimmed[..marker]),
                _ => {}
            }
            let heading =
                trimmed.strip_prefix("##").filter(|rest| fence.is_none() && rest.starts_with(char::is_whitespace));
            if let Some(heading) = heading {
                let id = format!("{name}#{}", slug(heading));
                if id.ends_with('#') || sections.iter().any(|earlier| earlier.id == id) {
                    return Err(fault(index, format!("the rule id `{id}` is empty or taken; reword this heading")));
                }
                sections.push(Section { id, floor: None, text: String::new() });
            } else if let Some(section) = sections.last_mut() {
                let is_first = section.text.trim().is_empty() && section.floor.is_none();
                let is_severity = |key| is_first && plain(key).eq_ignore_ascii_case("severity");
                match trimmed.split_once(':').filter(|(key, _)| is_severity(key)) {
                    Some((_, value)) => {
                        section.floor = Some(plain(value).parse().map_err(|message| fault(index, message))?)
                    }
                    None => section.text.extend([line, "\n"]),
                }
            }
        }
        if sections.is_empty() {
            return Err(fault(body_start, "a skill needs at least one `## ` section: each is a rule".into()));
        }
        sections.iter_mut().for_each(|section| section.text = section.text.trim().to_owned());
        Ok(Self { name: name.to_owned(), file: file.to_owned(), paths, languages, sections })
    }

    /// Whether it applies to the file at `path` that holds `text`.
    pub fn applies_to(&self, path: &str, text: &str) -> bool {
        let is_written_in_one = || {
            let inside = scripts(path, text).unwrap_or_default().into_iter().map(|script| script.file_type);
            let is_named = |actual: &FileType, named: &FileType| {
                named == actual
                    || (named.grammar(), actual.grammar()) == (Some(Language::TypeScript), Some(Language::Tsx))
            };
            let mut held = FileType::of_path(path).into_iter().chain(inside);
            held.any(|actual| {
                self.languages.iter().filter_map(|name| FileType::named(name)).any(|named| is_named(actual, named))
            })
        };
        (self.paths.is_empty() || any_matches(&self.paths, path)) && (self.languages.is_empty() || is_written_in_one())
    }

    /// Where it applies, for the prompt. Empty if everywhere.
    pub fn scope(&self) -> String {
        let limits: Vec<&str> =
            self.paths.iter().map(Glob::as_str).chain(self.languages.iter().map(String::as_str)).collect();
        if limits.is_empty() { String::new() } else { format!(" (only for {})", limits.join(", ")) }
    }
}

/// `text` without the emphasis, code marks or bullet around it.
fn plain(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "*_`-".contains(c))
}

fn slug(heading: &str) -> String {
    let lower = heading.to_lowercase();
    let kept: String =
        lower.chars().filter(|c| c.is_alphanumeric() || c.is_whitespace() || "-_".contains(*c)).collect();
    kept.split(|c: char| c.is_whitespace() || c == '-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SKILL: &str = "---\nname: db\npaths: src/\nlanguages: [Python, SQL]\n---\n# Title\n\n## No `SELECT *`!\n\nSeverity: HIGH\n\
        Name columns.\n```\n## not a rule\n```\n## Índices úteis\nAdd one.\n";

    #[test]
    fn sections_become_rules_however_the_file_was_saved() {
        for text in [
            SKILL.to_owned(),
            format!("\u{feff}\r\n{}", SKILL.replace('\n', "\r\n")),
            SKILL.replace("## ", "##\u{a0}"),
            SKILL.replace("Severity: HIGH", "- **Severity:** `high`"),
        ] {
            let skill = Skill::parse("db", "db.md", text.as_bytes()).unwrap();
            let rules: Vec<_> = skill.sections.iter().map(|section| (section.id.as_str(), section.floor)).collect();
            assert_eq!(rules, [("db#no-select", Some(Severity::Error)), ("db#índices-úteis", None)]);
            assert!(skill.applies_to("src/a.sql", "") && skill.applies_to("src/tool", "#!/usr/bin/python\n"));
            assert!(!skill.applies_to("src/a.go", "") && !skill.applies_to("a.py", ""));
        }
    }

    #[test]
    fn a_broken_skill_names_its_line() {
        for (text, line) in [
            ("## A\nseverity: fatal\n", 2),
            ("## A\nx\n## a\n", 3),
            ("---\npath: [a]\n---\n## A\n", 2),
            ("---\nname: x\nlanguages: [pyhton]\n---\n## A\n", 3),
            ("---\npaths: [a]\n## A\n", 1),
            ("no rules\n", 1),
        ] {
            assert_eq!(Skill::parse("s", "s.md", text.as_bytes()).err().map(|error| error.line), Some(line), "{text}");
        }
    }
}
