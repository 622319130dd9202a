//! A real server with a tiny model. It proves the wire, not the quality of a review.

use crate::support::*;

#[test]
#[ignore = "needs llama-server"]
fn a_real_server_is_understood_on_the_chat_and_anthropic_wires() {
    let (server, repo) = (LlamaServer::start(), Repo::with_change("deliberation: {max_rounds: 2}"));
    for provider in ["openai", "anthropic"] {
        let run = server.serve(provider, repo.review()).run();
        let audit = run.audit();
        for fault in ["provider_failure", "prompt_truncated"] {
            assert!(!run.reasons().iter().any(|reason| reason == fault), "{provider}: {}", run.stdout);
        }
        for count in ["input_tokens", "output_tokens"] {
            assert!(audit["usage"][count].as_u64().unwrap() > 0, "{provider}: {}", run.stdout);
        }
        let code = match audit["gate"]["decision"].as_str().unwrap() {
            "pass" => 0,
            "inconclusive" => 1,
            "blocked" => 3,
            other => panic!("unexpected decision {other}"),
        };
        assert_eq!(audit["gate"]["exit_code"], code);
        run.exits(code);
    }
}
