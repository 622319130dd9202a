//! The text that a team gives the reviewing model: skills, instruction files and profiles.
//!
//! All of it is read from trusted sources, and never from the change under review.

use assize_core::yaml::FileError;
use assize_host::Refusal;

use crate::instructions::{self, Instructions};
use crate::load::LoadedConfig;
use crate::profile::{self, Profile};
use crate::skill::{self, Section, Skill};
use crate::source::FileSource;

/// The skills, instruction files and profiles that are in force.
pub struct Guidance {
    pub skills: Vec<Skill>,
    /// The instruction files that apply to the whole repository.
    pub instructions: Vec<Instructions>,
    /// Whether the change gets the general review. Profiles replace it, but under a policy only the policy's can.
    pub has_general_review: bool,
    pub profiles: Vec<Profile>,
}

impl Guidance {
    pub(crate) fn read(loaded: &LoadedConfig, requested_profiles: &[String]) -> Result<Self, Refusal> {
        let profiles = profile::read_all(loaded, requested_profiles)?;
        let has_general_review = match &loaded.policy {
            Some(policy) => policy.layer.config.review.profiles.is_empty(),
            None => profiles.is_empty(),
        };
        Ok(Self {
            skills: read_skills(loaded)?,
            instructions: instructions::read_repository_wide(&loaded.own.source)?,
            has_general_review,
            profiles,
        })
    }

    /// Returns the section with the id `rule_id`, provided that its skill applies to the file with this path and text.
    pub fn cited(&self, rule_id: &str, path: &str, text: &str) -> Option<&Section> {
        let (skill, section) = self.section(rule_id)?;
        skill.applies_to(path, text).then_some(section)
    }

    /// Returns the section with the id `rule_id`, and the skill that it belongs to.
    pub fn section(&self, rule_id: &str) -> Option<(&Skill, &Section)> {
        self.sections().find(|(_, section)| section.is_named(rule_id))
    }

    /// Returns every section of every skill.
    pub fn sections(&self) -> impl Iterator<Item = (&Skill, &Section)> {
        self.skills.iter().flat_map(|skill| skill.sections.iter().map(move |section| (skill, section)))
    }
}

fn read_skills(loaded: &LoadedConfig) -> Result<Vec<Skill>, Refusal> {
    let mut skills = Vec::new();
    for layer in loaded.layers() {
        for skill in read_skills_in(&layer.source)? {
            // The policy's layer comes first, so a repository cannot weaken a policy's skill by reusing its name.
            if !has_skill(&skills, &skill.name) {
                skills.push(skill);
            }
        }
    }
    Ok(skills)
}

fn read_skills_in(source: &FileSource) -> Result<Vec<Skill>, Refusal> {
    let mut skills = Vec::new();
    for path in source.list(".assize/skills")? {
        let Some(name) = skill::name_of(&path) else { continue };
        let Some(content) = source.read(&path)? else { continue };
        let file = source.display_name(&path);
        if has_skill(&skills, name) {
            return Err(FileError { file, line: 1, message: format!("two skills are named `{name}`") }.into());
        }
        skills.push(Skill::parse(name, &file, &content)?);
    }
    Ok(skills)
}

fn has_skill(skills: &[Skill], name: &str) -> bool {
    skills.iter().any(|skill| skill.name.eq_ignore_ascii_case(name))
}
