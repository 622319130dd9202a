//! Tests of finding, downloading and running a model.
#![allow(clippy::unwrap_used)]

use super::{Embedder, Hub};

fn load_error(spec: &str, hub: &Hub) -> String {
    Embedder::load(spec, hub).err().unwrap().to_string()
}

#[test]
fn the_most_specific_variable_names_the_cache() {
    let variables = [("HF_HUB_CACHE", "~/a"), ("HF_HOME", "/b"), ("XDG_CACHE_HOME", "/c"), ("HOME", "/d")];
    let expected = ["/d/a", "/b/hub", "/c/huggingface/hub", "/d/.cache/huggingface/hub"];
    for (skipped, expected) in expected.into_iter().enumerate() {
        let lookup = |name: &str| variables.iter().skip(skipped).find(|set| set.0 == name).map(|set| set.1.to_owned());
        assert_eq!(Hub::from_variables(lookup).cache, Some(expected.into()));
    }
    assert_eq!(Hub::from_variables(|_| Some(String::new())).cache, None);
}

#[cfg(not(feature = "dense"))]
#[test]
fn a_build_without_the_feature_says_how_to_get_it() {
    assert!(load_error("hf:a/b", &Hub::default()).contains("--path crates/assize --features dense"));
}

#[cfg(feature = "dense")]
mod dense {
    use std::fs;
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::path::Path;

    use super::*;

    const MODEL: &str = "hf:sentence-transformers/all-MiniLM-L6-v2";
    const BERT: &str = r#"{"model_type": "bert", "hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 2,
        "max_position_embeddings": 8}"#;

    /// Starts a fake hub on loopback that sends these replies in order, and then stops.
    fn hub_replying(cache: &Path, replies: Vec<String>) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (reply, stream) in replies.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
                stream.write_all(reply.as_bytes()).unwrap();
            }
        });
        Hub { cache: Some(cache.to_owned()), endpoint: Some(endpoint), token: None }
    }

    fn reply(status: u16, length: usize, body: &str) -> String {
        let file =
            if status == 200 { format!("x-repo-commit: {}\r\netag: \"e\"\r\n", "a".repeat(40)) } else { String::new() };
        format!("HTTP/1.1 {status} X\r\n{file}content-length: {length}\r\nconnection: close\r\n\r\n{body}")
    }

    fn downloaded() -> (Embedder, Hub) {
        let hub = Hub::from_variables(|name| std::env::var(name).ok());
        (Embedder::load(MODEL, &hub).unwrap(), hub)
    }

    fn dot(left: &[f32], right: &[f32]) -> f32 {
        left.iter().zip(right).map(|(left, right)| left * right).sum()
    }

    #[test]
    fn an_unusable_folder_is_refused_with_the_cause() {
        let folder = tempfile::tempdir().unwrap();
        let spec = folder.path().to_str().unwrap();
        assert!(load_error(&format!("{spec}/absent"), &Hub::default()).contains("hf:OWNER/NAME"));
        assert!(load_error(spec, &Hub::default()).contains("has no config.json"));
        for (file, content, cause) in [
            ("config.json", r#"{"model_type": "mpnet"}"#, r#"model_type is "mpnet""#),
            ("config.json", "{", "config.json is not valid"),
            ("config.json", &format!("\u{feff}{BERT}"), "has no tokenizer.json"),
            ("tokenizer.json", "{}", "has no model.safetensors"),
            ("model.safetensors", "", "is not valid"),
            ("modules.json", r#"[{"path": "2_Dense", "type": "models.Dense"}]"#, "models.Dense"),
        ] {
            fs::write(folder.path().join(file), content).unwrap();
            let message = load_error(spec, &Hub::default());
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_bad_or_unknown_name_leaves_nothing_in_the_cache() {
        let cache = tempfile::tempdir().unwrap();
        let hub = hub_replying(cache.path(), vec![reply(404, 0, ""), reply(401, 0, "")]);
        assert!(load_error("hf:../b", &hub).contains("not a model name"));
        assert!(load_error("hf:a/b", &hub).contains("no such model"));
        assert!(load_error("hf:a/b", &hub).contains("HF_TOKEN"));
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
    }

    #[test]
    fn only_a_whole_download_is_cached() {
        let cache = tempfile::tempdir().unwrap();
        let config = r#"{"model_type": "mpnet"}"#;
        let replies = ["", "{", "", config].map(|body| reply(200, config.len(), body));
        let hub = hub_replying(cache.path(), replies.into());
        assert!(load_error("hf:a/b", &hub).contains("cannot download"));
        assert!(load_error("hf:a/b", &hub).contains("mpnet"));
        assert!(load_error("hf:a/b", &hub).contains("mpnet"), "the hub is gone, so this comes from the cache");
    }

    #[test]
    fn an_error_page_in_place_of_a_file_is_refused_with_the_way_out() {
        let cache = tempfile::tempdir().unwrap();
        let hub = hub_replying(cache.path(), vec![reply(200, 2, ""), reply(403, 6, "denied")]);
        let message = load_error("hf:a/b", &hub);
        assert!(message.contains("config.json is not valid") && message.contains("models--a--b"), "{message}");
    }

    #[test]
    #[ignore = "needs a downloaded model"]
    fn related_texts_are_nearer_whatever_else_is_in_the_call() {
        let (embedder, _) = downloaded();
        let texts = ["check the user's password", "verify login credentials", "draw a bar chart", ""];
        let vectors = embedder.embed(&texts).unwrap();
        assert!(dot(&vectors[0], &vectors[1]) > dot(&vectors[0], &vectors[2]) + 0.3);
        for (text, vector) in texts.iter().zip(&vectors) {
            assert!((dot(vector, vector) - 1.0).abs() < 1e-5);
            assert_eq!(embedder.embed(&[text]).unwrap(), std::slice::from_ref(vector));
        }
    }

    #[test]
    #[ignore = "needs a downloaded model"]
    fn a_text_is_cut_at_the_token_limit() {
        let text = |words, last| format!("{}{last}", "word ".repeat(words));
        let texts = [text(253, "cat"), text(253, "dog"), text(254, "cat"), text(254, "dog")];
        let vectors = downloaded().0.embed(&texts.each_ref().map(String::as_str)).unwrap();
        assert_ne!(vectors[0], vectors[1]);
        assert_eq!(vectors[2], vectors[3]);
    }

    #[test]
    #[ignore = "needs a downloaded model"]
    fn the_hub_its_cache_and_a_folder_agree() {
        let (embedder, hub) = downloaded();
        let cache = hub.cache.unwrap();
        let root = cache.join("models--sentence-transformers--all-MiniLM-L6-v2");
        let folder = root.join("snapshots").join(fs::read_to_string(root.join("refs/main")).unwrap());
        let silent_hub = hub_replying(&cache, Vec::new());
        for spec in [embedder.spec(), folder.to_str().unwrap()] {
            let again = Embedder::load(spec, &silent_hub).unwrap();
            assert_eq!(again.identity(), embedder.identity());
            assert_eq!(again.embed(&["open a file"]).unwrap(), embedder.embed(&["open a file"]).unwrap());
        }
    }
}
