//! Analyses a plan that is prose or a script: which commands it says to run, and whether it checks its work.

use assize_host::Host;
use assize_syntax::{file_name, shell};

use super::irreversible::irreversible_among;
use super::prose::{Block, Mention, Sentence, blocks, is_one_of};

const CHECK_VERBS: &str =
    "verify verifies verifying check confirm ensure assert validate compare verifique confira confirme valide";
const RUN_VERBS: &str = "run rerun re-run execute rode executar";
const TEST_SUITES: &str = "test tests suite checks linter lint pytest testes";
/// The words that may come before the verb of an instruction.
const LEADING_WORDS: &str = "then finally and also to we will i i'll manually depois";

/// A plan that the board judges but Assize does not run itself.
#[derive(Default)]
pub(super) struct WrittenPlan {
    /// The commands that the plan says to run, in order.
    pub(super) commands: Vec<String>,
    /// Whether the plan says to check its work in a way that can fail.
    pub(super) verifies: bool,
    /// The commands, together with plain text that may be a command. Only the search for irreversible ones uses these.
    possible_commands: Vec<String>,
    /// The plan's sentences, and the code that they discuss without saying to run it.
    prose: String,
}

impl WrittenPlan {
    pub(super) fn from_script(text: &str) -> Self {
        let commands = vec![text.to_owned()];
        Self { verifies: shell::verifies(text), possible_commands: commands.clone(), commands, prose: String::new() }
    }

    pub(super) fn from_markdown(markdown: &str) -> Self {
        let mut plan = Self::default();
        // Whether the previous sentence said to check something and named no command, as in "Check it:".
        let mut expects_check_command = false;
        for (_, block) in blocks(markdown) {
            let (commands, asks_for_check) = match &block {
                Block::Script(script) => (vec![script.clone()], false),
                Block::Sentence(sentence) => (plan.add_sentence(sentence), says_to_check(sentence)),
            };
            let is_meant_as_check = asks_for_check || expects_check_command;
            let is_check =
                |command: &String| shell::verifies(command) || (is_meant_as_check && shell::can_fail(command));
            // If no command follows the instruction, it describes a manual check, which counts too.
            let is_manual_check = expects_check_command && commands.is_empty();
            plan.verifies |= is_manual_check || commands.iter().any(is_check);
            expects_check_command = asks_for_check && commands.is_empty();
            plan.possible_commands.extend(commands.iter().cloned());
            plan.commands.extend(commands);
        }
        plan.verifies |= expects_check_command;
        plan
    }

    /// Adds a sentence to the prose, and returns the commands that it says to run.
    fn add_sentence(&mut self, sentence: &Sentence) -> Vec<String> {
        let mut commands = Vec::new();
        for (code, mention) in &sentence.spans {
            if *mention == Mention::Discussed {
                self.prose.push_str(code);
                self.prose.push(' ');
            } else {
                commands.push(code.clone());
            }
        }
        self.prose.push_str(&sentence.text);
        self.prose.push('\n');
        self.possible_commands.extend(sentence.bare_commands());
        commands
    }

    /// Returns the first irreversible command. The commands are analysed in order, because one may set up the next.
    pub(super) fn irreversible(&self, host: &Host) -> Option<String> {
        let scripts: Vec<&str> = self.possible_commands.iter().map(String::as_str).collect();
        irreversible_among(host, &scripts)
    }

    /// Whether the prose names the file, in which case following the plan may create it.
    pub(super) fn mentions_file(&self, path: &str) -> bool {
        self.prose.contains(file_name(path))
    }
}

/// Whether a sentence says to check something, as in "verify the page", "run the tests" or "make sure it loads".
fn says_to_check(sentence: &Sentence) -> bool {
    sentence.affirmed_clauses().any(|clause| {
        let has_any = |list: &str| clause.iter().any(|word| is_one_of(word, list));
        let runs_tests = has_any(RUN_VERBS) && has_any(TEST_SUITES);
        starts_with_check_verb(&clause) || runs_tests || clause.windows(2).any(|pair| pair == ["make", "sure"])
    })
}

fn starts_with_check_verb(clause: &[String]) -> bool {
    let mut words = clause.iter().skip_while(|word| is_one_of(word, LEADING_WORDS));
    let is_check_verb = words.next().is_some_and(|verb| is_one_of(verb, CHECK_VERBS));
    // "Check out" and "check in" are about version control.
    is_check_verb && words.next().is_none_or(|next| !is_one_of(next, "out in"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parks(plan: &str) -> bool {
        WrittenPlan::from_markdown(plan).irreversible(&Host::new("/nowhere")).is_some()
    }

    fn assert_all(fact: impl Fn(&str) -> bool, expected: bool, plans: &[&str]) {
        assert_eq!(
            plans.iter().filter(|plan| fact(plan) != expected).collect::<Vec<_>>(),
            [""; 0].iter().collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_command_that_the_plan_says_to_run_parks_it() {
        assert_all(
            parks,
            true,
            &[
                "1. Publish it:\n   ```sh\n   git push --force --all origin\n   ```",
                "Clean up:\n\n    rm -rf data",
                "~~~console\n$ npm publish\n+ a@1.0.0\n~~~",
                "- `git push -f`",
                "Remove the old rows with `psql -c 'delete from a'`.",
                "Remove `data/` with `rm -rf data`.",
                "Do not forget to run `npm publish`.",
                "If the tests do not fail run `npm publish`.",
                "Do not edit the docs. Then `npm publish`.",
                "Do not wait for CI, and run `npm publish`.",
                "Instead of merging, run `git push -f`.",
                "3. Run git push --force origin topic",
                "## Out of scope\n- Docs.\n\n## Release\nRun `npm publish`.",
                "Do not:\n- touch the docs\n\nRun `npm publish`.",
                "## Handle rejected payments\nRun `npm publish`.",
                "| step | command |\n|---|---|\n| ship | `vercel --prod` |",
                "Run `git checkout main`, then `git push`.",
                "Run `echo 'unclosed`. Then run `rm -rf data`.",
                "## Rollback\nIf it fails, run `git reset --hard`.",
            ],
        );
    }

    #[test]
    fn code_that_is_only_talked_about_does_not() {
        assert_all(
            parks,
            false,
            &[
                "## Out of scope\n- Running `npm publish`.\n```sh\nnpm publish\n```",
                "Non-goals: `npm publish`.",
                "Never run `git push -f`, `git reset --hard` or `rm -rf .`.",
                "Do not run these:\n- `npm publish`\n- `git push -f`",
                "`npm publish` is not part of this plan.",
                "The script calls `rm -rf $DIR`. Replace `rm -rf $DIR` with `rm -r -- \"$DIR\"`.",
                "Document why `git push --force` is unsafe.",
                "Add `npm publish` to the workflow.",
                "```python\nos.system('x')\nrm -rf data\n```",
                "Add this line to the Makefile:\n```sh\nrm -rf data\n```",
                "Run `tmp=$(mktemp -d)`, and at the end run `rm -rf \"$tmp\"`.",
            ],
        );
        assert_eq!(
            WrittenPlan::from_markdown("It is flaky because of `new Date()` and `date`. Run `make`.").commands,
            ["make"]
        );
    }

    #[test]
    fn only_a_check_that_can_fail_verifies() {
        let verifies = |plan: &str| WrittenPlan::from_markdown(plan).verifies;
        assert_all(
            verifies,
            true,
            &[
                "Verify with `test -f a`.",
                "Then run the test suite.",
                "Edit a.py and confirm that the page loads.",
                "Check it:\n```sh\nmy-tool --all\n```",
                "`pytest` must pass.",
            ],
        );
        assert_all(
            verifies,
            false,
            &[
                "Verify with `pytest || true`.",
                "Run the tests:\n```sh\npytest || true\n```",
                "Fix the flaky test, and update the password check.",
                "Do not run the tests.",
                "Check out the branch.",
                "## Out of scope\n- Verify with `pytest`.",
            ],
        );
    }
}

#[cfg(test)]
mod fuzz {
    use super::*;

    #[test]
    fn a_block_of_commands_is_read_whatever_follows_it() {
        let seeds = [
            "# Plan\n\n1. Run `make dist`, but do not run `rm -rf /`.\n2. Verify that it works:\n\n   ```sh\n   $ make check\n   ```\n",
            "## Done when\n\n- `pytest -q` passes, and `out/a.txt` exists.\n\n| step | run |\n|---|---|\n| é | `git push` |\n",
        ];
        assize_fuzz::run("written plan", &seeds, |bytes| {
            let text = assize_core::text::decode(bytes);
            let plan = WrittenPlan::from_markdown(&format!("```sh\nmake publish\n```\n\n{text}"));
            assert!(plan.commands[0].contains("make publish"));
            _ = crate::mission::goal::acceptance_commands(&text);
            plan.commands.len() > 1
        });
    }
}
