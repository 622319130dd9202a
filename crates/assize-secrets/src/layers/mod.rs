//! Looking through the encodings that a secret may be written in.

pub(crate) mod encoded;
pub(crate) mod escapes;
