//! The board file, which lists a board's members and the rules by which it decides.

use std::num::NonZeroU32;
use std::path::Path;

use assize_config::positive;
use assize_core::council::{CONTRARIAN, MIN_QUORUM, Thresholds, Vote};
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Redacted, named};
use assize_host::Refusal;
use assize_host::files::read_file;
use serde::Deserialize;

const MAX_MEMBERS: usize = 32;
/// The name and the prompt of each built-in role. The default board has one member for each.
const BUILT_IN_ROLES: [(&str, &str); 3] = [
    ("optimist", include_str!("../prompts/roles/optimist.md")),
    ("pragmatist", include_str!("../prompts/roles/pragmatist.md")),
    (CONTRARIAN, include_str!("../prompts/roles/contrarian.md")),
];

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BoardFile {
    pub members: Vec<Member>,
    pub quorum: usize,
    pub thresholds: Thresholds,
    /// The time limit of one member, including its tool calls and a repair request.
    pub timeout_seconds: NonZeroU32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    role: Option<String>,
    /// Extra instructions, which are appended to the prompt of the member's role.
    prompt: Option<String>,
    phase: Option<u32>,
    #[serde(default = "one")]
    pub weight: f64,
    #[serde(default = "one")]
    pub trust: f64,
    pub model: Option<String>,
    pub provider: Option<String>,
}

fn one() -> f64 {
    1.0
}

impl Member {
    /// Returns the member's role in lower case. It defaults to the member's name.
    pub fn role(&self) -> String {
        self.role.as_ref().unwrap_or(&self.name).trim().to_lowercase()
    }

    /// Returns the phase in which the member votes. A member sees the votes of all earlier phases.
    pub fn phase(&self) -> u32 {
        self.phase.unwrap_or(if self.role() == CONTRARIAN { 2 } else { 1 })
    }

    /// Builds the member's entry in the record, without a score.
    pub(crate) fn blank_vote(&self, model: &str) -> Vote {
        Vote {
            member: self.name.clone(),
            role: self.role(),
            phase: self.phase(),
            model: model.to_owned(),
            weight: self.weight,
            trust: self.trust,
            ..Vote::default()
        }
    }

    /// Builds the member's entry in the record for when it gives no valid vote.
    pub(crate) fn invalid_vote(&self, model: &str, cause: &str) -> Vote {
        Vote { error: Some(Redacted::new(cause)), ..self.blank_vote(model) }
    }

    /// Returns the part of the system prompt that describes the member's role.
    pub fn instructions(&self) -> String {
        let role = self.role();
        let mut text = match BUILT_IN_ROLES.iter().find(|(name, _)| *name == role) {
            Some((_, prompt)) => (*prompt).to_owned(),
            None => format!(
                "Your role is {role}. Judge what someone in that role would answer for, and leave the rest to the others.\n"
            ),
        };
        if let Some(prompt) = &self.prompt {
            text.push_str(prompt.trim());
            text.push('\n');
        }
        text
    }

    /// Checks the member's own fields, and that none of the `earlier` members has the same name.
    fn validate(&self, earlier: &[Member]) -> Result<(), Mistake> {
        let Self { name, weight, trust, .. } = self;
        if name.trim().is_empty() {
            return Err(Mistake::near("name", "a member needs a name"));
        }
        if earlier.iter().any(|other| other.name.trim().to_lowercase() == name.trim().to_lowercase()) {
            return Err(Mistake::near(name, format!("two members are named `{name}`")));
        }
        let has_valid_weight = *weight >= 0.0 && *trust >= 0.0 && (weight * trust).is_finite();
        if !has_valid_weight {
            let message = format!("the weight and trust of `{name}` must be finite numbers, 0 or more");
            return Err(Mistake::near(name, message));
        }
        if let Some(provider) = &self.provider
            && assize_model::Settings::default().with_provider(provider).is_err()
        {
            let providers: Vec<&str> = assize_model::provider_names().collect();
            return Err(Mistake::near(provider, named::unknown("provider", provider, &providers)));
        }
        Ok(())
    }
}

impl Default for BoardFile {
    fn default() -> Self {
        let member_for_role = |(name, _): (&str, &str)| Member {
            name: name.to_owned(),
            role: None,
            prompt: None,
            phase: None,
            weight: 1.0,
            trust: 1.0,
            model: None,
            provider: None,
        };
        Self {
            members: BUILT_IN_ROLES.map(member_for_role).into(),
            quorum: MIN_QUORUM,
            thresholds: Thresholds::default(),
            timeout_seconds: positive(300),
        }
    }
}

impl BoardFile {
    /// Reads and validates a board file. Without a file, it returns the default board.
    pub fn read(dir: &Path, file: Option<&Path>) -> Result<Self, Refusal> {
        let Some(file) = file else { return Ok(Self::default()) };
        let name = file.display().to_string();
        let content = read_file(&dir.join(file), MAX_FILE_BYTES)?;
        let board = yaml::parse::<Option<Self>>(&name, &content)?.unwrap_or_default();
        board.validate().map_err(|Mistake { near, message }| FileError::near(&name, &content, &near, message))?;
        Ok(board)
    }

    fn validate(&self) -> Result<(), Mistake> {
        let count = self.members.len();
        if !(MIN_QUORUM..=MAX_MEMBERS).contains(&count) {
            let message = format!("a board has {MIN_QUORUM} to {MAX_MEMBERS} members, and this one has {count}");
            return Err(Mistake::near("members", message));
        }
        if !(MIN_QUORUM..=count).contains(&self.quorum) {
            let message = format!("the quorum must be from {MIN_QUORUM} to the number of members, {count}");
            return Err(Mistake::near("quorum", message));
        }
        let Thresholds { go, pivot } = self.thresholds;
        let has_valid_thresholds = go > 0.0 && go <= 1.0 && (0.0..=go).contains(&pivot);
        if !has_valid_thresholds {
            return Err(Mistake::near("thresholds", "the thresholds must keep 0 <= pivot <= go <= 1, with go above 0"));
        }
        for (index, member) in self.members.iter().enumerate() {
            member.validate(&self.members[..index])?;
        }
        self.validate_contrarian()
    }

    /// Checks that there is exactly one contrarian, and that it votes after everyone else.
    fn validate_contrarian(&self) -> Result<(), Mistake> {
        let contrarians: Vec<&Member> = self.members.iter().filter(|member| member.role() == CONTRARIAN).collect();
        let [contrarian] = contrarians[..] else {
            let message = format!("a board needs exactly one member with the role `{CONTRARIAN}`");
            return Err(Mistake::near("members", message));
        };
        for member in &self.members {
            let name = &member.name;
            if *name != contrarian.name && member.phase() >= contrarian.phase() {
                let message =
                    format!("the contrarian must be alone in the last phase, so `{name}` needs an earlier one");
                return Err(Mistake::near(name, message));
            }
        }
        Ok(())
    }
}

/// A mistake in a board file.
struct Mistake {
    /// Text on the line with the mistake, from which the line number is found.
    near: String,
    message: String,
}

impl Mistake {
    fn near(text: &str, message: impl Into<String>) -> Self {
        Self { near: text.to_owned(), message: message.into() }
    }
}
