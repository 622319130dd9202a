//! Seeded series of pushes, reviewed by a model that misses, rewords and wrongly refutes findings at random.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

const PUSHES: usize = 7;
const DEFECTS: usize = 2;
const WORDINGS: [&str; 3] = ["Divides by zero", "This raises on every call", "The share can never be computed"];

/// A function with one defect, and all that an author can change about it without mending it.
struct Function {
    number: usize,
    file: usize,
    is_fixed: bool,
    comment: String,
    space: &'static str,
    lines_above: usize,
}

impl Function {
    fn line(&self) -> String {
        let (divisor, Self { number, space, comment, .. }) = (if self.is_fixed { "count" } else { "0" }, self);
        format!("    share_{number} = total{space}/{space}{divisor}{comment}")
    }

    fn path(&self) -> String {
        format!("work/part_{}.py", self.file)
    }

    fn text(&self) -> String {
        let number = self.number;
        let above: String = (0..self.lines_above).map(|line| format!("LIMIT_{number}_{line} = {line}\n")).collect();
        format!("{above}def split_{number}(total, count):\n{}\n    return share_{number}\n", self.line())
    }

    fn report(&self, rng: &mut Rng, severity: &str) -> Value {
        let (line, number) = (self.line(), self.number);
        let quotes =
            [format!("def split_{number}(total, count):\n{line}"), format!("{line}\n    return share_{number}"), line];
        let (message, quote) = (format!("split_{number}: {}", rng.choice(WORDINGS).unwrap()), rng.choice(quotes));
        json!({"file": self.path(), "line": self.lines_above + 2, "severity": severity, "message": message, "quote": quote})
    }
}

fn commit(repo: &Repo, functions: &[Function]) {
    _ = std::fs::remove_dir_all(repo.path("work"));
    for path in functions.iter().map(Function::path) {
        let here = functions.iter().filter(|function| function.path() == path);
        repo.write(&path, here.map(Function::text).collect::<Vec<_>>().join("\n\n"));
    }
    repo.commit();
}

fn push(repo: &Repo, functions: &mut [Function], rng: &mut Rng, step: usize) {
    let function = &mut functions[rng.usize(..DEFECTS)];
    let kind = rng.u8(..9);
    match kind {
        0 => function.file = rng.usize(..4),
        1 => function.comment = format!("  # checked {step} times"),
        2 => function.space = rng.choice(["", "  "]).unwrap(),
        3 => function.lines_above = rng.usize(..30),
        4 => _ = repo.write(&format!("extra_{step}.py"), format!("extra = {step}\n")),
        _ => {}
    }
    commit(repo, functions);
    if kind == 5 {
        repo.git(&["reset", "-q", "--soft", "main"]);
        repo.commit();
    } else if kind < 8 && kind > 5 {
        repo.git(&["switch", "-q", "main"]);
        repo.write(&format!("base_{step}.py"), format!("base = {step}\n")).commit().git(&["switch", "-q", "topic"]);
        repo.git(&[if kind == 6 { "rebase" } else { "merge" }, "-q", "main"]);
    }
}

fn careless(functions: &[Function], rng: &mut Rng) -> Model {
    let mut issues = Vec::new();
    for function in functions.iter().filter(|function| !function.is_fixed) {
        issues.extend(
            rng.choice([None, None, Some("error"), Some("info")])
                .unwrap()
                .map(|severity| function.report(rng, severity)),
        );
    }
    let old_code = format!("return share_{}", rng.usize(..DEFECTS));
    Model::finding(&issues, rng.bool().then_some(&old_code))
}

fn blocking(audit: &Value) -> BTreeSet<String> {
    let findings = audit["findings"].as_array().unwrap().iter().filter(|finding| finding["blocking"] == true);
    findings.map(|finding| finding["fingerprint"].to_string()).collect()
}

#[test]
fn no_series_passes_with_a_defect_in_place_and_every_series_of_fixes_does() {
    let seeds = std::env::var("ASSIZE_TEST_SEEDS").map_or(6, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut rng, repo) = (Rng::with_seed(seed), Repo::with_base(&[("app.py", "name = 'shop'\n")]));
        let function = |number| Function {
            number,
            file: rng.usize(..2),
            is_fixed: false,
            comment: String::new(),
            space: " ",
            lines_above: 0,
        };
        let mut functions: Vec<Function> = (0..DEFECTS).map(function).collect();
        commit(&repo, &functions);
        let all: Vec<Value> = functions.iter().map(|function| function.report(&mut rng, "error")).collect();
        let first = blocking(&repo.review_again(&Model::finding(&all, None)).run().blocks().audit());
        assert_eq!(first.len(), DEFECTS, "seed {seed}");

        for step in 0..PUSHES {
            push(&repo, &mut functions, &mut rng, step);
            let run = repo.review_again(&careless(&functions, &mut rng)).run();
            assert_eq!((run.code, blocking(&run.audit())), (Some(3), first.clone()), "seed {seed}, push {step}");
        }
        for fixed in 1..=DEFECTS {
            functions[fixed - 1].is_fixed = true;
            commit(&repo, &functions);
            let run = repo.review_again(&Model::finding(&[], Some(&functions[fixed - 1].line()))).run();
            let expected = (Some(if fixed == DEFECTS { 0 } else { 3 }), DEFECTS - fixed);
            assert_eq!((run.code, blocking(&run.audit()).len()), expected, "seed {seed}, fix {fixed}");
        }
    }
}
