//! What a team tells its reviewer: skills, instruction files and profiles. All of it comes from trusted sources.

mod skill;

use assize_core::text::{clip, decode, one_line};
use assize_core::yaml::FileError;
use assize_core::{named, say};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Refusal;
use crate::config::{Loaded, Source};
use crate::tools::{Failure, Page, Tool};
pub(crate) use skill::{Section, Skill};

const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"];
const BUILT_IN_PROFILES: [(&str, &str); 4] = [
    ("security", include_str!("../../prompts/profiles/security.md")),
    ("correctness", include_str!("../../prompts/profiles/correctness.md")),
    ("performance", include_str!("../../prompts/profiles/performance.md")),
    ("tests", include_str!("../../prompts/profiles/tests.md")),
];
/// Skills up to this size go into the prompt whole, which is cheaper than a round spent fetching them.
const INLINE_SKILL_BYTES: usize = 6000;

/// A named text: an instruction file, or a profile's focus.
#[derive(Clone)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) text: String,
}

#[derive(Clone, Default)]
pub(crate) struct Guidance {
    pub(crate) skills: Vec<Skill>,
    pub(crate) instructions: Vec<Named>,
    pub(crate) profiles: Vec<Named>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleId {
    rule_id: String,
}

impl Guidance {
    pub(crate) fn read(loaded: &Loaded<'_>, asked_profiles: &[String]) -> Result<Self, Refusal> {
        let mut guidance = Self::default();
        for source in loaded.sources() {
            let mut own: Vec<Skill> = Vec::new();
            for path in source.list(".assize/skills")? {
                let (Some(name), Some(content)) = (skill::name_of(&path), source.read(&path)?) else { continue };
                if own.iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
                    return Err(FileError {
                        file: path.clone(),
                        line: 1,
                        message: format!("two skills are named `{name}`"),
                    }
                    .into());
                }
                own.push(Skill::parse(name, &source.label(&path), &content)?);
            }
            // The policy comes first, so a repository cannot soften one of its skills by reusing the name.
            own.retain(|skill| guidance.skills.iter().all(|earlier| !earlier.name.eq_ignore_ascii_case(&skill.name)));
            guidance.skills.extend(own);
        }
        for name in INSTRUCTION_FILES {
            // These files are shared with other tools, and a link to nowhere among them is not ours to refuse.
            let content = match loaded.own.source.read(name) {
                Err(Refusal::Usage(_)) => None,
                other => other?,
            };
            let text = decode(&content.unwrap_or_default()).replace("\r\n", "\n").trim().to_owned();
            if !text.is_empty() && guidance.instructions.iter().all(|earlier| earlier.text != text) {
                guidance.instructions.push(Named { name: name.to_owned(), text });
            }
        }
        let from_flag = !asked_profiles.is_empty();
        for name in if from_flag { asked_profiles } else { &loaded.config.review.profiles } {
            let profile = match find_profile(name.trim(), loaded.sources())? {
                Ok(profile) => profile,
                Err(unknown) if from_flag => return Err(Refusal::Usage(unknown)),
                Err(unknown) => return Err(loaded.declaring("review").document.fault(name, unknown)),
            };
            if guidance.profiles.iter().all(|earlier| earlier.name != profile.name) {
                guidance.profiles.push(profile);
            }
        }
        Ok(guidance)
    }

    /// The section that `rule_id` names, if its skill applies to `path`.
    pub(crate) fn cited(&self, rule_id: &str, path: &str) -> Option<&Section> {
        let sections = self.skills.iter().filter(|skill| skill.applies_to(path)).flat_map(|skill| &skill.sections);
        sections.into_iter().find(|section| section.is_named(rule_id))
    }

    /// The rules that apply to any of `paths`: whole, or by their first words if the model can fetch the rest.
    pub(crate) fn rules_for(&self, paths: &[&str], can_fetch: bool) -> String {
        let applying: Vec<&Skill> =
            self.skills.iter().filter(|skill| paths.iter().any(|path| skill.applies_to(path))).collect();
        let sections = || applying.iter().flat_map(|skill| skill.sections.iter().map(move |section| (skill, section)));
        let is_whole =
            !can_fetch || sections().map(|(_, section)| section.text.len()).sum::<usize>() <= INLINE_SKILL_BYTES;
        let rule = |(skill, section): (&&Skill, &Section)| {
            let text = if is_whole { section.text.clone() } else { clip(&one_line(&section.text), 120).into_owned() };
            format!("{}{}: {text}\n", section.id, skill.scope())
        };
        sections().map(rule).collect()
    }

    /// `skill_section`, if there are skills.
    pub(crate) fn tool(&self) -> Option<Tool> {
        let sections: Vec<Section> = self.skills.iter().flat_map(|skill| skill.sections.clone()).collect();
        let description = "The whole text of one of the team's rules.";
        (!sections.is_empty()).then(|| {
            Tool::new("skill_section", description, "instant, under 1k tokens", move |asked: RuleId, allowance| {
                let Some(section) = sections.iter().find(|section| section.is_named(&asked.rule_id)) else {
                    let ids: Vec<&str> = sections.iter().map(|section| section.id.as_str()).collect();
                    let nearest = named::nearest(&asked.rule_id, &ids).unwrap_or_default();
                    return Err(Failure::Refused(say!(allowance.locale, "unknown-rule", nearest = nearest)));
                };
                let mut page = Page::new(allowance);
                section.text.lines().all(|line| page.push(line));
                Ok(page.finish(section.id.clone(), None))
            })
        })
    }
}

/// The inner error is the message for a name that no profile has.
fn find_profile<'s>(
    name: &str,
    sources: impl Iterator<Item = &'s Source<'s>>,
) -> Result<Result<Named, String>, Refusal> {
    let mut known = Vec::new();
    for source in sources {
        for path in source.list(".assize/profiles")? {
            let lower = path.to_lowercase();
            let Some(stem) = lower.strip_prefix(".assize/profiles/").and_then(|file| file.strip_suffix(".md")) else {
                continue;
            };
            let text = decode(&source.read(&path)?.unwrap_or_default()).replace("\r\n", "\n");
            known.push(Named { name: stem.to_owned(), text });
        }
    }
    known.extend(BUILT_IN_PROFILES.map(|(name, text)| Named { name: name.to_owned(), text: text.to_owned() }));
    let names: Vec<&str> = known.iter().map(|profile| profile.name.as_str()).collect();
    let unknown = || named::unknown("profile", name, &names) + "; your own go in .assize/profiles/NAME.md";
    Ok(known.iter().find(|profile| profile.name == name.to_lowercase()).cloned().ok_or_else(unknown))
}
