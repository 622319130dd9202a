//! Collects the loosenings that a comparison finds, and words each of them.

use std::fmt::Display;

use assize_core::{Locale, Severity, say};

/// One way in which the new set-up is looser.
pub(crate) struct Loosening {
    /// The file to report it in. `None` means the configuration file.
    pub(crate) file: Option<String>,
    /// Text to search the configuration file for, to find the line to report.
    pub(crate) line_text: String,
    pub(crate) description: String,
}

/// The loosenings found so far.
pub(super) struct Loosenings {
    pub(super) locale: Locale,
    pub(super) items: Vec<Loosening>,
}

impl Loosenings {
    /// Reports a setting that went down. For a flag, that means from `true` to `false`.
    pub(super) fn report_if_lowered<T: PartialOrd + Display>(&mut self, key: &str, old: T, new: T) {
        if new < old {
            self.report_setting(key, old, new);
        }
    }

    /// Reports a setting that went up. For a flag, that means from `false` to `true`.
    pub(super) fn report_if_raised<T: PartialOrd + Display>(&mut self, key: &str, old: T, new: T) {
        if new > old {
            self.report_setting(key, old, new);
        }
    }

    pub(super) fn report_setting(&mut self, key: &str, old: impl Display, new: impl Display) {
        let description =
            say!(self.locale, "loosened-setting", key = key, old = old.to_string(), new = new.to_string());
        self.report(last_segment(key), description);
    }

    /// Reports each value that the list `key` gains.
    pub(super) fn report_added(&mut self, key: &str, old: &[String], new: &[String]) {
        for value in new.iter().filter(|value| !old.contains(value)) {
            self.report(value, say!(self.locale, "loosened-gains", key = key, value = value.as_str()));
        }
    }

    /// Reports each value that the list `key` loses.
    pub(super) fn report_removed(&mut self, key: &str, old: &[String], new: &[String]) {
        for value in old.iter().filter(|value| !new.contains(value)) {
            self.report_one_removed(key, value);
        }
    }

    pub(super) fn report_one_removed(&mut self, key: &str, value: &str) {
        self.report(last_segment(key), say!(self.locale, "loosened-loses", key = key, value = value));
    }

    pub(super) fn report_rule_removed(&mut self, file: Option<&str>, id: &str) {
        self.report_in(file, say!(self.locale, "loosened-removed", id = id));
    }

    pub(super) fn report_rewritten(&mut self, file: Option<&str>, id: &str) {
        self.report_in(file, say!(self.locale, "loosened-rewritten", id = id));
    }

    pub(super) fn report_lower_severity(&mut self, file: &str, id: &str, old: Option<Severity>, new: Option<Severity>) {
        let [old, new] = [old, new].map(|severity| severity.map_or("-", Severity::as_str));
        self.report_in(Some(file), say!(self.locale, "loosened-setting", key = id, old = old, new = new));
    }

    /// Reports a loosening in the configuration file, on the line that holds `line_text`.
    pub(super) fn report(&mut self, line_text: &str, description: String) {
        self.items.push(Loosening { file: None, line_text: line_text.to_owned(), description });
    }

    /// Reports a loosening in `file`. A rule pack that is not a file is reported at the configuration's `rule_packs`.
    fn report_in(&mut self, file: Option<&str>, description: String) {
        self.items.push(Loosening { file: file.map(str::to_owned), line_text: "rule_packs".to_owned(), description });
    }
}

/// Returns the last part of a dotted key: `fail_on` for `gate.fail_on`.
fn last_segment(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}
