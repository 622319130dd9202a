//! Parses skills. A skill is a Markdown file whose `##` sections are rules that a finding can cite.

use assize_core::Severity;
use assize_core::globs::{Glob, any_matches};
use assize_core::text::decode;
use assize_core::yaml::{self, FileError};
use assize_syntax::{FileType, Language, scripts};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A team's rules for the model, and the files that they apply to.
#[derive(Clone)]
pub struct Skill {
    pub name: String,
    /// The skill's file, as messages name it.
    pub file: String,
    /// The paths that the skill is limited to. If empty, it applies to every path.
    pub paths: Vec<Glob>,
    /// The languages that the skill is limited to. If empty, it applies to every language.
    languages: Vec<String>,
    pub sections: Vec<Section>,
}

/// A `##` section of a skill, which is one rule.
#[derive(Clone)]
pub struct Section {
    /// The rule's id, in the form `skill-name#heading-slug`.
    pub id: String,
    /// The minimum severity of a finding that cites this rule.
    pub min_severity: Option<Severity>,
    pub text: String,
}

impl Section {
    /// Whether `rule_id` is this rule's id, ignoring letter case and surrounding white space.
    pub fn is_named(&self, rule_id: &str) -> bool {
        self.id.to_lowercase() == rule_id.trim().to_lowercase()
    }
}

/// The YAML header of a skill. Only `paths` and `languages` are used.
///
/// The keys of coding agents' skill files are accepted and ignored, so that one file can serve both purposes.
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

fn into_list(value: Option<OneOrMany>) -> Vec<String> {
    match value {
        None => Vec::new(),
        Some(OneOrMany::One(one)) => vec![one],
        Some(OneOrMany::Many(many)) => many,
    }
}

/// Returns the name of the skill at `path`, or `None` if the file is a README or one of a skill's supporting files.
///
/// Both `.assize/skills/db.md` and `.assize/skills/db/SKILL.md` are the skill `db`.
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
    /// Parses the content of the skill called `name`. Errors refer to it as `file`.
    pub fn parse(name: &str, file: &str, content: &[u8]) -> Result<Self, FileError> {
        let text = decode(content);
        let lines: Vec<&str> = text.lines().collect();
        let (front_matter, body_start) = parse_front_matter(file, &lines)?;
        let front_matter_error = |near: &str, message: String| {
            FileError::near(file, lines[..body_start].join("\n").as_bytes(), near, message)
        };

        let mut paths = Vec::new();
        for pattern in into_list(front_matter.paths) {
            paths.push(pattern.parse().map_err(|message| front_matter_error(&pattern, message))?);
        }
        let languages = into_list(front_matter.languages);
        if let Some(unknown) = languages.iter().find(|name| FileType::named(name).is_none()) {
            let message = format!("unknown language `{unknown}`; name its files with `paths`");
            return Err(front_matter_error(unknown, message));
        }
        let sections = parse_sections(name, file, &lines, body_start)?;
        Ok(Self { name: name.to_owned(), file: file.to_owned(), paths, languages, sections })
    }

    /// Whether the skill applies to the file with this path and text.
    pub fn applies_to(&self, path: &str, text: &str) -> bool {
        if !self.paths.is_empty() && !any_matches(&self.paths, path) {
            return false;
        }
        if self.languages.is_empty() {
            return true;
        }
        let embedded = scripts(path, text).unwrap_or_default().into_iter().map(|script| script.file_type);
        FileType::of_path(path).into_iter().chain(embedded).any(|file_type| self.covers_language(file_type))
    }

    /// Whether `languages` lists `file_type`. TypeScript also covers TSX.
    fn covers_language(&self, file_type: &FileType) -> bool {
        let is_tsx = file_type.grammar() == Some(Language::Tsx);
        let mut listed = self.languages.iter().filter_map(|name| FileType::named(name));
        listed.any(|listed| listed == file_type || (is_tsx && listed.grammar() == Some(Language::TypeScript)))
    }

    /// Describes for the prompt where the skill applies, as in ` (only for src/, SQL)`. Empty if it applies everywhere.
    pub fn scope(&self) -> String {
        let limits: Vec<&str> =
            self.paths.iter().map(Glob::as_str).chain(self.languages.iter().map(String::as_str)).collect();
        if limits.is_empty() { String::new() } else { format!(" (only for {})", limits.join(", ")) }
    }
}

/// Creates an error for the line with the zero-based `index`.
fn error_at(file: &str, index: usize, message: String) -> FileError {
    FileError { file: file.to_owned(), line: index as u64 + 1, message }
}

/// Parses the YAML between the two `---` lines, if any, and also returns the index of the first line after it.
fn parse_front_matter(file: &str, lines: &[&str]) -> Result<(FrontMatter, usize), FileError> {
    let is_delimiter = |index: usize| lines.get(index).is_some_and(|line| line.trim() == "---");
    let start = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    if !is_delimiter(start) {
        return Ok((FrontMatter::default(), 0));
    }
    let Some(end) = (start + 1..lines.len()).find(|index| is_delimiter(*index)) else {
        return Err(error_at(file, start, "the front matter is never closed with `---`".into()));
    };
    // The opening line is kept, so that the parser's line numbers are the file's.
    let front_matter = yaml::parse::<Option<FrontMatter>>(file, lines[..end].join("\n").as_bytes())?;
    Ok((front_matter.unwrap_or_default(), end + 1))
}

/// Splits the lines from `body_start` on into sections. Text before the first `##` heading is ignored.
fn parse_sections(name: &str, file: &str, lines: &[&str], body_start: usize) -> Result<Vec<Section>, FileError> {
    let mut sections: Vec<Section> = Vec::new();
    let mut open_fence = None;
    for (index, line) in lines.iter().enumerate().skip(body_start) {
        let trimmed = line.trim();
        open_fence = fence_after(trimmed, open_fence);
        if open_fence.is_none()
            && let Some(heading) = trimmed.strip_prefix("##").filter(|rest| rest.starts_with(char::is_whitespace))
        {
            let id = format!("{name}#{}", slug(heading));
            if id.ends_with('#') || sections.iter().any(|earlier| earlier.id == id) {
                return Err(error_at(
                    file,
                    index,
                    format!("the rule id `{id}` is empty or taken; reword this heading"),
                ));
            }
            sections.push(Section { id, min_severity: None, text: String::new() });
        } else if let Some(section) = sections.last_mut() {
            let is_first_line = section.text.trim().is_empty() && section.min_severity.is_none();
            if is_first_line && let Some(severity) = severity_in(trimmed) {
                section.min_severity = Some(severity.parse().map_err(|message| error_at(file, index, message))?);
            } else {
                section.text.extend([line, "\n"]);
            }
        }
    }
    if sections.is_empty() {
        return Err(error_at(file, body_start, "a skill needs at least one `## ` section: each is a rule".into()));
    }
    for section in &mut sections {
        section.text = section.text.trim().to_owned();
    }
    Ok(sections)
}

/// Returns the marker of the code fence that is open after `line`, given the one that was open before it.
fn fence_after<'l>(line: &'l str, open_fence: Option<&'l str>) -> Option<&'l str> {
    let rest = line.trim_start_matches(['`', '~']);
    let marker = &line[..line.len() - rest.len()];
    match open_fence {
        Some(open) if marker.starts_with(open) && rest.is_empty() => None,
        None if marker.len() >= 3 && !rest.contains('`') => Some(marker),
        unchanged => unchanged,
    }
}

/// Returns the value of a line such as `Severity: high`, which may have Markdown formatting.
fn severity_in(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    without_formatting(key).eq_ignore_ascii_case("severity").then(|| without_formatting(value))
}

/// Removes the emphasis marks, code marks and bullets around `text`.
fn without_formatting(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "*_`-".contains(c))
}

/// Turns a heading such as `No raw SQL!` into `no-raw-sql`.
fn slug(heading: &str) -> String {
    let mut kept = heading.to_lowercase();
    kept.retain(|c| c.is_alphanumeric() || c.is_whitespace() || "-_".contains(c));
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
            let rules: Vec<_> =
                skill.sections.iter().map(|section| (section.id.as_str(), section.min_severity)).collect();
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
