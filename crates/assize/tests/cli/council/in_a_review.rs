//! `assize review --council`.

use super::{BOARD, board, vote};
use crate::support::*;

#[test]
fn a_board_joins_the_gate_and_clears_nothing() {
    let repo = Repo::with_change("");
    let file = repo.write_outside("board.yml", BOARD);
    let review = |model: &Model| repo.review().model(model).args(&["--council", "--board", &file]).run();
    let agreeing = board([vote(0.9), vote(0.9), vote(0.9)]);
    review(&agreeing).passes();
    assert_eq!(
        review(&board([vote(0.5), vote(0.5), vote(0.5)])).blocks().audit()["findings"][0]["rule"],
        "council/pivot"
    );
    review(&board([vote(0.9), Reply::error(401, "no"), vote(0.9)])).inconclusive("no_quorum");
    repo.write("bot.py", format!("BOT = '{}'\n", token())).commit();
    assert_lacks(&review(&agreeing).blocks().everything(), &token());
}

#[test]
fn the_offline_board_asks_for_a_test_of_changed_logic() {
    let repo = Repo::with_change("");
    assert_has(&repo.review().args(&["--council"]).run().blocks().stdout, "no test did");
    repo.write("tests/test_cart.py", "def test_total():\n    assert total([1]) == 1\n").commit();
    repo.review().args(&["--council"]).run().passes();
}
