//! Finds the calls that sanitise a value or verify a signature. They are known by their names.

use std::sync::LazyLock;

use super::guards::is_guard;
use super::protections::{Found, Kind, Subject, Tokens};
use super::units::plain_name;
use crate::code::words;
use crate::names::Names;

// The patterns are for `RECEIVER.NAME` in the form that `plain_name` returns. A call without a receiver is `.NAME`.
static SANITISERS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*.{,mongo,html,dom}saniti{z,s}e* *.escape* *.{html,xml,shell,sql,js,path,query,conditional}escape{,string} \
        *.*realescapestring *.pgescape* *.esc{html,attr,url,js,sql} *.{htmlspecialchars,htmlentities,striptags} \
        *.{html,javascript}encode *.encodefor* encode.for* he.encode *.encodeuricomponent *.{xss,filterxss,purify} \
        {bleach,nh3,jsoup}.clean {shlex,pipes,pattern,connection,conn,pdo}.quote *.shellquote \
        *.quote{ident,identifier,literal,meta,columnname,tablename} *.{securefilename,safejoin,securejoin}",
    )
});
static VERIFICATIONS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*.{verify,check,validate,isvalid,valid}*{signature,hmac,csrf,csrftoken,checksum} \
        *.verify{sig,webhook*,password,hash,digest,header,mac,pkcs1v15,pss,asn1,slice,idtoken,nonce,captcha,recaptcha} \
        *{jwt,jws,jsonwebtoken,crypto,signature,sig,signer,verifier,key,webhook,webhooks,wh,ed25519,ecdsa,argon2}.verify \
        *.{jwtverify,parseclaimsjws,parsesignedclaims,constructevent,validatepayload} webhook.constructevent* \
        *.{comparedigest,timingsafeequal,securecompare,constanttimecompare,hashequals,fixedtimeequals} \
        hmac.equal messagedigest.isequal bcrypt.{compare*,checkpw} *.{checkpassword,checkpasswordhash,passwordverify} \
        *.{protectfromforgery,csrfprotect,csrfprotection,csurf,validateantiforgerytoken}",
    )
});
/// Every name above, or its receiver, contains one of these.
const STEMS: [&str; 24] = [
    "saniti",
    "esc",
    "html",
    "strip",
    "encode",
    "xss",
    "purify",
    "clean",
    "quote",
    "secure",
    "safe",
    "verif",
    "sign",
    "hmac",
    "csrf",
    "csurf",
    "checksum",
    "parseclaims",
    "construct",
    "payload",
    "compare",
    "equal",
    "checkp",
    "forgery",
];
/// How far into a call's arguments the search for its subject goes.
const MAX_ARGUMENT_TOKENS: usize = 40;

/// Whether a word may be the name of a protective call.
pub(super) fn is_hint(word: &str) -> bool {
    let word = plain_name(word);
    STEMS.iter().any(|stem| word.contains(stem)) && (SANITISERS.ends_with(&word) || VERIFICATIONS.ends_with(&word))
}

pub(super) fn find(tokens: Tokens<'_>) -> Vec<Found> {
    let mut found = Vec::new();
    for (index, token) in tokens.all.iter().enumerate() {
        // Guards have a rule of their own.
        if !token.is_name() || !is_hint(token.text) || !is_applied(tokens, index) || is_guard(token.text) {
            continue;
        }
        let receiver = if tokens.is_member(index) { tokens.text(index, -2) } else { "" };
        let name = plain_name(&format!("{receiver}.{}", token.text));
        let (kind, subject) = if SANITISERS.has(&name) {
            (Kind::Sanitiser, sanitised_value(tokens, index))
        } else if VERIFICATIONS.has(&name) {
            (Kind::Verification, None)
        } else {
            continue;
        };
        found.push(Found { kind, name: token.text.to_owned(), index, offset: token.offset, subject });
    }
    found
}

/// Whether the name is called or passed as a function, as opposed to being a variable, a key or an import.
fn is_applied(tokens: Tokens<'_>, index: usize) -> bool {
    let name = plain_name(tokens.text(index, 0));
    // `escaped` and `sanitizedName` are results, and `sanitizer` is an object.
    if ["escaped", "sanitized", "sanitised", "sanitizer", "sanitiser"].iter().any(|form| name.contains(form)) {
        return false;
    }
    let (previous, next) = (tokens.text(index, -1), tokens.text(index, 1));
    if next == "(" || ["@", "["].contains(&previous) {
        return true;
    }
    let is_passed = ["(", ","].contains(&previous) && [",", ")"].contains(&next);
    if is_passed {
        let follows_path = tokens.all.iter().take(8).any(|token| token.is_in_string && token.text.starts_with('/'));
        return follows_path || ["map", "use"].contains(&tokens.text(index, -2));
    }
    // Ruby calls without parentheses.
    let has_bare_argument =
        tokens.all.get(index + 1).is_some_and(|next| next.is_name() && !tokens.starts_line(index + 1));
    let starts_expression = tokens.starts_line(index) || previous == "=";
    name == "shellescape" || name == "protectfromforgery" || (starts_expression && has_bare_argument)
}

/// Returns the last word of the call's first argument.
fn sanitised_value(tokens: Tokens<'_>, index: usize) -> Option<Subject> {
    if tokens.text(index, 1) != "(" {
        return None;
    }
    let mut depth = 0;
    let mut last_word = None;
    for at in (index + 1..tokens.all.len()).take(MAX_ARGUMENT_TOKENS) {
        match tokens.text(at, 0) {
            "(" | "[" | "{" => depth += 1,
            ")" | "," if depth == 1 => break,
            ")" | "]" | "}" => depth -= 1,
            _ => last_word = words(tokens.all[at].text).last().or(last_word),
        }
    }
    let word = last_word?;
    let start = tokens.chain_start(index);
    let own_uses =
        if tokens.assigned_variable(start) == Some(word) && is_reassigned_alone(tokens, index) { 2 } else { 0 };
    Some(Subject { word: word.to_owned(), own_uses })
}

/// Whether the argument is a plain variable, as in `name = escape(name)` and unlike in `name = escape(form.name)`.
fn is_reassigned_alone(tokens: Tokens<'_>, index: usize) -> bool {
    let after_variable = if tokens.text(index, 2) == "$" { 4 } else { 3 };
    [")", ","].contains(&tokens.text(index, after_variable))
}
