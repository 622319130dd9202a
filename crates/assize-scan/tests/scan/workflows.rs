//! Tests how an outsider's text is followed through a workflow.

use super::*;

const PATH: &str = ".github/workflows/a.yml";
const JOB: &str = "jobs:\n  a:\n    env:\n      TITLE: ${{ github.event.issue.title }}\n    steps:\n";

fn scan(text: &str) -> Outcome {
    Change::default().add(PATH, text).scan(builtin)
}

#[test]
fn an_injection_counts_when_the_change_makes_it() {
    assert_cases(include_str!("cases/workflows.txt"));
}

#[test]
fn the_finding_is_on_the_expression_and_names_the_steps() {
    let text = format!("# Ação\n{JOB}      - run: >\n          echo a\n          ${{{{\n          env.TITLE }}}}\n");
    for text in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
        let outcome = scan(&text);
        assert_eq!(found(&outcome), [format!("{PATH}:9 error code/workflow-script-injection")]);
        assert_eq!(outcome.findings()[0].end_line, 10);
        assert!(outcome.findings()[0].message.ends_with("`github.event.issue.title` (5) → `env.TITLE` (9)."));
    }
}

#[test]
fn a_variable_that_may_be_safe_only_warns() {
    for steps in [
        "      - run: echo \"TITLE=$(./clean)\" >> $GITHUB_ENV\n      - run: echo ${{ env.TITLE }}\n",
        "      - run: echo\n      - run: echo ${{ toJSON(env.TITLE) }}\n",
    ] {
        assert_eq!(
            found(&scan(&format!("{JOB}{steps}"))),
            [format!("{PATH}:7 warning code/workflow-script-injection")]
        );
    }
}

#[test]
fn a_workflow_that_cannot_be_read_is_not_clean() {
    let long_chain = format!("      - run: ${{{{ {}github.event.issue.title }}}}\n", "a||".repeat(100_000));
    for steps in ["      - run: echo ${{ github.event.issue.title ) }}\n", "      - run: [a}\n", &long_chain] {
        assert_unfinished(&scan(&format!("{JOB}{steps}")), Reason::ScannerInvalidOutput, "line 6");
    }
    let longest_chain = format!("{JOB}      - run: ${{{{ {}env.TITLE }}}}\n", "a||".repeat(6900));
    assert_eq!(found(&scan(&longest_chain)).len(), 1);
}

#[test]
fn aliases_cannot_multiply_the_work() {
    let steps = "      - *step\n".repeat(3000);
    let jobs: String = (0..3000).map(|number| format!("  b{number}: *job\n")).collect();
    let text =
        format!("jobs:\n  a: &job\n    steps:\n      - &step {{run: '${{{{ github.event.a }}}}'}}\n{steps}{jobs}");
    assert_unfinished(&scan(&text), Reason::ScannerInvalidOutput, "work limit");
}
