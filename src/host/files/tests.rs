use std::io::ErrorKind;

use super::*;

struct KeepsSupplied;

impl Policy for KeepsSupplied {
    fn refuse_outside(&self) -> io::Error {
        ErrorKind::PermissionDenied.into()
    }

    fn allow_change(&self, name: &str) -> io::Result<()> {
        if name == "supplied" { Err(ErrorKind::ReadOnlyFilesystem.into()) } else { Ok(()) }
    }
}

fn text(files: &dyn Files, path: &Path) -> io::Result<String> {
    io::read_to_string(files.open(path)?)
}

fn names(files: &dyn Files, folder: &Path) -> Vec<(String, bool)> {
    let entries = files.list(folder).unwrap().into_iter();
    let mut names: Vec<_> = entries.map(|entry| (entry.name, entry.is_folder)).collect();
    names.sort();
    names
}

/// What every kind of host must do in an empty `folder`.
fn assert_behaves_as_files(files: &dyn Files, folder: &Path) {
    let (inner, first, second) = (folder.join("a/b"), folder.join("a/one"), folder.join("a/two"));
    assert_eq!(files.write(&first, b"x").unwrap_err().kind(), ErrorKind::NotFound);
    files.create_folders(&inner).unwrap();
    files.write(&first, b"hello").unwrap();
    let mut output = files.create(&first, true).unwrap();
    output.seek(io::SeekFrom::End(-1)).unwrap();
    output.write_all(b"!!").unwrap();
    drop(output);
    assert_eq!(text(files, &first).unwrap(), "hell!!");
    assert_eq!(files.metadata(&first).unwrap().length, 6);
    assert_eq!(files.canonical(&inner.join("../one")).unwrap(), files.canonical(&first).unwrap());

    files.rename(&first, &second).unwrap();
    assert_eq!(names(files, &folder.join("a")), [("b".into(), true), ("two".into(), false)]);
    files.remove(&second).unwrap();
    assert_eq!(text(files, &second).unwrap_err().kind(), ErrorKind::NotFound);
    assert!(files.remove(&second).is_err() && !files.is_file(&inner));
}

#[test]
fn the_three_hosts_agree() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    assert_behaves_as_files(&SystemFiles, folders[0].path());
    let confined = ConfinedFiles::open(folders[1].path(), KeepsSupplied).unwrap();
    assert_behaves_as_files(&confined, Path::new(""));
    assert_behaves_as_files(&MemoryFiles::default(), Path::new(""));
}

#[test]
fn memory_never_changes_the_files_beneath_it() {
    let folder = tempfile::tempdir().unwrap();
    let (files, kept) = (MemoryFiles::over(SystemFiles), folder.path().join("kept"));
    std::fs::write(&kept, "old").unwrap();
    assert_behaves_as_files(&files, folder.path());
    files.create(&kept, true).unwrap().write_all(b"c").unwrap();
    assert_eq!(text(&files, &kept).unwrap(), "cld");
    files.remove(&kept).unwrap();
    assert_eq!(names(&files, folder.path()), [("a".into(), true)]);
    assert_eq!(names(&SystemFiles, folder.path()), [("kept".into(), false)]);
    assert_eq!(text(&SystemFiles, &kept).unwrap(), "old");
}

#[test]
fn a_confined_folder_cannot_be_left() {
    let outer = tempfile::tempdir().unwrap();
    let (root, secret) = (outer.path().join("root"), outer.path().join("secret"));
    std::fs::create_dir(&root).unwrap();
    std::fs::write(&secret, "secret").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, root.join("link")).unwrap();
    let files = ConfinedFiles::open(&root, KeepsSupplied).unwrap();
    for path in [Path::new("../secret"), Path::new("a/../../secret"), Path::new("link"), &secret] {
        assert!(text(&files, path).is_err(), "{path:?}");
    }
    files.write(&root.join("own"), b"mine").unwrap();
    assert_eq!(text(&files, Path::new("a/../own")).unwrap(), "mine");
    let renamed = files.rename(Path::new("own"), Path::new("supplied"));
    assert_eq!(renamed.unwrap_err().kind(), ErrorKind::ReadOnlyFilesystem);
}
