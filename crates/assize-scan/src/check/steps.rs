//! Finds a step of a shell or npm script whose failure keeps a later step from running. No output shows that.

use std::sync::LazyLock;

use assize_syntax::file_name;
use regex::Regex;
use serde_json::Value;

use super::Tree;
use crate::regex;

/// How many scripts are read for one command. Scripts may call each other without end.
const MAX_SCRIPTS: usize = 32;
/// What stands before a program's name.
const PREFIXES: &str = "! { } do elif else env exec if then time";
/// These steer a script or prepare its work. They check nothing, so it does not matter whether they run.
const NO_STEPS: &str =
    ". : [ [[ case cd done echo esac exit export fi for mkdir printf rm set source test trap true while";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) \# .* | (?<operator> && | \|\|? | [;\n] )
        | (?<word> (?: '[^']*' | "(?: \\. | [^"\\] )*" | \$\( [^)]* \) | >& | \\. | [^\s;&|()] )+ )"#,
    )
});

/// Returns the first step of `command` that leaves a later one undone if it fails.
pub(super) fn stopping_step(command: &[String], tree: &Tree<'_>) -> Option<String> {
    let words: Vec<&str> = command.iter().map(String::as_str).collect();
    Search { tree, scripts_left: MAX_SCRIPTS }.in_command(without_prefixes(&words))
}

struct Search<'a, 't> {
    tree: &'a Tree<'t>,
    scripts_left: usize,
}

impl Search<'_, '_> {
    fn in_command(&mut self, words: &[&str]) -> Option<String> {
        let script = self.script_run_by(words)?;
        self.scripts_left = self.scripts_left.checked_sub(1)?;
        self.in_script(&script.replace("\\\n", " "))
    }

    fn script_run_by(&self, words: &[&str]) -> Option<String> {
        let (program, arguments) = words.split_first()?;
        let text_of = |path: &str| Some(self.tree.text(self.tree.file_at(path)?).text().to_owned());
        let operand = arguments.iter().find(|it| !it.starts_with('-') && !["run", "pipefail"].contains(it));
        match file_name(program) {
            "sh" | "bash" | "dash" | "zsh" => {
                let script = if has_option(arguments, 'c') { (*operand?).to_owned() } else { text_of(operand?)? };
                Some(if has_option(arguments, 'e') { format!("set -e\n{script}") } else { script })
            }
            "npm" | "pnpm" | "yarn" | "bun" => {
                let name = operand?;
                let manifest: Value = serde_json::from_str(&text_of("package.json")?).ok()?;
                let parts = ["pre", "", "post"].map(|when| manifest["scripts"][format!("{when}{name}")].as_str());
                Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" && "))
            }
            _ => {
                let script = text_of(program)?;
                let interpreter: Vec<&str> = script.lines().next()?.strip_prefix("#!")?.split_whitespace().collect();
                let shell = interpreter.iter().position(|word| word.ends_with("sh"))?;
                Some(if has_option(&interpreter[shell + 1..], 'e') { format!("set -e\n{script}") } else { script })
            }
        }
    }

    fn in_script(&mut self, script: &str) -> Option<String> {
        let mut exits_on_error = false;
        let mut last_step = None;
        // The steps whose failure would end the whole script, and the current chain of `&&`.
        let (mut ends_script, mut ends_chain) = (None, None);
        for (all_words, operator) in simple_commands(script) {
            let words = without_prefixes(&all_words);
            let Some((&program, arguments)) = words.split_first() else { continue };
            let is_step = !is_one_of(NO_STEPS, program);
            // The end of a loop leads to its next round.
            if (is_step || program == "done") && (ends_script.is_some() || ends_chain.is_some()) {
                return ends_script.or(ends_chain);
            }
            if is_step {
                if let Some(inner_step) = self.in_command(words) {
                    return Some(inner_step);
                }
                last_step = Some(words.join(" "));
                let is_condition = ["if", "elif", "!"].contains(&all_words[0]);
                if operator == "&&" {
                    ends_chain = last_step.clone();
                } else if exits_on_error && !is_condition && !operator.starts_with('|') {
                    ends_script = last_step.clone();
                }
            } else if program == "set" {
                exits_on_error = has_option(arguments, 'e') || (exits_on_error && !arguments.contains(&"+e"));
            } else if program == "exit" && arguments != ["0"] {
                ends_script = last_step.clone();
            }
            if operator != "&&" {
                ends_chain = None;
            }
        }
        None
    }
}

/// Splits a script into the words of each command, and the operator that follows it.
fn simple_commands(script: &str) -> Vec<(Vec<&str>, &str)> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    for token in TOKEN.captures_iter(script) {
        if let Some(word) = token.name("word") {
            words.push(word.as_str().trim_matches(['"', '\'']));
        } else if let Some(operator) = token.name("operator") {
            commands.push((std::mem::take(&mut words), operator.as_str()));
        }
    }
    commands.push((words, ""));
    commands
}

/// Returns the words from the program's name on.
fn without_prefixes<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    let is_prefix = |word: &&&str| is_one_of(PREFIXES, word) || word.contains('=');
    &words[words.iter().take_while(is_prefix).count()..]
}

/// Whether `letter` is among the short options that `arguments` start with.
fn has_option(arguments: &[&str], letter: char) -> bool {
    let mut options = arguments.iter().take_while(|it| it.starts_with('-') || **it == "pipefail");
    options.any(|option| option.starts_with('-') && !option.starts_with("--") && option.contains(letter))
}

fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
