//! Decodes the encodings that a secret may be written in, so that the matchers can search the decoded text.

pub(crate) mod encoded;
pub(crate) mod escapes;
