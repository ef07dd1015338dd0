//! `file:` URIs, as RFC 8089 has them.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    path_text(uri.as_str(), cfg!(windows)).map(PathBuf::from)
}

pub fn of_path(path: &Path) -> Uri {
    let text = uri_text(&path.to_string_lossy(), cfg!(windows));
    text.parse().expect("all that a URI cannot hold is escaped")
}

fn path_text(uri: &str, is_windows: bool) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//"));
    let path = local.filter(|path| path.starts_with('/')).unwrap_or(&rest);
    let has_drive = path.starts_with('/') && path.get(2..3) == Some(":");
    Some(if is_windows { path[has_drive.into()..].replace('/', "\\") } else { path.into() })
}

fn uri_text(path: &str, is_windows: bool) -> String {
    let path = if is_windows { path.replace('\\', "/") } else { path.into() };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_shares_and_odd_characters_go_both_ways() {
        for (uri, path, is_windows) in [
            ("file:///home/a%20b/%C3%A9%23.lisp", "/home/a b/é#.lisp", false),
            ("file:///c:/AI/q1.lisp", r"c:\AI\q1.lisp", true),
            ("file://server/share/q1.lisp", r"\\server\share\q1.lisp", true),
        ] {
            assert_eq!(path_text(uri, is_windows).unwrap(), path);
            assert_eq!(uri_text(path, is_windows), uri);
        }
        // As VS Code writes it.
        assert_eq!(path_text("file:///c%3A/q1.lisp", true).unwrap(), r"c:\q1.lisp");
        assert_eq!(path_text("untitled:Untitled-1", false), None);
    }
}
