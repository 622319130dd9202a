//! Reads the review profiles that a policy, a repository or the operator asks for.

use std::collections::BTreeSet;

use assize_core::named;
use assize_core::text::decode;
use assize_host::Refusal;

use crate::file::Layer;
use crate::load::LoadedConfig;

const BUILT_IN_PROFILES: [(&str, &str); 4] = [
    ("security", include_str!("../prompts/profiles/security.md")),
    ("correctness", include_str!("../prompts/profiles/correctness.md")),
    ("performance", include_str!("../prompts/profiles/performance.md")),
    ("tests", include_str!("../prompts/profiles/tests.md")),
];

/// A piece of prompt that makes the model focus on one concern, such as security.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub text: String,
}

/// Returns the policy's profiles, followed by the `requested` ones or, if there are none, by the repository's.
pub(crate) fn read_all(loaded: &LoadedConfig, requested: &[String]) -> Result<Vec<Profile>, Refusal> {
    let mut profiles = Vec::new();
    if let Some(policy) = &loaded.policy {
        // The repository's layer is not searched, so that it cannot supply the text of a policy's profile.
        let layer = &policy.layer;
        for name in &layer.config.review.profiles {
            profiles.push(find(name, &available_in([layer])?).map_err(|message| layer.file.error_near(name, message))?);
        }
    }
    if requested.is_empty() {
        for name in &loaded.own.config.review.profiles {
            let found = find(name, &available_in(loaded.layers())?);
            profiles.push(found.map_err(|message| loaded.own.file.error_near(name, message))?);
        }
    }
    for name in requested {
        profiles.push(find(name, &available_in(loaded.layers())?).map_err(Refusal::Usage)?);
    }
    let mut seen = BTreeSet::new();
    profiles.retain(|profile| seen.insert(profile.name.clone()));
    Ok(profiles)
}

/// Returns the profiles that `layers` define, followed by the built-in ones.
fn available_in<'l>(layers: impl IntoIterator<Item = &'l Layer>) -> Result<Vec<Profile>, Refusal> {
    let mut profiles = Vec::new();
    for Layer { source, .. } in layers {
        for path in source.list(".assize/profiles")? {
            let lowercase = path.to_lowercase();
            let file_name = lowercase.strip_prefix(".assize/profiles/");
            let Some(name) = file_name.and_then(|file| file.strip_suffix(".md")) else { continue };
            let text = decode(&source.read(&path)?.unwrap_or_default()).replace("\r\n", "\n");
            profiles.push(Profile { name: name.to_owned(), text });
        }
    }
    profiles.extend(BUILT_IN_PROFILES.map(|(name, text)| Profile { name: name.to_owned(), text: text.to_owned() }));
    Ok(profiles)
}

/// Returns the first profile called `name`, or an error message that says which names exist.
fn find(name: &str, available: &[Profile]) -> Result<Profile, String> {
    let name = name.trim();
    if let Some(profile) = available.iter().find(|profile| profile.name == name.to_lowercase()) {
        return Ok(profile.clone());
    }
    let names: Vec<&str> = available.iter().map(|profile| profile.name.as_str()).collect();
    Err(named::unknown("profile", name, &names) + "; your own go in .assize/profiles/NAME.md")
}
