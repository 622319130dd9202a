//! Tests of credentials that are disguised by base64, escapes, colour codes or NUL bytes.

use super::*;

const TOKEN: (&str, Severity) = ("secret/gitlab-token", Error);
const KEY: (&str, Severity) = ("secret/private-key", Error);

fn gitlab_token() -> String {
    format!("glpat-{}", alnum(1, 20))
}

fn pem(label: &str) -> String {
    format!("{}\n{}\n{}\n", armour("BEGIN", label), wrap(&encode(alnum(2, 300)), 64, "\n"), armour("END", label))
}

#[test]
fn base64_is_read_and_redacted_whole() {
    let token = gitlab_token();
    for form in ["§", "  password: §\n", "atob('§')", "https://a.io/v1/§?x", "blob-§", "+§", "\"a\\n§\\n\""] {
        for plain in [token.clone(), format!("ci:{token}\n"), format!("# ключ ~~~???\nt={token}")] {
            let encoded = encode(plain);
            assert_caught(form, &encoded, TOKEN);
            assert_caught(form, &encoded.replace('+', "-").replace('/', "_").replace('=', ""), TOKEN);
        }
    }
    let command: Vec<u8> = format!("$t = '{token}'").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_caught("pwsh -EncodedCommand §", &encode(command), TOKEN);
    assert_caught("client-key-data: §\nname: a", &encode(pem("EC PRIVATE KEY")), KEY);
}

#[test]
fn layers_are_read_through() {
    let account = format!("{{\n  \"type\": \"service_account\",\n  \"private_key\": {:?}\n}}", pem("PRIVATE KEY"));
    assert_caught("GOOGLE_CREDENTIALS=§", &encode(account), KEY);
    let docker = format!(r#"{{"auths":{{"a.io":{{"auth":"{}"}}}}}}"#, encode(format!("ci:{}", gitlab_token())));
    assert_caught(r#"{"applied": "{\".dockerconfigjson\":\"§\"}"}"#, &encode(docker), TOKEN);
}

#[test]
fn wrapped_base64_keeps_its_lines() {
    for padding in ["", " ", "  "] {
        let encoded = encode(pem("PRIVATE KEY") + padding);
        for (width, between) in [(76, "\n"), (64, "\r\n    "), (70, "\" +\n  \""), (60, "\\n"), (76, "\\\n")] {
            let text = format!("a: |\n  {}\nkind: Secret\n", wrap(&encoded, width, between));
            let marks = vec![MARK; encoded.len().div_ceil(width)].join(between);
            assert_eq!(found(&text), [KEY]);
            assert_eq!(redact(&text), format!("a: |\n  {marks}\nkind: Secret\n"));
        }
    }
}

#[test]
fn a_list_of_encoded_values_is_read_one_by_one() {
    assert_caught(&format!("- {}\n- §\n", encode(alnum(5, 30))), &encode(gitlab_token()), TOKEN);
}

#[test]
fn code_after_base64_is_not_taken_for_more_of_it() {
    for next in ["EOF", "fi", "DATABASE_URL=", "NAME=\"a\"", "kind: Secret", "\"kind\": 1"] {
        assert_caught(&format!("A=§\n{next}\n"), &encode(format!("cd:{}\n", gitlab_token())), TOKEN);
    }
}

#[test]
fn escapes_are_read_through() {
    let token = gitlab_token();
    for dash in ["\\u002d", "\\u002D", "\\\\u002d", "\\x2d", "\x1b[0m-\x1b[1;31m"] {
        assert_caught("é\n{\"a\": \"§\"}\n", &token.replace('-', dash), TOKEN);
    }
    for colour in ["\x1b[32m", "\x1b[38;5;2m\x1b[K", "\x1b(B", "\\u001b[1m", "\\033[0;32m", "\\u0022", "word\0"] {
        assert_caught(&format!("{colour}§\x1b[0m"), &token, TOKEN);
    }
    let minified = "f(é,{b:1});".repeat(200);
    assert_caught(&format!("{minified}\"§\"{minified}"), &token.replace('-', "\\u002d"), TOKEN);
    let url = r#""postgres:\/\/app:§@db.corp.io\/shop""#;
    assert_caught(url, &alnum(3, 14), ("secret/url-password", Warning));
    for middle in ["\\/", "\\\"", "\\\\", "\\u002B"] {
        let value = alnum(3, 14) + middle + &alnum(4, 14);
        assert_caught("{\"password\": \"§\"}", &value, ("secret/generic", Warning));
    }
    assert_caught("\x1b[34mpassword\x1b[0m=\x1b[1m§\x1b[0m", &alnum(3, 24), ("secret/generic", Warning));
}

#[test]
fn wide_text_without_a_byte_order_mark_is_read() {
    let plain = format!("$t = \"{}\"\r\n{}", gitlab_token(), pem("PRIVATE KEY"));
    for (before, after) in [("", "\0"), ("\0", ""), ("", "\0\0\0")] {
        let wide: String = plain.chars().map(|character| format!("{before}{character}{after}")).collect();
        assert_eq!(found(&wide), [TOKEN, KEY]);
        assert_eq!(redact(&wide).replace('\0', ""), redact(&plain));
    }
}

#[test]
fn harmless_base64_comes_through_whole() {
    for text in [
        format!("certificate-authority-data: {}", encode(pem("CERTIFICATE"))),
        format!("JWT_PUBLIC_KEY={}", encode(pem("PUBLIC KEY"))),
        format!("note: {}", encode("Nothing in this sentence is a credential.")),
    ] {
        assert_eq!(redact(&text), text);
    }
    assert_eq!(found(&format!("set(\"Authorization\", \"Basic {}\")", encode("username:your_password"))), []);
}

#[test]
fn long_runs_of_near_misses_are_handled() {
    let line = encode(alnum(1, 48)) + "\n";
    for piece in ["\\", "\\n", "a\0", "\x1b[1", "</a>", "value:\"0123456789\"", "token:\n", "a/", "Basic ", &line] {
        assert_eq!(found(&piece.repeat(100_000 / piece.len())), [], "{piece:?}");
    }
}
