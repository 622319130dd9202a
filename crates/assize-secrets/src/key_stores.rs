//! Recognises private keys and key stores that have no PEM header.
//!
//! Certificates, public keys and stores of those alone are no secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem;

use crate::{SecretRule, Severity, looks};

/// The rule that reports a binary key.
pub const KEY_STORE: SecretRule = SecretRule {
    id: "secret/key-store",
    title: "Private key or key store",
    severity: Severity::Error,
    shape: "a DER or OpenPGP private key; a PKCS#12, Java or KeePass store; other binary content or one random value under a key's name",
};

/// A binary file with one of these extensions is taken for a key, unless its content shows that it is public.
const KEY_EXTENSIONS: [&str; 12] =
    ["bcfks", "bks", "jceks", "jks", "kdbx", "key", "keystore", "keytab", "p12", "p8", "pfx", "pk8"];
/// The starts of what else goes by such names: a Keynote presentation, a file that git-crypt encrypted, and UTF-16.
const OTHER_STARTS: [&[u8]; 4] = [b"PK\x03\x04", b"\0GITCRYPT\0", b"\xff\xfe", b"\xfe\xff"];

// The tags of ASN.1.
const INTEGER: u8 = 0x02;
const OCTET_STRING: u8 = 0x04;
const OBJECT_ID: u8 = 0x06;
const SEQUENCE: u8 = 0x30;
/// The start of the ids of PKCS#12's bags, 1.2.840.113549.1.12.10.1. One more byte says what a bag holds.
const BAG_ID: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01";
const CERTIFICATE_AND_REVOCATION_BAGS: [u8; 2] = [3, 4];
/// The id of PKCS#7's encrypted data, in which tools put a store's certificates. Keys go in bags of their own.
const ENCRYPTED_DATA_ID: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x06";
/// The smallest elliptic curve in use has keys of this size.
const MIN_KEY_BYTES: usize = 24;

#[derive(PartialEq)]
enum Content {
    Private,
    Public,
}

/// Whether the file at `path` is a private key or holds one, in a binary form or as nothing but base64 or hex.
pub fn is_key_store(path: &str, bytes: &[u8]) -> bool {
    let decoded = decode_whole(bytes);
    if let Some(content) = content_of(decoded.as_deref().unwrap_or(bytes)) {
        return content == Content::Private;
    }
    if !has_key_extension(path) {
        return false;
    }
    if decoded.is_some() { is_bare_key(path, &String::from_utf8_lossy(bytes)) } else { is_opaque(bytes) }
}

/// Decodes a file that is all base64, on one line or wrapped. Hex has no other letters, so it passes too.
fn decode_whole(bytes: &[u8]) -> Option<Vec<u8>> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    if !bytes.iter().all(|byte| is_letter(byte) || b"=\r\n".contains(byte)) {
        return None;
    }
    let letters: Vec<u8> = bytes.iter().copied().filter(is_letter).collect();
    STANDARD_NO_PAD.decode(letters).ok().filter(|decoded| decoded.len() >= MIN_KEY_BYTES)
}

/// Whether `text` is one random value, as in Rails's `master.key`. Only its name tells a public key of this form.
fn is_bare_key(path: &str, text: &str) -> bool {
    let text = text.trim().trim_end_matches('=');
    let is_public = path.rsplit('/').next().is_some_and(|name| name.to_ascii_lowercase().contains("pub"));
    let is_random = looks::is_hex_key(text) || !looks::is_made_of_words(text);
    // `NAME=VALUE` is a setting, which is judged by its name.
    is_random && !is_public && !text.contains('=') && !looks::is_patterned(text.as_bytes())
}

fn has_key_extension(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    KEY_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether the bytes are neither text nor a known format that holds no key.
fn is_opaque(bytes: &[u8]) -> bool {
    let is_unprintable = |byte: &&u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    let is_text = str::from_utf8(bytes).is_ok() || bytes.iter().filter(is_unprintable).count() * 4 < bytes.len();
    !is_text && !OTHER_STARTS.iter().any(|start| bytes.starts_with(start))
}

/// Returns `None` if the format is not one that is known here.
fn content_of(bytes: &[u8]) -> Option<Content> {
    match bytes {
        // JKS and JCEKS.
        [0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, _, entries @ ..] | [0xce, 0xce, 0xce, 0xce, 0, 0, 0, _, entries @ ..] => {
            Some(if skip_java_certificates(entries).is_some() { Content::Public } else { Content::Private })
        }
        // KeePass.
        [0x03, 0xd9, 0xa2, 0x9a, ..] => Some(Content::Private),
        // OpenPGP: a packet's type, its length in one or two bytes, the version, the time and the algorithm.
        [packet @ (0x94 | 0x98 | 0xc5 | 0xc6), _, 4 | 6, _, _, _, _, 1 | 17 | 19 | 22 | 27, ..]
        | [packet @ (0x95 | 0x99 | 0xc5 | 0xc6), _, _, 4 | 6, _, _, _, _, 1 | 17 | 19 | 22 | 27, ..] => {
            Some(if matches!(packet, 0x94 | 0x95 | 0xc5) { Content::Private } else { Content::Public })
        }
        [SEQUENCE, ..] => content_of_der(bytes),
        _ => None,
    }
}

/// Reads past all entries of a Java key store. Returns `None` if one of them is not a certificate.
fn skip_java_certificates(mut bytes: &[u8]) -> Option<()> {
    const CERTIFICATE: usize = 2;
    const TIME_BYTES: usize = 8;
    for _ in 0..take_number(&mut bytes, 4)? {
        if take_number(&mut bytes, 4)? != CERTIFICATE {
            return None;
        }
        // The alias, the time, the certificate's type and the certificate.
        take_field(&mut bytes, 2)?;
        bytes.split_off(..TIME_BYTES)?;
        take_field(&mut bytes, 2)?;
        take_field(&mut bytes, 4)?;
    }
    Some(())
}

/// Tells the formats apart by the types of their first three elements.
fn content_of_der(mut bytes: &[u8]) -> Option<Content> {
    let (_, mut body) = take_element(&mut bytes)?;
    if !bytes.trim_ascii().is_empty() {
        return None;
    }
    let elements: Vec<(u8, &[u8])> = std::iter::from_fn(|| take_element(&mut body)).take(3).collect();
    match elements[..] {
        // PKCS#12.
        [(INTEGER, [3]), (SEQUENCE, store @ [OBJECT_ID, ..]), ..] => Some(content_of_pkcs12(store)),
        // PKCS#8, plain and encrypted; SEC 1; PKCS#1 and DSA.
        [(INTEGER, [0 | 1]), (SEQUENCE, [OBJECT_ID, ..]), (OCTET_STRING, key)]
        | [(SEQUENCE, [OBJECT_ID, ..]), (OCTET_STRING, key)]
        | [(INTEGER, [1]), (OCTET_STRING, key), ..]
        | [(INTEGER, [0 | 1]), (INTEGER, key), (INTEGER, _)]
            if key.len() >= MIN_KEY_BYTES =>
        {
            Some(Content::Private)
        }
        // A certificate, a request, a public key, a chain, or the parameters of a key exchange.
        [(SEQUENCE | OBJECT_ID | INTEGER, _), _, ..] => Some(Content::Public),
        _ => None,
    }
}

fn content_of_pkcs12(store: &[u8]) -> Content {
    let bags: Vec<&u8> = memmem::find_iter(store, BAG_ID).filter_map(|at| store.get(at + BAG_ID.len())).collect();
    let has_certificates = !bags.is_empty() || memmem::find(store, ENCRYPTED_DATA_ID).is_some();
    if has_certificates && bags.iter().all(|bag| CERTIFICATE_AND_REVOCATION_BAGS.contains(bag)) {
        Content::Public
    } else {
        Content::Private
    }
}

/// Takes the tag and the content of one ASN.1 element. An element of indefinite length gets all that is left.
fn take_element<'b>(bytes: &mut &'b [u8]) -> Option<(u8, &'b [u8])> {
    let tag = *bytes.split_off_first()?;
    let length = match *bytes.split_off_first()? {
        short @ ..0x80 => usize::from(short),
        0x80 => bytes.len(),
        long @ 0x81..=0x84 => take_number(bytes, usize::from(long - 0x80))?,
        _ => return None,
    };
    Some((tag, bytes.split_off(..length)?))
}

/// Takes a field that starts with its length, which is `width` bytes long.
fn take_field<'b>(bytes: &mut &'b [u8], width: usize) -> Option<&'b [u8]> {
    let length = take_number(bytes, width)?;
    bytes.split_off(..length)
}

/// Takes a big-endian number of at most four bytes.
fn take_number(bytes: &mut &[u8], width: usize) -> Option<usize> {
    Some(bytes.split_off(..width)?.iter().fold(0, |number, byte| (number << 8) | usize::from(*byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
        let content = parts.concat();
        [&[tag, 0x82][..], &(content.len() as u16).to_be_bytes(), &content].concat()
    }

    #[test]
    fn a_private_key_is_known_under_any_name_and_a_public_one_under_none() {
        let algorithm = element(SEQUENCE, &[&[OBJECT_ID, 3, 0x2b, 0x65, 0x70]]);
        let noise: Vec<u8> = (128..192).collect();
        let key = element(OCTET_STRING, &[&noise]);
        let pkcs12 = |bag: u8| {
            element(SEQUENCE, &[&[INTEGER, 1, 3], &element(SEQUENCE, &[&[OBJECT_ID, 11], BAG_ID, &[bag], &noise])])
        };
        let java = |entry: u8| {
            [b"\xfe\xed\xfe\xed\0\0\0\x02\0\0\0\x01\0\0\0", &[entry][..], b"\0\x01a12345678\0\x05X.509\0\0\0\x01c"]
                .concat()
        };
        let private = [
            element(SEQUENCE, &[&[INTEGER, 1, 0], &algorithm, &key]),
            element(SEQUENCE, &[&algorithm, &key]),
            element(SEQUENCE, &[&[INTEGER, 1, 1], &key]),
            pkcs12(2),
            java(1),
        ];
        for bytes in private {
            assert!(is_key_store("data.bin", &bytes), "{bytes:x?}");
            assert!(is_key_store("data.b64", STANDARD_NO_PAD.encode(&bytes).as_bytes()), "{bytes:x?}");
        }
        for bytes in [element(SEQUENCE, &[&algorithm, &element(0x03, &[&noise])]), pkcs12(3), java(2)] {
            assert!(!is_key_store("server.key", &bytes), "{bytes:x?}");
        }
        assert!(is_key_store("a.KEY", &noise) && !is_key_store("a.bin", &noise));
        assert!(!is_key_store("a.key", b"0 is where this text starts\n"));

        for bare in [hex::encode(&noise[..16]), STANDARD_NO_PAD.encode(&noise)] {
            let text = format!("{bare}\r\n");
            assert!(is_key_store("config/master.key", text.as_bytes()), "{text}");
            assert!(!is_key_store("public.key", text.as_bytes()) && !is_key_store("a.sha", text.as_bytes()));
        }
        assert!(!is_key_store("a.key", &[b'0'; 32]) && !is_key_store("a.key", b"replacethiswithyourownsecretkey0"));
    }
}
