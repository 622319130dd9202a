//! Tests of secrets that are recognised only by their name.

use super::*;

const GENERIC: (&str, Severity) = ("secret/generic", Warning);

#[test]
fn a_value_is_found_apart_from_its_name() {
    for form in [
        "<server>\n  <password>§</password>\n</server>",
        "<wsse:Password Type=\"text\">\n  §\n</wsse:Password>",
        "<ApiKey><![CDATA[§]]></ApiKey>",
        "<string name=\"maps_api_key\" translatable=\"false\">§</string>",
        "<key>API_KEY</key>\n<string>§</string>",
        "<name>fs.s3a.secret.key</name>\n<value>§</value>",
        "<setting name=\"Token\" serializeAs=\"String\">\n<value>§</value>",
        "<add key=\"Mode\" value=\"a\"/>\n<add key=\"ApiKey\" value=\"§\"/>",
        "<add key=\"Mode\"/><add value=\"§\" key=\"Stripe:Key\" />",
        "<meta-data android:name=\"com.a.API_KEY\"\n  android:value=\"§\"/>",
        "- name: DB_PASSWORD\n  value: §\n- name: PORT",
        "- name: PORT\n  value: 80\n- value: \"§\"\n  name: DB_PASSWORD",
        "[{\"name\": \"API_TOKEN\", \"value\": \"§\"}]",
        "password:\n  §\nuser: a",
        "password: >-\r\n  §\r\n",
        "const API_KEY =\n  '§';",
        "KEY = (\n    \"§\"\n)",
        "SECRET = \\\n    \"§\"",
        "\"db:\\n  password:\\n    §\\n\"",
    ] {
        assert_caught(form, &alnum(7, 24), GENERIC);
    }
    let block = format!("secret: |\n  {}\nuser: a\n", wrap(&alnum(7, 100), 64, "\n  "));
    assert_eq!(redact(&block), format!("secret: |\n  {MARK}\n  {MARK}\nuser: a\n"));
}

#[test]
fn registry_and_basic_logins_are_found() {
    let hex = |length| random_text(length as u64, length, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    assert_caught("//npm.corp.io/:_authToken=§\n", &[8, 4, 4, 4, 12].map(hex).join("-"), GENERIC);
    assert_caught("//npm.corp.io/:_password=§\n", &encode(alnum(7, 14)), GENERIC);
    for form in ["_auth=§\n", "{\"auth\": \"§\"}", "request.header(AUTHORIZATION, \"Basic §\")"] {
        assert_caught(form, &encode("deploy:winter-harbour"), GENERIC);
    }
}

#[test]
fn names_are_read_as_whole_words() {
    let value = alnum(7, 32);
    #[rustfmt::skip]
    let secret = [
        "PAGERDUTY_API_KEY", "PAGERDUTY_TOKEN", "HASHICORP_TOKEN", "GEMINI_KEY", "stripeKey", "stripe.key", "AZURE_PAT",
        "NEXTAUTH_SECRET", "NEXT_AUTH_TOKEN", "PAGE_ACCESS_TOKEN", "unencrypted_password",
    ];
    for name in secret {
        assert_caught(&format!("{name} = \"§\""), &value, GENERIC);
    }
    #[rustfmt::skip]
    let harmless = [
        "CACHE_KEY", "PRIMARY_KEY", "PUBLIC_KEY", "sshPubKey", "RECAPTCHA_SITE_KEY", "i18nKey", "key", "MONKEY", "compat",
        "csrftoken", "nextpagetoken", "hashed_password", "publicapikey",
    ];
    for name in harmless {
        assert_eq!(found(&format!("{name} = \"{value}\"")), [], "{name}");
    }
}

#[test]
fn what_is_not_a_secrets_value_is_not_reported() {
    let value = alnum(7, 24);
    for form in [
        "SESSION_KEY = \"user:§\"",
        "AVATAR_KEY = \"uploads/§.png\"",
        "TITLE_KEY = \"checkout.step2.h1.v3Title\"",
        "DEPLOY_KEY = \"AAAAC3Nza§\"",
        "password:\n  §: true",
        "PASSWORD=\nBUILD=§",
        "- name: DB_PASSWORD\n  valueFrom: a\n- value: §\n  name: BUILD",
        "- name: BUILD\n  value: §\n- name: DB_PASSWORD",
        "<add key=\"ApiKey\"/><add key=\"Build\" value=\"§\"/>",
        "<password>${env.PASSWORD_V2}</password><id>§</id>",
    ] {
        assert_eq!(found(&form.replace('§', &value)), [], "{form}");
    }
}

#[test]
fn sealed_values_come_through_whole() {
    let cipher = |length| encode(random_text(3, length, |_| true));
    let hex = wrap(&random_text(5, 320, |byte| byte.is_ascii_digit()), 80, "\n  ");
    let sops = format!("ENC[AES256_GCM,data:{},iv:{},tag:{},type:str]", cipher(20), cipher(32), cipher(16));
    for text in [
        format!("encryptedData:\n  password: AgB{}", cipher(540)),
        format!("encryptedData:\n  api_key: >-\n    AgB{}", wrap(&cipher(540), 76, "\n    ")),
        format!("password: {sops}\nAPI_KEY={sops}\n\"token\": \"{sops}\""),
        format!("password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  {hex}\n"),
        format!("api_key:\n  secure: {0}\ntoken:\n  secure: \"{0}\"\nenv:\n- secure: {0}", cipher(128)),
    ] {
        assert_eq!(redact(&text), text);
    }
}
