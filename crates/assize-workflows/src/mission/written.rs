//! What can be measured of a plan that is text.

use assize_host::Host;
use assize_syntax::{file_name, shell};

use super::parking::irreversible_among;
use super::prose::{Block, Mention, Sentence, blocks, is_one_of};

const CHECKING: &str =
    "verify verifies verifying check confirm ensure assert validate compare verifique confira confirme valide";
const RUNNING: &str = "run rerun re-run execute rode executar";
const SUITES: &str = "test tests suite checks linter lint pytest testes";

#[derive(Default)]
pub(super) struct Written {
    /// What it says to run, in order.
    pub(super) commands: Vec<String>,
    /// Whether it says to check its work, in a way that can fail.
    pub(super) verifies: bool,
    /// The commands, and the plain text that may be one. Only parking goes by the latter.
    possible_commands: Vec<String>,
    /// The code that it only talks about, and its words.
    talk: String,
}

impl Written {
    pub(super) fn script(text: &str) -> Self {
        let commands = vec![text.to_owned()];
        Self { verifies: shell::verifies(text), possible_commands: commands.clone(), commands, talk: String::new() }
    }

    pub(super) fn read(markdown: &str) -> Self {
        let mut plan = Self::default();
        // Whether the sentence before said to check something, and left the command to what follows.
        let mut awaits_check = false;
        for (_, block) in blocks(markdown) {
            let (commands, says_to_check) = match &block {
                Block::Script(script) => (vec![script.clone()], false),
                Block::Sentence(sentence) => (plan.take_in(sentence), says_to_check(sentence)),
            };
            let is_check = |command: &String| {
                shell::verifies(command) || ((says_to_check || awaits_check) && shell::can_fail(command))
            };
            plan.verifies |= commands.iter().any(is_check) || (awaits_check && commands.is_empty());
            awaits_check = says_to_check && commands.is_empty();
            plan.possible_commands.extend(commands.iter().cloned());
            plan.commands.extend(commands);
        }
        plan.verifies |= awaits_check;
        plan
    }

    /// Notes what a sentence only talks about, and gives the commands that it says to run.
    fn take_in(&mut self, sentence: &Sentence) -> Vec<String> {
        let (talk, commands): (Vec<_>, Vec<_>) =
            sentence.spans.iter().partition(|(_, mention)| *mention == Mention::ConversationResult);
        self.talk.extend(talk.iter().flat_map(|(code, _)| [code, " "]).chain([sentence.text.as_str(), "\n"]));
        self.possible_commands.extend(sentence.bare_commands());
        commands.into_iter().map(|(code, _)| code.clone()).collect()
    }

    /// The commands are read in order, since one may set up the next.
    pub(super) fn irreversible(&self, host: &Host) -> Option<String> {
        let scripts: Vec<&str> = self.possible_commands.iter().map(String::as_str).collect();
        irreversible_among(host, &scripts)
    }

    /// Whether the prose names a file, which one of its steps may then create.
    pub(super) fn talks_about(&self, path: &str) -> bool {
        self.talk.contains(file_name(path))
    }
}

fn says_to_check(sentence: &Sentence) -> bool {
    sentence.affirmed().any(|clause| {
        let has = |list: &str| clause.iter().any(|word| is_one_of(word, list));
        let verb =
            clause.iter().position(|word| !is_one_of(word, "then finally and also to we will i i'll manually depois"));
        let opens_with_check = verb.is_some_and(|at| {
            is_one_of(&clause[at], CHECKING) && clause.get(at + 1).is_none_or(|next| !is_one_of(next, "out in"))
        });
        opens_with_check || (has(RUNNING) && has(SUITES)) || clause.windows(2).any(|pair| pair == ["make", "sure"])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parks(plan: &str) -> bool {
        Written::read(plan).irreversible(&Host::new("/nowhere")).is_some()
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
        assert_eq!(Written::read("It is flaky because of `new Date()` and `date`. Run `make`.").commands, ["make"]);
    }

    #[test]
    fn only_a_check_that_can_fail_verifies() {
        let verifies = |plan: &str| Written::read(plan).verifies;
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
            let plan = Written::read(&format!("```sh\nmake publish\n```\n\n{text}"));
            assert!(plan.commands[0].contains("make publish"));
            _ = crate::mission::goal::acceptance_commands(&text);
            plan.commands.len() > 1
        });
    }
}
