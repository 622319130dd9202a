//! `assize rules`.

use crate::support::*;

const SKILL: (&str, &str) =
    (".assize/skills/money/SKILL.md", "## Count every price\nseverity: error\nNever skip a price.\n");

#[test]
fn rules_are_listed_and_explained() {
    let repo = Repo::with_base(&[SKILL]);
    let listed = repo.assize(&["rules"]).run().exits(0).stdout;
    ["secret/private-key", "code/conflict-marker", "money#count-every-price"]
        .iter()
        .for_each(|id| assert_has(&listed, id));
    assert_has(&repo.assize(&["rules", "secret/private-key"]).run().exits(0).stdout, "798");
    repo.assize(&["rules", "secret/privat-key"]).run().refuses(&["secret/private-key"]);
}
