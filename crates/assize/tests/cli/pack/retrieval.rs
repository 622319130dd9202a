//! `assize index`, `assize search`, and the search results in a pack.

use super::{pack, paths, shop};

#[test]
fn retrieval_fills_its_layer_from_an_index_that_keeps_up_with_the_files() {
    let repo = shop();
    let kept = |arguments: &[&str]| repo.assize(arguments).env("XDG_CACHE_HOME", repo.outside("kept")).run();
    kept(&["index", "src", "--family", "shop"]).exits(0);
    let made = pack(&repo, &["--retrieve", "shipping", "--family", "shop", "--top", "1"]).exits(0).json();
    assert_eq!(paths(&made["layers"]["L3"]["relevantSnippets"]), ["src/shipping.py"]);
    std::fs::remove_file(repo.path("src/shipping.py")).unwrap();
    repo.write("src/late.py", "def shipping():\n    pass\n").write("unindexed.py", "def shipping():\n    pass\n");
    assert_eq!(
        paths(&kept(&["search", "shipping", "--family", "shop", "--format", "json"]).exits(0).json()),
        ["src/late.py"]
    );
}
