//! What a team tells its reviewer: skills, instruction files and profiles. All of it comes from trusted sources.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::named;
use assize_core::text::decode;
use assize_core::yaml::FileError;
use assize_host::Refusal;

use crate::file::Layer;
use crate::load::LoadedConfig;
use crate::skill::{self, Section, Skill};
use crate::source::{Commit, Source};

const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"];
const FOLDER_INSTRUCTION_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const BUILT_IN_PROFILES: [(&str, &str); 4] = [
    ("security", include_str!("../prompts/profiles/security.md")),
    ("correctness", include_str!("../prompts/profiles/correctness.md")),
    ("performance", include_str!("../prompts/profiles/performance.md")),
    ("tests", include_str!("../prompts/profiles/tests.md")),
];

/// An instruction file.
pub struct Instructions {
    pub name: String,
    /// Where its text really is, which differs if it is a link.
    pub target: String,
    pub text: String,
}

/// A profile's focus.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub text: String,
}

pub struct Guidance {
    pub skills: Vec<Skill>,
    pub instructions: Vec<Instructions>,
    /// Whether the change gets the general review. Profiles take its place, unless a policy asks for it.
    pub has_general_review: bool,
    pub profiles: Vec<Profile>,
}

impl Guidance {
    pub(crate) fn read(loaded: &LoadedConfig, asked_profiles: &[String]) -> Result<Self, Refusal> {
        let profiles = read_profiles(loaded, asked_profiles)?;
        let has_general_review = match &loaded.policy {
            Some(policy) => policy.layer.config.review.profiles.is_empty(),
            None => profiles.is_empty(),
        };
        Ok(Self {
            skills: read_skills(loaded)?,
            instructions: read_instructions(&loaded.own.source, &INSTRUCTION_FILES)?,
            has_general_review,
            profiles,
        })
    }

    /// The section that `rule_id` names, if its skill applies to the file at `path` that holds `text`.
    pub fn cited(&self, rule_id: &str, path: &str, text: &str) -> Option<&Section> {
        let (skill, section) = self.section(rule_id)?;
        skill.applies_to(path, text).then_some(section)
    }

    pub fn section(&self, rule_id: &str) -> Option<(&Skill, &Section)> {
        self.sections().find(|(_, section)| section.is_named(rule_id))
    }

    pub fn sections(&self) -> impl Iterator<Item = (&Skill, &Section)> {
        self.skills.iter().flat_map(|skill| skill.sections.iter().map(move |section| (skill, section)))
    }
}

fn read_skills(loaded: &LoadedConfig) -> Result<Vec<Skill>, Refusal> {
    let has = |skills: &[Skill], name: &str| skills.iter().any(|skill| skill.name.eq_ignore_ascii_case(name));
    let mut all: Vec<Skill> = Vec::new();
    for source in loaded.layers().map(|layer| &layer.source) {
        let mut own: Vec<Skill> = Vec::new();
        for path in source.list(".assize/skills")? {
            let Some(name) = skill::name_of(&path) else { continue };
            let Some(content) = source.read(&path)? else { continue };
            if has(&own, name) {
                let message = format!("two skills are named `{name}`");
                return Err(FileError { file: source.label(&path), line: 1, message }.into());
            }
            own.push(Skill::parse(name, &source.label(&path), &content)?);
        }
        // The policy comes first, so a repository cannot soften one of its skills by reusing the name.
        own.retain(|skill| !has(&all, &skill.name));
        all.extend(own);
    }
    Ok(all)
}

/// The instruction files that `base` has in each of `folders` below its root.
pub fn instructions_in(base: &Commit, folders: BTreeSet<&str>) -> Result<BTreeMap<String, Vec<Instructions>>, Refusal> {
    let source = Source::Commit(base.clone());
    let mut found = BTreeMap::new();
    for folder in folders.into_iter().filter(|folder| !folder.is_empty()) {
        let files = read_instructions(&source, &FOLDER_INSTRUCTION_FILES.map(|name| format!("{folder}{name}")))?;
        found.extend((!files.is_empty()).then(|| (folder.to_owned(), files)));
    }
    Ok(found)
}

fn read_instructions(source: &Source, paths: &[impl AsRef<str>]) -> Result<Vec<Instructions>, Refusal> {
    let mut instructions: Vec<Instructions> = Vec::new();
    for name in paths.iter().map(AsRef::as_ref) {
        // These files are shared with other tools, and a link to nowhere among them is not ours to refuse.
        let content = match source.read(name) {
            Err(Refusal::Usage(_)) => None,
            other => other?,
        };
        let text = decode(&content.unwrap_or_default()).replace("\r\n", "\n").trim().to_owned();
        if !text.is_empty() && instructions.iter().all(|earlier| earlier.text != text) {
            instructions.push(Instructions { name: name.to_owned(), target: source.target(name)?, text });
        }
    }
    Ok(instructions)
}

/// The policy's profiles, whose text the repository has no say in, and then the operator's or else the repository's.
fn read_profiles(loaded: &LoadedConfig, asked: &[String]) -> Result<Vec<Profile>, Refusal> {
    let mut profiles = Vec::new();
    if let Some(layer) = loaded.policy.as_ref().map(|policy| &policy.layer) {
        for name in &layer.config.review.profiles {
            profiles.push(find_profile(name, [layer].into_iter())?.map_err(|unknown| layer.file.fault(name, unknown))?);
        }
    }
    for name in if asked.is_empty() { &loaded.own.config.review.profiles } else { asked } {
        let refuse =
            |unknown| if asked.is_empty() { loaded.own.file.fault(name, unknown) } else { Refusal::Usage(unknown) };
        profiles.push(find_profile(name, loaded.layers())?.map_err(refuse)?);
    }
    let mut seen = BTreeSet::new();
    profiles.retain(|profile| seen.insert(profile.name.clone()));
    Ok(profiles)
}

/// The inner error is the message for a name that no profile has.
fn find_profile<'l>(name: &str, layers: impl Iterator<Item = &'l Layer>) -> Result<Result<Profile, String>, Refusal> {
    let mut known = Vec::new();
    for source in layers.map(|layer| &layer.source) {
        for path in source.list(".assize/profiles")? {
            let lower = path.to_lowercase();
            let Some(stem) = lower.strip_prefix(".assize/profiles/").and_then(|file| file.strip_suffix(".md")) else {
                continue;
            };
            let text = decode(&source.read(&path)?.unwrap_or_default()).replace("\r\n", "\n");
            known.push(Profile { name: stem.to_owned(), text });
        }
    }
    known.extend(BUILT_IN_PROFILES.map(|(name, text)| Profile { name: name.to_owned(), text: text.to_owned() }));
    let name = name.trim();
    let names = known.iter().map(|profile| profile.name.as_str()).collect::<Vec<_>>();
    let unknown = || named::unknown("profile", name, &names) + "; your own go in .assize/profiles/NAME.md";
    Ok(known.iter().find(|profile| profile.name == name.to_lowercase()).cloned().ok_or_else(unknown))
}
