//! The unchanged code that the first prompt holds beside the change.

use crate::support::*;

const PAY: (&str, &str) = ("pay.py", "def charge_card(amount):\n    return amount\n");
const PAY_IN_CURRENCY: (&str, &str) = ("pay.py", "def charge_card(amount, currency):\n    return amount\n");

/// The context part of the first prompt.
fn context(base: &[(&str, &str)], change: &[(&str, &str)]) -> String {
    let prompt = first_prompt(base, change);
    prompt.split_once("\n# Context: unchanged code").map(|(_, context)| context.to_owned()).unwrap_or_default()
}

#[test]
fn callers_are_shown_and_namesakes_are_not() {
    let base = [
        PAY,
        ("shop.py", "from pay import charge_card\n\n# charge_card(0) is free\n\ndef buy():\n    charge_card(1234)\n"),
        ("toy.py", "def charge_card(amount):\n    pass\n\ncharge_card(77)\n"),
        ("web.js", "charge_card(88)\n"),
    ];
    let context = context(&base, &[PAY_IN_CURRENCY]);
    assert_has(&context, "# shop.py:6-6 (calls charge_card)\n6      charge_card(1234)");
    ["is free", "toy.py", "web.js"].iter().for_each(|part| assert_lacks(&context, part));
}

#[test]
fn a_rename_a_constructor_and_an_override_are_followed() {
    let cart = |new: &str, total: &str, name: &str| {
        format!("class Cart:\n  def __init__({new}): pass\n  def total({total}): pass\ndef {name}(): pass\n")
    };
    let user = "import cart\nmine = cart.Cart()\n\ncart.empty()\n\nclass Gift(cart.Cart):\n  def total(self): pass\n";
    let base = [("cart.py", &*cart("self", "self", "empty")), ("app/gift.py", user)];
    let context = context(&base, &[("cart.py", &cart("self, owner", "self, tax", "drain"))]);
    ["(calls Cart)", "(calls empty)", "(implements Cart.total)"].iter().for_each(|part| assert_has(&context, part));
}

#[test]
fn a_busy_file_does_not_crowd_out_another_caller() {
    let busy = format!("from pay import charge_card\n{}", "charge_card(1)\n".repeat(2000));
    let base = [PAY, ("a.py", &*busy), ("z/z.py", "from pay import charge_card\ncharge_card(2)\n")];
    let context = context(&base, &[PAY_IN_CURRENCY]);
    assert_has(&context, "charge_card(2)");
    assert!(context.len() < 2000, "{context}");
}

#[test]
fn an_edited_body_brings_its_callee_and_its_test_but_no_caller() {
    let steps = "    step()\n".repeat(5);
    let shop = |last: &str| format!("from pay import charge_card\ndef checkout(cart):\n{steps}    return {last}\n");
    let base = [
        PAY,
        ("shop.py", &*shop("0")),
        ("app.py", "from shop import checkout\ncheckout(1)\n"),
        ("tests/test_shop.py", "from shop import checkout\ndef test_it():\n    assert checkout([]) == 0\n"),
    ];
    let context = context(&base, &[("shop.py", &shop("charge_card(cart)"))]);
    let headings: Vec<&str> = context.lines().filter(|line| line.starts_with("# ")).collect();
    let expected = ["# pay.py:1-2 (defines charge_card)", "# tests/test_shop.py:3-3 (tests checkout)"];
    assert_eq!(headings, expected);
}

#[test]
fn secrets_and_ignored_files_stay_out() {
    let caller = format!("from pay import charge_card\ncharge_card('{}')\n", token());
    let base = [PAY, ("shop.py", &*caller), ("vendor/x.py", &*caller), (".assize/config.yml", "ignore: [vendor/**]\n")];
    let context = context(&base, &[PAY_IN_CURRENCY]);
    assert_has(&context, "# shop.py:2-2");
    assert_lacks(&context, &token());
    assert_lacks(&context, "vendor");
}

#[test]
fn a_script_that_leaves_out_an_argument_is_still_a_caller() {
    let base = [("pay.js", "function chargeCard(amount, options) {}\n"), ("shop/buy.js", "chargeCard(5);\n")];
    assert_has(&context(&base, &[("pay.js", "function chargeCard(card, amount, options) {}\n")]), "chargeCard(5)");
}

#[test]
fn a_changed_function_reads_from_its_first_line_to_its_last() {
    let file = |value: &str| {
        let step = |n: u32| {
            if n.is_multiple_of(30) { format!("    step_{n} = {value}\n\n") } else { format!("    step_{n} = {n}\n") }
        };
        format!("def other():\n    far_away()\n\n\n@cached\ndef total(x):\n{}", (1..100).map(step).collect::<String>())
    };
    let prompt = first_prompt(&[("app.py", &file("0"))], &[("app.py", &file("x"))]);
    let rows = prompt.split_once("(modified)\n@@ part of total\n").unwrap().1.lines();
    let kept = rows.filter_map(|row| row.split_once(' ').unwrap().1.strip_prefix([' ', '+']));
    assert_eq!(kept.collect::<Vec<_>>(), file("x").lines().skip(4).collect::<Vec<_>>());
}

#[test]
fn the_stated_intent_has_no_merge_commits() {
    let repo = Repo::with_change("");
    repo.git(&["commit", "-q", "--amend", "-m", "Skip the free item"]);
    for number in 0..13 {
        repo.git(&["switch", "-q", "main"]);
        repo.write("notes.md", number.to_string()).commit().git(&["switch", "-q", "topic"]);
        repo.git(&["merge", "-q", "-m", "Merge the base", "main"]);
    }
    let model = Model::approving();
    repo.review().model(&model).run().passes();
    assert_has(&model.received_text(), "Skip the free item");
    assert_lacks(&model.received_text(), "Merge the base");
}

#[test]
fn a_one_line_review_starts_with_a_small_request() {
    let model = Model::approving();
    Repo::with_change("").review().model(&model).run().passes();
    let request = &model.requests()[0];
    assert!(request.body.to_string().len() < 6500 && !request.is_verification(), "{}", request.body.to_string().len());
}
