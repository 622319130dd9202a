//! Tests custom headers, the key command and a custom certificate authority.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use crate::support::{KEY, Mock, answer, completion, greet, model_at, ready, settings};

#[test]
fn headers_are_sent_replace_the_usual_ones_and_are_never_repeated() {
    let headers = "Anthropic-Workspace-Id: space-12345\r\n\r\nx-api-key:  Bearer gateway-word \n";
    let mock = Mock::new(&[answer(403, "neither space-12345 nor gateway-word")]);
    let model = model_at(&mock.url, &[("ASSIZE_PROVIDER", "anthropic"), ("ASSIZE_HEADERS", headers)]);
    assert!(greet(&*model).outcome.unwrap_err().to_string().contains("(neither [REDACTED] nor [REDACTED])"));
    let sent = &mock.seen()[0].headers;
    assert!(
        sent.contains("anthropic-workspace-id: space-12345\n") && sent.contains("x-api-key: bearer gateway-word\n")
    );
    assert!(!sent.contains(KEY) && !model.identity().contains("gateway-word"));

    for malformed in ["a: b\ngateway-word", "gateway word: x", "Content-Length: 1"] {
        let message = settings(&[("ASSIZE_HEADERS", malformed)]).unwrap_err().to_string();
        assert!(message.contains("ASSIZE_HEADERS") && !message.contains("gateway"), "{message}");
    }
}

#[test]
fn the_key_command_runs_once_and_again_after_a_401() {
    let folder = tempfile::tempdir().unwrap();
    let command = format!("ls -A; echo >> '{0}/runs'; echo token-$(($(wc -l < '{0}/runs')))", folder.path().display());
    let (ok, expired) = (answer(200, completion("ok")), answer(401, "token-2 and token-3 have expired"));
    let mock = Mock::new(&[ok.clone(), expired.clone(), ok.clone(), ok, expired]);
    let model = model_at(&mock.url, &[("ASSIZE_API_KEY_COMMAND", &command)]);
    assert!(!folder.path().join("runs").exists());
    assert!((0..3).all(|_| greet(&*model).outcome.is_ok()));
    assert!(greet(&*model).outcome.unwrap_err().to_string().contains("401 ([REDACTED] and [REDACTED] have expired)"));
    let token = |headers: &str| headers.split("bearer token-").nth(1).unwrap()[..1].to_owned();
    assert_eq!(mock.seen().iter().map(|seen| token(&seen.headers)).collect::<String>(), "112223");
}

#[test]
fn a_key_command_that_fails_sends_nothing() {
    for (command, cause) in
        [("echo 'log in first' >&2; set -x; echo a-token; exit 1", "log in first"), ("true", "must print the key")]
    {
        let mock = Mock::new(&[answer(200, completion("ok"))]);
        let message =
            greet(&*model_at(&mock.url, &[("ASSIZE_API_KEY_COMMAND", command)])).outcome.unwrap_err().to_string();
        assert!(
            message.starts_with("ASSIZE_API_KEY_COMMAND")
                && message.contains(cause)
                && !message.contains("a-token")
                && mock.seen().is_empty()
        );
    }
}

#[test]
fn another_provider_gets_neither_the_headers_nor_the_command() {
    let variables = [("ASSIZE_MODEL", "m"), ("ASSIZE_PROVIDER", "groq"), ("XAI_API_KEY", KEY)];
    let more = [("ASSIZE_API_KEY_COMMAND", "echo word"), ("ASSIZE_HEADERS", "a: b")];
    let other = |variables: &[(&str, &str)], name| settings(variables).unwrap().with_provider(name).unwrap();
    let with_more = [&variables[..], &more].concat();
    assert!(other(&with_more, "openai").connect().is_err());
    assert_eq!(ready(other(&with_more, "xai")).identity(), ready(other(&variables, "xai")).identity());
}

/// Serves HTTPS on loopback with a certificate from a new authority. Gives its address and that authority as PEM.
fn private_server() -> (String, String) {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "A company");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(key.serialize_der().into());
    #[allow(deprecated, reason = "the only provider of cryptography here is ring")]
    let config = rustls::ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate.into()], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten().take(2) {
            let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            let body = completion("ok").to_string();
            let _ =
                write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    (url, authority.pem())
}

#[test]
fn an_added_authority_is_trusted() {
    let ((url, pem), file) = (private_server(), tempfile::NamedTempFile::new().unwrap());
    let variables =
        [("ASSIZE_CA_FILE", file.path().to_str().unwrap()), ("ASSIZE_BASE_URL", &url), ("ASSIZE_MODEL", "m")];
    let refusal = settings(&variables).unwrap().connect().err().unwrap().to_string();
    assert!(refusal.contains("ASSIZE_CA_FILE") && refusal.contains("no certificate"), "{refusal}");

    std::fs::write(&file, format!("\u{feff}{}", pem.replace('\n', "\r\n"))).unwrap();
    assert_eq!(greet(&*model_at(&url, &variables)).outcome.unwrap().text, "ok");
    assert!(greet(&*model_at(&url, &[])).outcome.is_err());
}
