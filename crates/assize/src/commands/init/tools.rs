//! Decides which of the project's tools `init` switches on, and writes them into the configuration and the workflow.

use assize_core::text::printable_line;
use assize_core::{Locale, say};
use assize_workflows::project_tools::{FoundTool, workflow_steps};
use serde_json::Value;

const CONFIG_TEMPLATE: &str = include_str!("../../../templates/config.yml");
/// The line of a workflow before which the tools are installed.
const REVIEW_STEP: &str = "      - id: assize\n";

/// What the CI that runs the reviews can install.
#[derive(Clone, Copy, PartialEq)]
pub enum Ci {
    /// No CI is known, so only this machine counts.
    Unknown,
    Github,
    /// A workflow on runners of which nothing is known.
    Gitea,
    /// `init` cannot add steps: the file is already there, or the job runs in a fixed image.
    Fixed,
}

/// Whether a tool is switched on, or why not. A check that cannot run would make every review inconclusive.
#[derive(Clone, Copy, PartialEq)]
enum State {
    On,
    NotInstalled,
    NotInCi,
    /// The configuration takes one test command, and another runner is for more of the code.
    OtherRunner,
    /// The configuration was already there, and does not name the tool.
    NotConfigured,
}

pub struct Tools {
    tools: Vec<(FoundTool, State)>,
    ci: Ci,
}

impl Tools {
    /// `config` is the configuration that is already there, if any.
    pub fn new(found: Vec<FoundTool>, ci: Ci, config: Option<&Value>) -> Self {
        let runners = found.iter().filter(|tool| tool.is_test_runner && tool.missing.is_none());
        let main_runner = runners.rev().max_by_key(|tool| tool.file_count).map(|tool| tool.name.clone());
        let state = |tool: &FoundTool| match config {
            Some(config) if is_configured(tool, config) => State::On,
            _ if tool.missing.is_some() => State::NotInstalled,
            Some(_) => State::NotConfigured,
            // A test that cannot be run changes no verdict, so a runner is on even if CI lacks it.
            None if tool.is_test_runner && main_runner.as_ref() == Some(&tool.name) => State::On,
            None if tool.is_test_runner => State::OtherRunner,
            None if ci == Ci::Unknown || is_installed_by(ci, tool) => State::On,
            None => State::NotInCi,
        };
        let states: Vec<State> = found.iter().map(state).collect();
        Self { tools: found.into_iter().zip(states).collect(), ci }
    }

    /// Returns the text of a new configuration. A tool that is off is there as a comment.
    pub fn config(&self) -> String {
        CONFIG_TEMPLATE.replace("#TESTS\n", &self.test_lines()).replace("#SCANNERS\n", &self.scanner_lines())
    }

    fn test_lines(&self) -> String {
        let mut text = String::new();
        for (tool, state) in self.tools.iter().filter(|(tool, _)| tool.is_test_runner) {
            let line = format!("tests: {{command: {}}}", yaml_list(&tool.command));
            text.push_str(&entry("  ", &[line], tool, *state));
        }
        if text.is_empty() {
            text
        } else {
            format!("  # Runs a test that the verifier writes to prove a finding.\n{text}")
        }
    }

    fn scanner_lines(&self) -> String {
        let mut text = String::new();
        for (tool, state) in self.tools.iter().filter(|(tool, _)| !tool.is_test_runner) {
            let lines = [
                "- engine: command".to_owned(),
                format!("  name: {}", tool.name),
                "  options:".to_owned(),
                format!("    command: {}", yaml_list(&tool.command)),
                format!("    files: {}", yaml_list(&tool.files)),
            ];
            text.push_str(&entry("    ", &lines, tool, *state));
        }
        text
    }

    /// Adds the steps that install the tools to a workflow. Any other CI file stays as it is.
    pub fn workflow(&self, template: &str) -> String {
        let installed = self.switched_on().filter(|tool| is_installed_by(self.ci, tool));
        let steps = workflow_steps(&installed.filter_map(|tool| tool.installation.as_ref()).collect::<Vec<_>>());
        if steps.is_empty() {
            return template.to_owned();
        }
        let comment = "# The tools that the configuration names, and the default branch's dependencies.\n";
        template.replace(REVIEW_STEP, &(textwrap::indent(&format!("{comment}{steps}"), "      ") + REVIEW_STEP))
    }

    /// Says what was found, and why a tool is off.
    pub fn report(&self, locale: Locale) -> String {
        if self.tools.is_empty() {
            return format!("\n{}\n", say!(locale, "init-found-none"));
        }
        let width = self.tools.iter().map(|(tool, _)| tool.name.len()).max().unwrap_or(0);
        let mut text = format!("\n{}\n", say!(locale, "init-found"));
        for (tool, state) in &self.tools {
            let mark = if *state == State::On { '✓' } else { '-' };
            text.push_str(&format!("  {mark} {:width$}  {}\n", tool.name, printable_line(&tool.command.join(" "))));
            if let Some(reason) = reason_to_be_off(tool, *state, locale) {
                text.push_str(&format!("    {:width$}  {reason}\n", ""));
            }
        }
        text
    }

    /// Returns what the user still has to do about the tools.
    pub fn next_steps(&self, config_path: &str, locale: Locale) -> Vec<String> {
        let names = |is_meant: &dyn Fn(&FoundTool, State) -> bool| {
            let meant = self.tools.iter().filter(|(tool, state)| is_meant(tool, *state));
            meant.map(|(tool, _)| tool.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let steps = [
            ("init-tools-install", names(&|_, state| state == State::NotInstalled)),
            ("init-tools-add", names(&|_, state| state == State::NotConfigured)),
            ("init-tools-ci-off", names(&|_, state| state == State::NotInCi)),
            ("init-tools-ci", names(&|tool, state| state == State::On && !is_installed_by(self.ci, tool))),
            ("init-tools-try", names(&|_, state| state == State::On)),
        ];
        let steps = steps.into_iter().filter(|(_, tools)| !tools.is_empty());
        steps.map(|(key, tools)| say!(locale, key, tools = tools, path = config_path)).collect()
    }

    fn switched_on(&self) -> impl Iterator<Item = &FoundTool> {
        self.tools.iter().filter(|(_, state)| *state == State::On).map(|(tool, _)| tool)
    }
}

fn is_installed_by(ci: Ci, tool: &FoundTool) -> bool {
    match (ci, &tool.installation) {
        (Ci::Github, Some(_)) => true,
        (Ci::Gitea, Some(installation)) => !installation.needs_github_runner(),
        _ => false,
    }
}

/// Whether `config` has a scanner of the tool's name, or a test command with its program.
fn is_configured(tool: &FoundTool, config: &Value) -> bool {
    if tool.is_test_runner {
        return config["review"]["tests"]["command"][0] == tool.command[0];
    }
    let mut scanners = config["quality_gates"]["scanners"].as_array().into_iter().flatten();
    scanners.any(|scanner| scanner["name"] == tool.name)
}

fn reason_to_be_off(tool: &FoundTool, state: State, locale: Locale) -> Option<String> {
    Some(match state {
        State::On => return None,
        State::NotInstalled => say!(locale, "init-off-missing", program = tool.missing.as_deref().unwrap_or_default()),
        State::NotInCi => say!(locale, "init-off-ci"),
        State::OtherRunner => say!(locale, "init-off-runner"),
        State::NotConfigured => say!(locale, "init-off-kept"),
    })
}

/// Indents the lines of a tool. If it is off, they are comments under the reason.
fn entry(indent: &str, lines: &[String], tool: &FoundTool, state: State) -> String {
    let text = lines.join("\n") + "\n";
    match reason_to_be_off(tool, state, Locale::English) {
        None => textwrap::indent(&text, indent),
        Some(reason) => textwrap::indent(&format!("# {}, {reason}\n{text}", tool.name), &format!("{indent}# ")),
    }
}

/// Writes a list on one line, and quotes each word that YAML could read as anything but a string.
fn yaml_list(words: &[String]) -> String {
    let word = |word: &String| {
        let is_plain = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c))
            && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&word.to_lowercase().as_str());
        if is_plain { word.clone() } else { Value::from(word.as_str()).to_string() }
    };
    format!("[{}]", words.iter().map(word).collect::<Vec<_>>().join(", "))
}
