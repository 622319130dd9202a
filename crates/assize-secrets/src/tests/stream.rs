//! Live output is hidden however it is cut into pieces.

use std::io::Write;

use super::*;
use crate::HidingWriter;

fn written(bytes: &[u8], piece: usize) -> Vec<u8> {
    let mut sink = Vec::new();
    let mut writer = HidingWriter::new(&mut sink);
    for piece in bytes.chunks(piece) {
        writer.write_all(piece).and_then(|()| writer.flush()).unwrap();
    }
    drop(writer);
    sink
}

#[test]
fn pieces_of_any_size_give_the_same_output() {
    let key = [armour("BEGIN", "PRIVATE KEY"), alnum(1, 64), alnum(2, 8), armour("END", "PRIVATE KEY")].join("\n");
    let text = format!("é start\r50%\rpassword:\n  {}\n{key}\nhf_{}", alnum(3, 20), alnum(4, 34));
    let expected = hide(&text, Syntax::Prose);
    assert_eq!(expected.matches(MARK).count(), 4);
    for piece in [1, 2, 7, 50, 1000] {
        assert_eq!(String::from_utf8(written(text.as_bytes(), piece)).unwrap(), expected, "{piece}");
    }
}

#[test]
fn bytes_that_are_no_text_pass_unchanged() {
    let bytes: Vec<u8> = (0..=255).cycle().take(2000).collect();
    assert_eq!(written(&bytes, 300), bytes);
}
