//! The folders in an ELF file's RPATH or RUNPATH.

use std::path::{Path, PathBuf};

use crate::os;

/// `origin` is the folder of the file that holds `list`.
pub fn search_path(list: &[u8], origin: &Path) -> Vec<PathBuf> {
    let folders = list.split(|&byte| byte == b':');
    folders.map(|folder| expand(folder, origin)).collect()
}

fn expand(folder: &[u8], origin: &Path) -> PathBuf {
    let mut pieces = folder.split(|&byte| byte == b'$');
    let mut expanded = os::from_bytes(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (start, rest) = after_origin(piece).map_or((Path::new("$"), piece), |it| (origin, it));
        expanded.push(start);
        expanded.push(os::from_bytes(rest));
    }
    expanded.into()
}

/// Without braces, the variable's name runs on as an identifier does.
fn after_origin(text: &[u8]) -> Option<&[u8]> {
    let runs_on =
        |rest: &[u8]| (rest.first()).is_some_and(|&it| it.is_ascii_alphanumeric() || it == b'_');
    let bare = text.strip_prefix(b"ORIGIN").filter(|rest| !runs_on(rest));
    bare.or(text.strip_prefix(b"{ORIGIN}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_origin_is_replaced_wherever_it_stands() {
        let list = b"/lib:$ORIGIN/../lib:${ORIGIN}_libs:$ORIGIN-2:/x$ORIGIN:$ORIGINAL:$";
        let expected = [
            "/lib",
            "/app/../lib",
            "/app_libs",
            "/app-2",
            "/x/app",
            "$ORIGINAL",
            "$",
        ];
        assert_eq!(
            search_path(list, Path::new("/app")),
            expected.map(Path::new)
        );
    }
}
