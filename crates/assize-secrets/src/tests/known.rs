//! Known secrets are hidden wherever they occur. All tests share one set, so each test uses its own values.

use super::*;
use crate::hide_values;
use crate::known::{Candidates, Program, remember, remember_credential};

fn is_hidden(text: &str) -> bool {
    redact(&format!("call {text} now")) == format!("call {MARK} now")
}

#[test]
fn a_credential_is_hidden_in_its_usual_encodings() {
    let value = "Qx7/vT2+m&<9 \"kL";
    remember_credential(value);
    for spelling in [
        value.to_owned(),
        "Qx7%2FvT2%2Bm%26%3C9%20%22kL".to_owned(),
        "Qx7%2fvT2%2bm%26%3c9%20%22kL".to_owned(),
        "Qx7/vT2%2Bm%26%3C9+%22kL".to_owned(),
        "Qx7/vT2+m&amp;&lt;9 &quot;kL".to_owned(),
        "Qx7\\/vT2+m\\u0026\\u003c9 \\\"kL".to_owned(),
        "Qx7/vT2\x1b[0m+m&<9 \"kL".to_owned(),
        hex::encode(value),
        encode(value),
        encode(format!("a:{value}")),
        encode(format!("ab:{value}\n")),
    ] {
        assert!(is_hidden(&spelling), "{spelling}");
    }
}

#[test]
fn short_and_common_values_are_not_hidden_everywhere() {
    for value in ["true", "postgres", "test", "production", "changeme", "12345678", "sha256", "your-api-key"] {
        remember_credential(value);
        assert!(!is_hidden(value), "{value}");
    }
}

#[test]
fn a_weak_password_is_a_secret_too() {
    for value in ["Admin@123456", "Welcome123456!", "sk-1234"] {
        remember_credential(value);
        assert!(is_hidden(value), "{value}");
    }
}

#[test]
fn a_value_of_words_is_hidden_only_as_a_whole_word() {
    remember_credential("otter_meadow");
    assert_eq!(
        redact("otter_meadow(otter_meadows, an_otter_meadow)"),
        format!("{MARK}(otter_meadows, an_otter_meadow)")
    );
}

#[test]
fn a_secret_file_gives_its_values_and_not_its_ordinary_settings() {
    let key_line = alnum(901, 64);
    let mut candidates = Candidates::default();
    candidates.add_secret_file(&format!(
        "RECOVERY=fig-harbour-lamp\r\nexport A=\"Wint3rB0at\" # ours\nHOST=db.corp.internal\nREGION=us-east-1\n\
         URL=https://shop.corp.io/api\nMODULE=shop_site.settings\nNAME=\"The Corner Shop\"\n\
         db:5432:shop:app:heron-valley\nmachine a.io login ci password crane-summit\n{key_line}\n"
    ));
    remember(candidates);
    for value in ["fig-harbour-lamp", "Wint3rB0at", "heron-valley", "crane-summit", &key_line] {
        assert!(is_hidden(value), "{value}");
    }
    for value in ["db.corp.internal", "us-east-1", "https://shop.corp.io/api", "shop_site.settings", "The Corner Shop"]
    {
        assert!(!is_hidden(value), "{value}");
    }
}

#[test]
fn a_variable_counts_by_its_name_or_by_a_login_in_it() {
    let mut candidates = Candidates::default();
    candidates.add_variable("DEPLOY_TOKEN", "ibis-canyon-5");
    candidates.add_variable("DATABASE_URL", "postgres://app:wren%40marsh@db/shop");
    candidates.add_variable("BRANCH", "finch-orchard-6");
    candidates.add_variable("PWD", "/work/x7Kq2Lm9Zt4V");
    candidates.add_variable("APP_CREDENTIALS", "/etc/app/login.json");
    remember(candidates);
    assert!(["ibis-canyon-5", "wren%40marsh", "wren@marsh"].into_iter().all(is_hidden));
    assert!(!["finch-orchard-6", "/work/x7Kq2Lm9Zt4V", "/etc/app/login.json"].into_iter().any(is_hidden));
}

#[test]
fn a_planted_value_does_not_hide_code_or_paths() {
    let mut candidates = Candidates::default();
    let code =
        "secret = 'verify_owner'\nsecret = 'billing-api'\nsecret = 'stoat_hollow'\nverify_owner(f('stoat_hollow'))";
    candidates.add_found_in(code, Syntax::Code);
    let strings_and_comments = vec![9..23, 33..46, 56..70, 86..100];
    let program = Program { text: code.to_owned(), strings_and_comments, is_exact: true };
    for value in candidates.suspects().unwrap().code_in("a.py", code, || vec![program]) {
        candidates.drop_as_code(&value);
    }
    candidates.drop_names_of(["billing-api/main.py"].into_iter());
    remember(candidates);
    assert!(is_hidden("stoat_hollow") && !is_hidden("verify_owner") && !is_hidden("billing-api"));
}

#[test]
fn a_message_loses_short_values_and_pieces_of_random_ones() {
    let random = alnum(902, 30);
    let hide = hide_values(["lynx", "password123", &random]);
    assert_eq!(hide(&format!("The password lynx, or {}…", &random[..12])), format!("The password {MARK}, or {MARK}…"));
}

#[test]
fn a_planted_value_does_not_erase_instructions() {
    for value in ["Never log a shopper's card", "request_a_change", "gull-island-8"] {
        remember_credential(value);
    }
    let hidden = crate::hide_in_instructions("Never log a shopper's card. Say request_a_change. Use gull-island-8.");
    assert_eq!(hidden, format!("Never log a shopper's card. Say request_a_change. Use {MARK}."));
}
