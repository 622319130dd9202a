//! Tests of the formats, and helpers for the other tests. The credentials are generated when the tests run.

mod disguised;
mod hiding;
mod known;
mod named;
mod stream;

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Severity::{self, Error, Warning};
use crate::formats::table::FORMATS;
use crate::formats::token_format::{Format, Part};
use crate::{MARK, Secret, Syntax, hide, rules};

/// Generates `length` pseudo-random ASCII characters that `accepts` allows.
fn random_text(seed: u64, length: usize, accepts: impl Fn(u8) -> bool) -> String {
    let states =
        std::iter::successors(Some(seed), |s| Some(s.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(99)));
    states.skip(2).map(|state| (state >> 57) as u8).filter(|&b| accepts(b)).take(length).map(char::from).collect()
}

fn alnum(seed: u64, length: usize) -> String {
    random_text(seed, length, |byte| byte.is_ascii_alphanumeric())
}

fn token(format: &Format, prefix: &str) -> String {
    let lead = format.lead.map(|(class, count)| random_text(9, count, |byte| class.has(byte))).unwrap_or_default();
    format.parts.iter().zip(1..).fold(lead + prefix, |token, (part, seed)| match *part {
        Part::Text(text) => token + text,
        Part::Run(class, least, _) | Part::First(class, least) => {
            token + &random_text(seed, least, |byte| class.has(byte))
        }
    })
}

fn redact(text: &str) -> String {
    hide(text, Syntax::Code).into_owned()
}

fn detect(text: &str) -> Vec<Secret> {
    crate::detect(text, Syntax::Code)
}

fn found(text: &str) -> Vec<(&'static str, Severity)> {
    detect(text).iter().map(|secret| (secret.rule, secret.severity)).collect()
}

fn encode(text: impl AsRef<[u8]>) -> String {
    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, text)
}

/// Wraps `text` into lines of `width`, joined by `between`.
fn wrap(text: &str, width: usize, between: &str) -> String {
    text.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join(between)
}

/// Puts `secret` in place of `§` in `form`. Asserts that there is one finding, and that only the secret is hidden.
#[track_caller]
fn assert_caught(form: &str, secret: &str, expected: (&str, Severity)) {
    let text = form.replace('§', secret);
    assert_eq!(found(&text), [expected], "{text:?}");
    assert_eq!(redact(&text), form.replace('§', MARK));
}

fn armour(edge: &str, label: &str) -> String {
    format!("-----{edge} {label}-----")
}

#[test]
fn every_format_is_found_whole_wherever_it_stands() {
    for format in FORMATS {
        for token in format.prefixes.iter().map(|prefix| token(format, prefix)) {
            for (before, after) in [("", ""), ("12 -", "\r\n"), ("a.py:3: é = \"", "\" # nosec"), ("\\n", "\\n")] {
                let text = format!("{before}{token}{after}");
                assert_eq!(found(&text), [(format.id, if format.checksum { Warning } else { format.severity })]);
                assert_eq!(redact(&text), format!("{before}{MARK}{after}"));
            }
        }
    }
}

#[test]
fn rules_have_distinct_ids_and_a_shape() {
    assert_eq!(rules().map(|rule| rule.id).collect::<HashSet<_>>().len(), rules().count());
    let npm = rules().find(|rule| rule.id == "secret/npm-token").map(|rule| rule.shape);
    assert_eq!(npm, Some("npm_ and 36 letters or digits, ending in a checksum"));
}

#[test]
fn only_a_right_checksum_makes_an_error() {
    // The checksum comes from zlib.
    let body = "x7Kq2Lm9Zt4Vb8Nc1Rw6Hy3Jd5Fs0G";
    assert_eq!(found(&format!("ghp_{body}23BFY2")), [("secret/github-token", Error)]);
    assert_eq!(found(&format!("npm_{body}23BFY2")), [("secret/npm-token", Error)]);
    assert_eq!(found(&format!("ghp_{body}aPe2Uo")), [("secret/github-token", Warning)]);
}

#[test]
fn a_key_loses_its_base64_and_nothing_else() {
    let body = [alnum(1, 64), alnum(2, 64), alnum(3, 6) + "=="];
    let marks = [MARK; 3].map(String::from);
    let layouts = [
        ("", "\n"),
        ("", "\r\n"),
        ("", "\\n"),
        ("", " "),
        ("  \"", "\\n\" +\n"),
        ("// ", "\n"),
        ("1200 +", "\n"),
        ("keys/deploy.txt:12: ", "\n"),
        ("text.append(\"", "\\n\");\n"),
    ];
    for label in ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"] {
        for headers in
            [&[][..], &["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,3F17F5316E2BAC893F17F5316E2BAC89", ""]]
        {
            for (before, after) in layouts {
                let begin = armour("BEGIN", label);
                let end = armour("END", label);
                let key = |body: &[String; 3]| {
                    let lines = [&[&*begin][..], headers, &body.each_ref().map(String::as_str), &[&*end]].concat();
                    before.to_owned() + &lines.join(&format!("{after}{before}")) + after
                };
                assert_eq!(found(&key(&body)), [("secret/private-key", Error)]);
                assert_eq!(redact(&key(&body)), key(&marks));
            }
        }
    }
    let putty = format!("Private-Lines: 1\n{}\nPrivate-MAC: 00", alnum(4, 48));
    assert_eq!(found(&putty), [("secret/private-key", Error)]);
}

#[test]
fn a_signed_url_loses_its_signature() {
    let signature = alnum(3, 43) + "%3D";
    let blob = "https://a.blob.core.windows.net/b?sv=2024-11-04";
    assert_caught(&format!("{blob}&sp=rw&sig=§"), &signature, ("secret/azure-sas", Error));
    assert_caught(&format!("{blob}&sp=r&sig=§"), &signature, ("secret/azure-sas", Warning));
    assert_caught(&format!("\"{blob}\\u0026sig=§\""), &signature, ("secret/azure-sas", Error));
    let flow = "https://a.logic.azure.com/workflows/1/triggers/manual/paths/invoke?sig=§";
    assert_caught(flow, &signature, ("secret/workflow-webhook", Error));
    assert_eq!(found(&format!("https://a.io/download?sig={signature}")), []);
}

#[test]
fn generic_values_are_warnings() {
    let value = alnum(7, 32);
    for form in [
        "api_key = \"§\"",
        "12 +DB_PASSWORD=§",
        "a.yml:3:   client-secret: § # live",
        "const TOKEN: &'static str = \"§\";",
        "{\\\"accessToken\\\": \\\"§\\\"}",
        "'password' => '§',",
        "config[\"SECRET_KEY\"] = b'§'",
        "curl -H 'Authorization: Bearer §'",
        "postgres://app:§@db.internal/shop",
    ] {
        let text = form.replace('§', &value);
        assert!(matches!(&detect(&text)[..], [one] if one.severity == Warning && one.is_generic()), "{form}");
        assert_eq!(redact(&text), form.replace('§', MARK));
    }
}

#[test]
fn digests_ids_and_cursors_are_not_reported() {
    let hex = |length| random_text(5, length, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    for text in [
        format!("token = \"{}\"", hex(40)),
        format!("secret = \"{}\"", [8, 4, 4, 4, 12].map(hex).join("-")),
        format!("\"js-token\": \"sha512-{}==\"", alnum(1, 86)),
        format!("nextPageToken: \"{}\"", alnum(1, 30)),
        "api_key = \"your_api_key_goes_here1\"".to_owned(),
    ] {
        assert_eq!(found(&text), [], "{text}");
    }
}

#[test]
fn ordinary_text_comes_through_whole() {
    let begin = armour("BEGIN", "RSA PRIVATE KEY");
    let end = armour("END", "RSA PRIVATE KEY");
    for text in [
        "token = read_token()",
        "RSAPrivateKey = rfc3447.RSAPrivateKey",
        "self.token = ctx.v2.tok_b64",
        "secret = base64UrlEncodedSecret2",
        "password: ${{ secrets.DB_PASSWORD_V2 }}",
        "api_key = \"your_api_key_goes_here\"",
        "token = 'X-Auth-Token'",
        "postgres://user:password@localhost:5432/db",
        "redis://app:${REDIS_PW}@cache.corp.io",
        "https://host.io:8443/@scope/name",
        "class=\"sk-proj-loading-spinner-with-rounded-corners-and-shadow\"",
        &format!("ghp_{}", "x".repeat(36)),
        &format!("AKIA{}EXAMPLE", "IOSFODNN7"),
        &format!("if pem.startswith(\"{begin}\"):\n    return parseTraditionalPrivateKey(pem)"),
        &format!("{begin}\n{}...\n{end}", alnum(1, 64)),
        &format!("{}\n{}\n", armour("BEGIN", "PUBLIC KEY"), alnum(1, 64)),
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn a_long_line_of_hits_and_near_misses_is_handled() {
    let hit = format!("hf_{} ", alnum(1, 34));
    assert_eq!(detect(&(hit.repeat(5_000) + &"eyJ-token=".repeat(20_000))).len(), 5_000);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn redaction_keeps_lines_and_leaves_nothing_to_find(picks in prop::collection::vec(0..24_usize, 0..40)) {
        let fixed = ["\n", "\r\n", " ", "é", "\"", "=", ":", "@", "://", "token", "a.io", "-", "\\", "\\n", MARK, "str"];
        let text: String = picks.iter().zip(0..).map(|(&pick, seed)| match pick {
            16 => armour("BEGIN", "PRIVATE KEY"),
            17 => armour("END", "PRIVATE KEY"),
            18..=20 => alnum(seed, 44),
            _ => fixed.get(pick).map_or_else(|| token(&FORMATS[pick], FORMATS[pick].prefixes[0]), |&piece| piece.into()),
        }).collect();
        let redacted = redact(&text);
        prop_assert_eq!(redacted.matches('\n').count(), text.matches('\n').count());
        prop_assert_eq!(found(&redacted), []);
    }
}

#[test]
fn fuzz_redaction_keeps_lines_and_is_idempotent() {
    let word = alnum(7, 64);
    let begin = armour("BEGIN", "RSA PRIVATE KEY");
    let end = armour("END", "RSA PRIVATE KEY");
    let mut seeds = vec![
        format!("{begin}\r\n{word}\r\n{word}==\r\n{end}\r\n"),
        format!("key = \"{begin}\\n{word}\\n{end}\" # é\n"),
        format!("url: postgres://app:{}@db.internal:5432/app\n", alnum(8, 20)),
        format!("password = \"{}\"\nAPI_TOKEN={}\n", alnum(9, 24), alnum(10, 32)),
        format!("- name: DB_PASSWORD\n  value: |\n    {word}\n<password>\n<![CDATA[{word}]]></password>"),
        format!("data:\n  a: {}\n", wrap(&encode(format!("{begin}\n{word}\n{end}")), 64, "\n    ")),
        format!("{{\\\"token\\\":\\\"\x1b[1m{}\\u002d\0\\/{word}\\\"}}", alnum(11, 8)),
    ];
    seeds.extend(
        hiding::HIDDEN.iter().filter(|(path, _)| path.ends_with(".py")).map(|(_, form)| form.replace('§', &word)),
    );
    seeds.push(hiding::HIDDEN.iter().map(|(_, form)| form.replace('§', "tiger7") + "\n").collect());
    let tokens: Vec<_> = FORMATS.iter().map(|format| token(format, format.prefixes[0])).collect();
    seeds.extend(tokens.chunks(6).map(|some| some.join("\nx = ")));
    assize_fuzz::run("redactor", &seeds, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        for syntax in [Syntax::Code, Syntax::Prose, Syntax::Shell, Syntax::Settings] {
            let hidden = hide(&text, syntax);
            assert_eq!(hidden.matches('\n').count(), text.matches('\n').count());
            assert_eq!(hide(&hidden, syntax), hidden);
            assert_eq!(crate::detect(&hidden, syntax), []);
        }
        redact(&text) != text
    });
}
