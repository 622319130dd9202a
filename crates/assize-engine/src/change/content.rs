//! Telling source code from pictures and other binary files, without ever taking code for one of them.

use assize_syntax::Language;

use super::paths::{extension, lists};

/// Extensions by family. A JPEG saved as `.png` is still a picture, so agreement is by family.
const MEDIA: [&str; 4] = [
    "apng avif bmp cr2 cur gif heic heif ico jp2 jpeg jpg jxl png psd tif tiff webp",
    "aac aiff avi flac flv m4a m4v mid midi mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus wav webm wmv",
    "eot otf ttc ttf woff woff2",
    "doc docx epub odp ods odt pdf ppt pptx xls xlsx",
];

fn is_control(byte: u8) -> bool {
    byte < 0x20 && !matches!(byte, b'\t'..=b'\r' | 0x1b)
}

/// Whether the extension, the signature and the content all say that this is a picture, sound, font or document.
pub(super) fn is_media(path: &str, bytes: &[u8]) -> bool {
    let family = |extension: &str| MEDIA.iter().position(|family| lists(family, extension));
    let Some(named) = extension(path).and_then(|extension| family(&extension)) else { return false };
    let not_text = || {
        let chunks = bytes.utf8_chunks();
        chunks
            .map(|chunk| chunk.invalid().len() + chunk.valid().bytes().filter(|b| is_control(*b)).count())
            .sum::<usize>()
    };
    // Eight is more than any signature brings, so a signature in front of a script is not enough.
    infer::get(bytes).and_then(|kind| family(kind.extension())) == Some(named) && not_text() > (bytes.len() / 20).max(8)
}

/// Whether a model could not read this. Compressed data is a tenth control bytes; text in any encoding has next to none.
pub(crate) fn is_binary(path: &str, bytes: &[u8]) -> bool {
    let zeros = memchr::memchr_iter(0, bytes).count();
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        // Real UTF-16 is full of zeros. Without them the mark would turn 8-bit code into unreadable glyphs.
        return bytes.len() > 2 && zeros * 20 < bytes.len();
    }
    let controls = bytes.iter().filter(|byte| is_control(**byte)).count() - zeros;
    let is_code = bytes.starts_with(b"#!") || Language::of_path(path).is_some();
    !is_code && controls > 2 && controls * 50 > bytes.len() - zeros && (zeros > 0 || str::from_utf8(bytes).is_err())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

    #[test]
    fn a_picture_needs_name_signature_and_content() {
        let noise: Vec<u8> = (0..=255).collect();
        let picture = [SIGNATURE, &noise].concat();
        assert!(is_media("a.PNG", &picture));
        assert!(!is_media("a.sh", &picture) && !is_media("a.png", &noise) && !is_media("a.ttf", &picture));
        assert!(!is_media("a.png", &[SIGNATURE, b"rm -rf /\n"].concat()));
    }

    #[test]
    fn odd_bytes_leave_text_as_text() {
        assert!(!is_binary("deploy", b"run\0\0\0\0\0\0\0\0 this\n"));
        assert!(!is_binary("notes.txt", b"a\xe7\xe3o"));
        assert!(!is_binary("run.ps1", b"\xff\xfel\0s\0\n\0"));
        assert!(is_binary("run.sh", b"\xff\xfe\nrm -rf /\n"));
        assert!(is_binary("tool.wasm", &(0..=255).collect::<Vec<u8>>()));
    }
}
