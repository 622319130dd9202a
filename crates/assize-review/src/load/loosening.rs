//! The ways in which one set-up checks less than another.

use std::fmt::Display;

use assize_config::{Config, Level, OutsideScanner, RuleSetting, Setup};
use assize_core::gate::Handling;
use assize_core::globs::Glob;
use assize_core::overrule::Exception;
use assize_core::{Locale, say};
use assize_scan::RulePack;

pub(super) struct Loosening {
    /// None for the configuration file.
    pub(super) file: Option<String>,
    /// Text on its line of the configuration file.
    pub(super) near: String,
    pub(super) what: String,
}

struct Comparison {
    locale: Locale,
    found: Vec<Loosening>,
}

pub(super) fn between(before: &Setup, now: &Setup, locale: Locale) -> Vec<Loosening> {
    let mut comparison = Comparison { locale, found: Vec::new() };
    comparison.gate(before.config(), now.config());
    comparison.paths(before.config(), now.config());
    comparison.severities(before.config(), now.config());
    comparison.reading(before, now);
    for scanner in &before.scanners {
        comparison.scanner(scanner, now.scanners.iter().find(|kept| kept.name == scanner.name));
    }
    comparison.rules(before, now);
    comparison.skills(before, now);
    comparison.found
}

impl Comparison {
    fn gate(&mut self, before: &Config, now: &Config) {
        let (old, new) = (&before.gate, &now.gate);
        self.setting("gate.fail_on", old.fail_on, new.fail_on, new.fail_on > old.fail_on);
        self.setting("gate.waivers", old.waivers, new.waivers, new.waivers);
        let is_new = |(reason, handling): &(_, &Handling)| {
            **handling == Handling::Warn && old.inconclusive.get(*reason) != Some(handling)
        };
        let tolerated: Vec<&str> = new.inconclusive.iter().filter(is_new).map(|(reason, _)| reason.as_str()).collect();
        if !tolerated.is_empty() {
            self.note("inconclusive", say!(self.locale, "loosened-tolerates", reasons = tolerated.join(", ")));
        }
        for exception in now.exceptions.iter().filter(|new| !before.exceptions.iter().any(|old| covers(old, new))) {
            let path = exception.path.as_ref().map(Glob::as_str);
            let names: Vec<&str> =
                [exception.rule.as_deref(), path, exception.fingerprint.as_deref(), exception.sha256.as_deref()]
                    .into_iter()
                    .flatten()
                    .collect();
            let what = say!(self.locale, "loosened-gains", key = "exceptions", value = names.join(" "));
            self.note(names.last().copied().unwrap_or_default(), what);
        }
    }

    fn paths(&mut self, before: &Config, now: &Config) {
        self.gained("ignore", &[], &beyond(&before.ignore, &now.ignore));
        // What was ignored is not checked less by being scanned.
        let unread = [before.ignore.clone(), before.scan_only.clone()].concat();
        self.gained("scan_only", &[], &beyond(&unread, &now.scan_only));
        let secret = |config: &'_ Config| {
            [patterns(&config.deliberation.secret_paths), patterns(&config.deliberation.doubted_secret_paths)].concat()
        };
        // One more keeps files from the model, and one fewer sends it secrets.
        self.gained("deliberation.secret_paths", &secret(before), &secret(now));
        self.lost("deliberation.secret_paths", &secret(before), &secret(now));
    }

    /// The last setting that fits wins, so what is appended at `error`, or taken away from `off`, loosens nothing.
    fn severities(&mut self, before: &Config, now: &Config) {
        let words = |setting: &RuleSetting| {
            let path = setting.path.as_ref().map(|path| format!(" {}", path.as_str())).unwrap_or_default();
            format!("{}{path}: {}", setting.rule, setting.severity)
        };
        for (old, new) in [(&before.rules, &now.rules), (&before.raising_rules, &now.raising_rules)] {
            let place = |setting: &RuleSetting| {
                (setting.rule.clone(), setting.path.as_ref().map(|path| path.as_str().to_owned()))
            };
            let (mut next, mut added) = (0, Vec::new());
            for setting in old {
                match new[next..]
                    .iter()
                    .position(|now| place(now) == place(setting) && now.severity >= setting.severity)
                {
                    Some(passed) => {
                        added.extend(&new[next..next + passed]);
                        next += passed + 1;
                    }
                    None if setting.severity > Level::Off => self.lost("rules", &[words(setting)], &[]),
                    None => {}
                }
            }
            for setting in added.into_iter().chain(&new[next..]).filter(|setting| setting.severity < Level::Error) {
                self.note(&setting.rule, say!(self.locale, "loosened-gains", key = "rules", value = words(setting)));
            }
        }
    }

    fn reading(&mut self, before: &Setup, now: &Setup) {
        let (old, new) = (&before.config().review, &now.config().review);
        self.lowered("review.require_model", old.require_model, new.require_model);
        self.lowered("review.max_prompt_tokens", old.max_prompt_tokens, new.max_prompt_tokens);
        self.lowered("review.max_batches", old.max_batches, new.max_batches);
        let (old, new) = (&old.verification, &new.verification);
        self.setting("review.verification.enabled", old.enabled, new.enabled, new.enabled);
        self.setting("review.verification.max_calls", old.max_calls, new.max_calls, new.max_calls > old.max_calls);

        let old = &before.config().deliberation;
        let new = &now.config().deliberation;
        self.lowered("deliberation.enabled", old.enabled, new.enabled);
        self.lowered("deliberation.max_rounds", old.max_rounds, new.max_rounds);
        self.lowered("deliberation.max_cost_tokens", old.max_cost_tokens, new.max_cost_tokens);
        self.lowered("deliberation.max_read_bytes", old.max_read_bytes, new.max_read_bytes);
        self.lowered(
            "deliberation.per_tool_timeout_seconds",
            old.per_tool_timeout_seconds,
            new.per_tool_timeout_seconds,
        );

        let (old, new) = (&before.guidance, &now.guidance);
        if old.has_general_review && !new.has_general_review {
            self.note("profiles", say!(self.locale, "loosened-profiles"));
        }
        for profile in old.profiles.iter().filter(|_| !new.has_general_review || old.has_general_review) {
            match new.profiles.iter().find(|kept| kept.name == profile.name) {
                None => self.lost("review.profiles", std::slice::from_ref(&profile.name), &[]),
                Some(kept) if kept.text != profile.text => {
                    self.rewritten(Some(&format!(".assize/profiles/{}.md", profile.name)), &profile.name)
                }
                Some(_) => {}
            }
        }
    }

    fn scanner(&mut self, old: &OutsideScanner, new: Option<&OutsideScanner>) {
        let Some(new) = new else { return self.lost("quality_gates.scanners", std::slice::from_ref(&old.name), &[]) };
        let key = |key: &str| format!("{}.{key}", old.name);
        self.lowered(&key("required"), old.required, new.required);
        self.lowered(&key("timeout_seconds"), old.settings.timeout_seconds, new.settings.timeout_seconds);
        let excluded = |scanner: &OutsideScanner| {
            scanner.settings.exclude.iter().map(|exclusion| exclusion.path.as_str().to_owned()).collect::<Vec<_>>()
        };
        self.gained(&key("exclude"), &excluded(old), &excluded(new));

        let (before, now) = (&old.settings.options, &new.settings.options);
        if !now.files.is_empty() {
            let had = if before.files.is_empty() { vec!["**".to_owned()] } else { patterns(&before.files) };
            self.lost(&key("files"), &had, &patterns(&now.files));
        }
        let codes =
            |codes: &Option<Vec<i32>>| codes.as_deref().unwrap_or(&[0]).iter().map(i32::to_string).collect::<Vec<_>>();
        self.gained(&key("ok_exit_codes"), &codes(&before.ok_exit_codes), &codes(&now.ok_exit_codes));
        self.setting(&key("command"), before.command.join(" "), now.command.join(" "), true);

        let kept: Vec<_> = new.packs().iter().flat_map(RulePack::rules_by_id).collect();
        for pack in old.packs().iter().filter(|pack| pack.fault().is_none()) {
            let file = if let RulePack::File { path, .. } = pack { Some(path.as_str()) } else { None };
            for rule in pack.rules_by_id().into_iter().filter(|rule| !kept.contains(rule)) {
                match kept.iter().any(|(id, _)| *id == rule.0) {
                    true => self.rewritten(file, &rule.0),
                    false => self.removed(file, &rule.0),
                }
            }
        }
    }

    fn rules(&mut self, before: &Setup, now: &Setup) {
        for old in before.rules.reaches() {
            match now.rules.reaches().find(|new| new.id == old.id) {
                None => self.removed(Some(old.file), old.id),
                Some(new) if new.severity < old.severity => self.milder(new.file, old.id, old.severity, new.severity),
                Some(new) if new.matching != old.matching => self.rewritten(Some(new.file), old.id),
                Some(_) => {}
            }
        }
    }

    fn skills(&mut self, before: &Setup, now: &Setup) {
        for (skill, old) in before.guidance.sections() {
            match now.guidance.section(&old.id) {
                None => self.removed(Some(&skill.file), &old.id),
                Some((kept, new)) if new.floor < old.floor => {
                    let name = |floor: Option<assize_core::Severity>| floor.map_or("-", |floor| floor.as_str());
                    self.milder(&kept.file, &old.id, name(old.floor), name(new.floor));
                }
                Some((kept, new))
                    if !kept.scope().is_empty() && kept.scope() != skill.scope() || !new.text.contains(&old.text) =>
                {
                    self.rewritten(Some(&kept.file), &old.id);
                }
                Some(_) => {}
            }
        }
    }

    fn lowered<T: PartialOrd + Display>(&mut self, key: &str, old: T, new: T) {
        let is_lower = new < old;
        self.setting(key, old, new, is_lower);
    }

    fn setting<T: PartialEq + Display>(&mut self, key: &str, old: T, new: T, is_looser: bool) {
        if is_looser && old != new {
            let what = say!(self.locale, "loosened-setting", key = key, old = old.to_string(), new = new.to_string());
            self.note(last_word(key), what);
        }
    }

    fn gained(&mut self, key: &str, old: &[String], new: &[String]) {
        for value in new.iter().filter(|value| !old.contains(value)) {
            self.note(value, say!(self.locale, "loosened-gains", key = key, value = value.as_str()));
        }
    }

    fn lost(&mut self, key: &str, old: &[String], new: &[String]) {
        for value in old.iter().filter(|value| !new.contains(value)) {
            self.note(last_word(key), say!(self.locale, "loosened-loses", key = key, value = value.as_str()));
        }
    }

    fn removed(&mut self, file: Option<&str>, id: &str) {
        self.note_in(file, say!(self.locale, "loosened-removed", id = id));
    }

    fn rewritten(&mut self, file: Option<&str>, id: &str) {
        self.note_in(file, say!(self.locale, "loosened-rewritten", id = id));
    }

    fn milder(&mut self, file: &str, id: &str, old: impl Display, new: impl Display) {
        self.note_in(
            Some(file),
            say!(self.locale, "loosened-setting", key = id, old = old.to_string(), new = new.to_string()),
        );
    }

    fn note(&mut self, near: &str, what: String) {
        self.found.push(Loosening { file: None, near: near.to_owned(), what });
    }

    fn note_in(&mut self, file: Option<&str>, what: String) {
        self.found.push(Loosening { file: file.map(str::to_owned), near: "rule_packs".to_owned(), what });
    }
}

fn last_word(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

fn patterns(globs: &[Glob]) -> Vec<String> {
    globs.iter().map(|glob| glob.as_str().to_owned()).collect()
}

/// Those of the `new` patterns that may cover a path which no `old` one does.
fn beyond(old: &[Glob], new: &[Glob]) -> Vec<String> {
    let is_within = |new: &str, old: &Glob| {
        // Read as a path, a pattern stands for all that it covers, if the other has no wildcard for one letter.
        let path = new.trim_matches('/');
        let is_anchored = new.trim_end_matches('/').contains('/');
        let covers = old.matches(path) && (is_anchored || old.matches(&format!("any/{path}")));
        old.as_str() == new || covers && !old.as_str().contains(['?', '[']) && !new.contains('{')
    };
    patterns(new).into_iter().filter(|new| !old.iter().any(|old| is_within(new, old))).collect()
}

/// Whether `old` names the same findings as `new`, for at least as long.
fn covers(old: &Exception, new: &Exception) -> bool {
    let path = |exception: &Exception| exception.path.as_ref().map(|path| path.as_str().to_owned());
    let lasts = old.expires.is_none_or(|last| new.expires.is_some_and(|day| day <= last));
    old.rule == new.rule
        && old.fingerprint == new.fingerprint
        && old.sha256 == new.sha256
        && path(old) == path(new)
        && lasts
}
