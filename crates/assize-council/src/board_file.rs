//! Who sits on a board, and by what rules it decides.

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
const ROLES: [(&str, &str); 3] = [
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
    /// The longest that one member may take, tools and repair included.
    pub timeout_seconds: NonZeroU32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    role: Option<String>,
    /// What the member looks at, added to its role's own prompt.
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
    pub fn role(&self) -> String {
        self.role.as_ref().unwrap_or(&self.name).trim().to_lowercase()
    }

    pub fn phase(&self) -> u32 {
        self.phase.unwrap_or(if self.role() == CONTRARIAN { 2 } else { 1 })
    }

    /// Its entry in the record, before it has voted.
    pub(crate) fn blank_vote(&self, model: &str) -> Vote {
        let role = self.role();
        let phase = self.phase();
        let weight = self.weight;
        let trust = self.trust;
        Vote { member: self.name.clone(), role, phase, model: model.to_owned(), weight, trust, ..Vote::default() }
    }

    /// Its entry in the record when it gives no valid vote.
    pub(crate) fn absent(&self, model: &str, cause: &str) -> Vote {
        Vote { error: Some(Redacted::new(cause)), ..self.blank_vote(model) }
    }

    pub fn instructions(&self) -> String {
        let role = self.role();
        let own = || {
            format!(
                "Your role is {role}. Judge what someone in that role would answer for, and leave the rest to the others.\n"
            )
        };
        let built_in =
            ROLES.iter().find(|(name, _)| *name == role).map_or_else(own, |(_, prompt)| (*prompt).to_owned());
        self.prompt.iter().fold(built_in, |text, prompt| text + prompt.trim() + "\n")
    }
}

impl Default for BoardFile {
    fn default() -> Self {
        let member = |(name, _): (&str, &str)| Member {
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
            members: ROLES.map(member).into(),
            quorum: MIN_QUORUM,
            thresholds: Thresholds::default(),
            timeout_seconds: positive(300),
        }
    }
}

impl BoardFile {
    /// The board in a file, or the default one.
    pub fn read(dir: &Path, file: Option<&Path>) -> Result<Self, Refusal> {
        let Some(file) = file else { return Ok(Self::default()) };
        let name = file.display().to_string();
        let content = read_file(&dir.join(file), MAX_FILE_BYTES)?;
        let board = yaml::parse::<Option<Self>>(&name, &content)?.unwrap_or_default();
        match board.fault() {
            Some((near, message)) => Err(FileError::near(&name, &content, &near, message).into()),
            None => Ok(board),
        }
    }

    /// Text on the faulty line, and what is wrong.
    fn fault(&self) -> Option<(String, String)> {
        let (members, Thresholds { go, pivot }) = (&self.members, self.thresholds);
        let at = |near: &str, message: String| Some((near.to_owned(), message));
        if !(MIN_QUORUM..=MAX_MEMBERS).contains(&members.len()) {
            return at(
                "members",
                format!("a board has {MIN_QUORUM} to {MAX_MEMBERS} members, and this one has {}", members.len()),
            );
        } else if !(MIN_QUORUM..=members.len()).contains(&self.quorum) {
            return at(
                "quorum",
                format!("the quorum must be from {MIN_QUORUM} to the number of members, {}", members.len()),
            );
        } else if !(go > 0.0 && go <= 1.0 && (0.0..=go).contains(&pivot)) {
            return at("thresholds", "the thresholds must keep 0 <= pivot <= go <= 1, with go above 0".to_owned());
        }
        let providers: Vec<&str> = assize_model::provider_names().collect();
        for (position, member @ Member { name, weight, trust, .. }) in members.iter().enumerate() {
            if name.trim().is_empty() {
                return at("name", "a member needs a name".to_owned());
            } else if members[..position]
                .iter()
                .any(|other| other.name.trim().to_lowercase() == name.trim().to_lowercase())
            {
                return at(name, format!("two members are named `{name}`"));
            } else if !(*weight >= 0.0 && *trust >= 0.0 && (weight * trust).is_finite()) {
                return at(name, format!("the weight and trust of `{name}` must be finite numbers, 0 or more"));
            } else if let Some(provider) = &member.provider
                && assize_model::Settings::default().with_provider(provider).is_err()
            {
                return at(provider, named::unknown("provider", provider, &providers));
            }
        }
        let contrarians: Vec<&Member> = members.iter().filter(|member| member.role() == CONTRARIAN).collect();
        let [contrarian] = contrarians[..] else {
            return at("members", format!("a board needs exactly one member with the role `{CONTRARIAN}`"));
        };
        let intruder =
            members.iter().find(|member| member.name != contrarian.name && member.phase() >= contrarian.phase())?;
        at(
            &intruder.name,
            format!("the contrarian must be alone in the last phase, so `{}` needs an earlier one", intruder.name),
        )
    }
}
