//! A real server with a tiny model. It proves the wire, not the quality of a review.

use crate::support::*;

const WIRES: [&str; 3] = ["openai", "openai-responses", "anthropic"];

#[test]
#[ignore = "needs llama-server"]
fn a_real_server_streams_on_its_three_wires() {
    let (server, repo) = (LlamaServer::start(), Repo::with_change("deliberation: {max_rounds: 2}"));
    for provider in WIRES {
        let gateway = Gateway::start(server.address, 0);
        let run = server.serve(provider, repo.review()).env("ASSIZE_BASE_URL", &gateway.url).run();
        assert_has(&gateway.responses(), "text/event-stream");
        assert_lacks(&gateway.responses(), "application/json");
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
        let said = &audit["replay"]["transcripts"][0]["turns"][0]["Ok"]["text"];
        assert!(said.as_str().is_some_and(|text| !text.is_empty()), "{provider}: {said}");
        run.exits(code);
    }
}

#[test]
#[ignore = "needs llama-server"]
fn a_real_stream_that_is_cut_is_asked_for_again_and_is_never_an_answer() {
    let (server, repo) = (LlamaServer::start(), Repo::with_change("deliberation: {enabled: false}"));
    for provider in WIRES {
        let review = |cuts| {
            let gateway = Gateway::start(server.address, cuts);
            server.serve(provider, repo.review()).env("ASSIZE_BASE_URL", gateway.url).run()
        };
        let once = review(1);
        assert_has(&once.stderr, "trying again");
        assert!(!once.reasons().contains(&"provider_failure".to_owned()), "{provider}: {}", once.stdout);
        assert!(review(usize::MAX).inconclusive("provider_failure").reviewed().is_empty());
    }
}

#[test]
#[ignore = "needs llama-server"]
fn a_board_sits_on_a_real_server_and_a_killed_member_is_no_go() {
    let (mut server, repo) = (LlamaServer::start(), Repo::empty());
    let pack = repo.write_outside("pack.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    let config = repo.write_outside("config.yml", "deliberation: {enabled: false}\n");
    let sit = || repo.assize(&["council", &pack, "--config", &config, "--format", "json"]);

    let record = server.serve("openai", sit()).run().json();
    assert!(record["usage"]["output_tokens"].as_u64().unwrap() > 0, "{record}");
    assert_lacks(&record["votes"].to_string(), "provider_failure");
    repo.assize(&["verify", &repo.write_outside("record.json", record.to_string())]).run().exits(0);

    let begun = server.requests_begun();
    let running = server.serve("openai", sit()).spawn();
    wait_for("a member to start speaking", || (server.requests_begun() > begun).then_some(()));
    server.kill();
    let record = running.wait().exits(1).json();
    assert_eq!((&record["decision"], &record["reason"]), (&"NO_GO".into(), &"no_quorum".into()));
    assert_has(record["votes"][2]["error"].as_str().unwrap(), "provider_failure");
}
