//! The skill that holds the lessons, as it is in the work tree and as it would become.

use std::io::ErrorKind;

use assize_config::{Skill, project_root};
use assize_core::yaml::MAX_FILE_BYTES;
use assize_host::files::read_file;
use assize_host::{Host, Refusal};
use diffy::DiffOptions;

use super::draft::Lesson;

const NAME: &str = "learned";
const PATH: &str = ".assize/skills/learned.md";

pub(super) struct LessonsFile {
    saved: Option<String>,
    text: String,
}

impl LessonsFile {
    pub(super) fn read(host: &Host) -> Result<Self, Refusal> {
        let not_text = |_| Refusal::Usage(format!("{PATH} is not UTF-8, so no patch can add to it"));
        let saved = match read_file(&project_root(&host.dir)?.join(PATH), MAX_FILE_BYTES) {
            Err(Refusal::Unreadable { cause, .. }) if cause.kind() == ErrorKind::NotFound => None,
            content => Some(String::from_utf8(content?).map_err(not_text)?),
        };
        Ok(Self { text: saved.clone().unwrap_or_default(), saved })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The file with the lesson as its last section, if a review would read exactly that lesson out of it.
    pub(super) fn with(&self, lesson: &Lesson) -> Option<Self> {
        let gap = match self.text.as_str() {
            "" => "# Lessons\n\n",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let section = format!("{gap}## {}\n\n{}\n", lesson.title, lesson.text);
        let ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = self.text.clone() + &section.replace('\n', ending);
        // The section after it shows that it leaves no fence open.
        let skill = Skill::parse(NAME, PATH, format!("{text}## _\n").as_bytes()).ok()?;
        let is_whole = skill.sections.iter().nth_back(1).is_some_and(|last| last.text == lesson.text);
        is_whole.then(|| Self { saved: self.saved.clone(), text })
    }

    /// Empty if nothing was added.
    pub(super) fn patch(&self) -> String {
        let old = self.saved.as_deref().unwrap_or_default();
        if old == self.text {
            return String::new();
        }
        let old_name = self.saved.as_ref().map_or("/dev/null".to_owned(), |_| format!("a/{PATH}"));
        let mut options = DiffOptions::new();
        options.set_original_filename(old_name).set_modified_filename(format!("b/{PATH}"));
        options.create_patch(old, &self.text).to_string()
    }
}
