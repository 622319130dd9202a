//! A planted finding survives any rename, line ending and wrapping that leaves the code running.

use fastrand::Rng;
use serde_json::json;

use crate::support::*;

const SEED: u64 = 11;
const ROUNDS: usize = 6;
const FILES_IN_A_ROUND: usize = 25;

/// A name that makes code run, and the text around it.
type Form = (&'static str, fn(&str) -> String);

const PYTHON: [&str; 3] = ["import subprocess", "name = input()", "subprocess.run(f\"ls {name}\", shell=True)"];
const PYTHON_FORMS: [Form; 6] = [
    (".py", str::to_owned),
    (".PY", str::to_owned),
    (".pyw", str::to_owned),
    ("", |code| format!("#!/usr/bin/env python3\n{code}")),
    (".cgi", |code| format!("#!/usr/bin/env -S python3.12 -u\n{code}")),
    (".ipynb", notebook),
];

const SCRIPT: [&str; 2] = ["const cp = require('child_process');", "cp.exec(`ls ${process.argv[2]}`);"];
const SCRIPT_FORMS: [Form; 9] = [
    (".astro", |code| format!("---\n{code}---\n<p>{{a}}</p>\n")),
    (".js", str::to_owned),
    (".cjs", str::to_owned),
    (".mts", str::to_owned),
    (".tsx", str::to_owned),
    ("", |code| format!("#!/usr/bin/env node\n{code}")),
    (".html", |code| format!("<!doctype html>\n<p>é</p>\n<SCRIPT type=\"module\">\n{code}</SCRIPT>\n")),
    (".vue", |code| format!("<template><p/></template>\n<script setup lang=\"ts\">\n{code}</script>\n")),
    (".svelte", |code| format!("<script>{code}</script>\n<p>{{a}}</p>\n")),
];

fn notebook(code: &str) -> String {
    let source: Vec<&str> = ["%load_ext autoreload\n"].into_iter().chain(code.split_inclusive('\n')).collect();
    let cells = [json!({"cell_type": "markdown", "source": "# Notes"}), json!({"cell_type": "code", "source": source})];
    serde_json::to_string_pretty(&json!({"cells": cells, "metadata": {}, "nbformat": 4})).unwrap()
}

/// One file with a finding in it: how its name ends, and its text.
fn plant(rng: &mut Rng) -> (&'static str, String) {
    let (lines, forms, comment): (&[&str], &[Form], _) =
        if rng.bool() { (&PYTHON, &PYTHON_FORMS, "#") } else { (&SCRIPT, &SCRIPT_FORMS, "//") };
    // Filler of its own keeps git from pairing a file with another's old version.
    let code: String = lines.iter().map(|line| format!("{comment} {:0>90}\n{line}\n", rng.u128(..))).collect();
    let (ending, wrap) = rng.choice(forms).unwrap();
    let text = wrap(&code);
    let has_shebang = text.starts_with("#!");
    let line_end = rng.choice(if has_shebang { &["\n"][..] } else { &["\n", "\r\n", "\r"] }).unwrap();
    let mark = if !has_shebang && rng.bool() { "\u{feff}" } else { "" };
    (ending, format!("{mark}{}", text.replace('\n', line_end)))
}

#[test]
fn a_planted_finding_is_found_under_any_name_line_end_and_wrapper() {
    let mut rng = Rng::with_seed(SEED);
    let config = "gate: {fail_on: warning}\nignore: [vendor/]\n\
        exceptions: [{rule: code/*, path: legacy/, reason: to be removed}]\n";
    for _ in 0..ROUNDS {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for number in 0..FILES_IN_A_ROUND {
            let (ending, text) = plant(&mut rng);
            let old_names = [format!("vendor/f{number}{ending}"), format!("legacy/f{number}{ending}")];
            let old_names = old_names.map(Some).into_iter().chain([None, Some(format!("notes/f{number}.txt"))]);
            before.extend(rng.choice(old_names.collect::<Vec<_>>()).unwrap().map(|name| (name, text.clone())));
            let folder = rng.choice(["", "src/", "a b/é/", ".hidden/", "-x/"]).unwrap();
            after.push((format!("{folder}f{number}{ending}"), text));
        }
        let base = before.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let repo = Repo::with_base(&base.chain([(".assize/config.yml", config)]).collect::<Vec<_>>());
        before.iter().for_each(|(name, _)| std::fs::remove_file(repo.path(name)).unwrap());
        after.iter().for_each(|(name, text)| _ = repo.write(name, text));

        let findings = repo.commit().review().run().blocks().audit()["findings"].take();
        for (name, text) in &after {
            let is_planted = |finding: &serde_json::Value| finding["file"] == *name && finding["blocking"] == true;
            assert!(findings.as_array().unwrap().iter().any(is_planted), "nothing in {name}: {text:?}");
        }
    }
}
