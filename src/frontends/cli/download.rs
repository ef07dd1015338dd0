//! Reads a class's hand-ins for `mark` and `arena`.

use std::path::{Path, PathBuf};

use super::messages::{at_path, warn};
use crate::teaching::class::handins::{self, HandIn};
use crate::teaching::class::tree;

/// The hand-ins in a download, with a warning for each file that is nobody's.
pub fn read_class(
    path: &Path,
    ignored: &[PathBuf],
    submitted: &[String],
) -> Result<Vec<HandIn>, String> {
    let entries = tree::read(path, ignored).map_err(at_path(path))?;
    let class = handins::divide(entries, &tree::name(path), submitted).map_err(at_path(path))?;
    for name in &class.strays {
        warn(format!("{name} belongs to no student, and is not marked"));
    }
    Ok(class.hand_ins)
}
