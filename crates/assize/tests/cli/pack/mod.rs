//! `assize context-pack`, `assize index` and `assize search`.

mod building;
mod retrieval;
mod verification;

use serde_json::Value;

use crate::support::*;

fn shop() -> Repo {
    let function = |name: &str| {
        (0..25)
            .map(|n| format!("def {name}_{n}(order):\n    total = order.total\n    return total * {n}\n\n"))
            .collect::<String>()
    };
    let repo = Repo::empty();
    for name in ["billing", "shipping", "refund", "stock"] {
        repo.write(&format!("src/{name}.py"), function(name));
    }
    repo
}

fn pack(repo: &Repo, more: &[&str]) -> Run {
    repo.assize(&["context-pack", ".", "--brief", "how refunds work"])
        .args(more)
        .env("XDG_CACHE_HOME", repo.outside("kept"))
        .run()
}

fn paths(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["path"].as_str().unwrap()).collect()
}
