//! `assize review --no-model`.

use crate::support::*;

#[test]
fn the_model_can_be_left_out_unless_a_policy_requires_it() {
    let required = "review: {require_model: true}\n";
    let (repo, model) = (Repo::with_change(required), Model::approving());
    repo.review().args(&["--no-model"]).model(&model).run().passes();
    repo.review_under(required).args(&["--no-model"]).model(&model).run().inconclusive("model_unavailable");
    repo.review().args(&["--no-model", "--council"]).run().refuses(&["--council"]);
    assert!(model.requests().is_empty());
}
