//! Lists a folder, and writes a file so that no reader sees a part of it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::sort::sort;

/// What a folder holds, by name, without what is hidden.
pub(crate) fn visible_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    sort(&mut paths);
    Ok(paths)
}

/// A hidden file in `folder` that holds `text`, and is deleted unless it is given its name.
pub(crate) fn staged(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

/// Writes the file whole or not at all, in the place of any that is there.
pub(crate) fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    staged(path.parent().unwrap_or(path), text)?.persist(path)?;
    Ok(())
}
