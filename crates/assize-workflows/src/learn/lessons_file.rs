//! The skill file that holds the lessons: reading it, adding lessons in memory, and rendering the patch.

use std::io::ErrorKind;

use assize_config::{Skill, project_root};
use assize_core::yaml::MAX_FILE_BYTES;
use assize_host::files::read_file;
use assize_host::{Host, Refusal};
use diffy::DiffOptions;

use super::draft::Lesson;

const SKILL_NAME: &str = "learned";
const PATH: &str = ".assize/skills/learned.md";

pub(super) struct LessonsFile {
    /// The content in the work tree. It is `None` if the file does not exist.
    on_disk: Option<String>,
    /// The content with the lessons that have been added so far.
    text: String,
}

impl LessonsFile {
    pub(super) fn read(host: &Host) -> Result<Self, Refusal> {
        let bytes = match read_file(&project_root(&host.dir)?.join(PATH), MAX_FILE_BYTES) {
            Err(Refusal::Unreadable { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                return Ok(Self { on_disk: None, text: String::new() });
            }
            result => result?,
        };
        let Ok(text) = String::from_utf8(bytes) else {
            return Err(Refusal::Usage(format!("{PATH} is not UTF-8, so no patch can add to it")));
        };
        Ok(Self { on_disk: Some(text.clone()), text })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Returns the file with `lesson` appended. It is `None` unless a review would parse exactly that lesson back out.
    pub(super) fn with_lesson(&self, lesson: &Lesson) -> Option<Self> {
        let separator = match self.text.as_str() {
            "" => "# Lessons\n\n",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let section = format!("{separator}## {}\n\n{}\n", lesson.title, lesson.text);
        let line_ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = self.text.clone() + &section.replace('\n', line_ending);

        // A dummy section is parsed after the lesson. If the lesson leaves a code fence open, that section disappears.
        let skill = Skill::parse(SKILL_NAME, PATH, format!("{text}## _\n").as_bytes()).ok()?;
        let parsed_lesson = skill.sections.iter().nth_back(1)?;
        if parsed_lesson.text != lesson.text {
            return None;
        }
        Some(Self { on_disk: self.on_disk.clone(), text })
    }

    /// Renders the patch that adds the new lessons. It is empty if there are none.
    pub(super) fn patch(&self) -> String {
        let old = self.on_disk.as_deref().unwrap_or_default();
        if old == self.text {
            return String::new();
        }
        let old_name = if self.on_disk.is_some() { format!("a/{PATH}") } else { "/dev/null".to_owned() };
        let mut options = DiffOptions::new();
        options.set_original_filename(old_name).set_modified_filename(format!("b/{PATH}"));
        options.create_patch(old, &self.text).to_string()
    }
}
