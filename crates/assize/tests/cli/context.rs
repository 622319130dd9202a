//! The unchanged code that the first prompt holds beside the change.

use crate::support::*;

const PAY: (&str, &str) = ("pay.py", "def charge_card(amount):\n    return amount\n");
const PAY_IN_CURRENCY: (&str, &str) = ("pay.py", "def charge_card(amount, currency):\n    return amount\n");

/// The context part of the first prompt.
fn context(base: &[(&str, &str)], change: &[(&str, &str)]) -> String {
    let repo = Repo::with_base(base);
    for (path, content) in change {
        repo.write(path, content);
    }
    repo.commit();
    let model = Model::approving();
    repo.review().model(&model).run().passes();
    let prompt = model.requests()[0].text();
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
fn an_edited_body_brings_its_function_its_callee_and_its_test_but_no_caller() {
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
    let expected = [
        "# shop.py:2-4 (part of checkout)",
        "# pay.py:1-2 (defines charge_card)",
        "# tests/test_shop.py:3-3 (tests checkout)",
    ];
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
