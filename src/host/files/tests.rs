use std::io::ErrorKind;

use super::*;

fn text(files: &dyn Files, path: &Path) -> io::Result<String> {
    io::read_to_string(files.open(path, Access::READ, &Stopper::default())?)
}

fn open_to_change(files: &dyn Files, path: &Path) -> Box<dyn OpenFile> {
    let access = Access { reads: true, writes: true, truncates: false };
    files.open(path, access, &Stopper::default()).unwrap()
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
    let mut output = open_to_change(files, &first);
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
fn both_hosts_agree() {
    assert_behaves_as_files(&SystemFiles, tempfile::tempdir().unwrap().path());
    assert_behaves_as_files(&MemoryFiles::default(), Path::new(""));
}

#[test]
fn memory_never_changes_the_files_beneath_it() {
    let folder = tempfile::tempdir().unwrap();
    let (files, kept) = (MemoryFiles::over(SystemFiles), folder.path().join("kept"));
    std::fs::write(&kept, "old").unwrap();
    assert_behaves_as_files(&files, folder.path());
    open_to_change(&files, &kept).write_all(b"c").unwrap();
    assert_eq!(text(&files, &kept).unwrap(), "cld");
    files.remove(&kept).unwrap();
    assert_eq!(names(&files, folder.path()), [("a".into(), true)]);
    assert_eq!(names(&SystemFiles, folder.path()), [("kept".into(), false)]);
    assert_eq!(text(&SystemFiles, &kept).unwrap(), "old");
}

#[test]
fn a_protected_file_cannot_be_changed_in_any_way() {
    let held = [("a/supplied".to_owned(), b"old".to_vec())];
    let files = MemoryFiles::holding(held, |name| (name == "supplied").then_some("no"));
    let (mine, supplied) = (Path::new("own"), Path::new("a/../a/supplied"));
    files.write(mine, b"mine").unwrap();
    for change in [files.write(supplied, b""), files.rename(mine, supplied), files.remove(supplied)]
    {
        assert_eq!(change.unwrap_err().kind(), ErrorKind::PermissionDenied);
    }
    assert_eq!(text(&files, supplied).unwrap(), "old");
}

#[test]
fn memory_has_room_for_so_much_and_takes_it_back() {
    let (files, large) = (MemoryFiles::default(), vec![0; 40 << 20]);
    files.write(Path::new("a"), &large).unwrap();
    files.write(Path::new("a"), &large).unwrap();
    assert_eq!(files.write(Path::new("b"), &large).unwrap_err().kind(), ErrorKind::StorageFull);
    files.remove(Path::new("a")).unwrap();
    files.write(Path::new("b"), &large).unwrap();
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_both_kinds_of_link() {
    let folder = tempfile::tempdir().unwrap();
    let [file, hard, soft] = ["file", "hard", "soft"].map(|name| folder.path().join(name));
    std::fs::write(&file, "the old contents").unwrap();
    std::os::unix::fs::symlink(&file, &soft).unwrap();
    replace_file(&soft, b"newer contents").unwrap();
    std::fs::hard_link(&file, &hard).unwrap();
    replace_file(&hard, b"newest").unwrap();
    assert!(soft.is_symlink());
    assert_eq!([&file, &hard, &soft].map(|path| text(&SystemFiles, path).unwrap()), ["newest"; 3]);
    assert_eq!(names(&SystemFiles, folder.path()).len(), 3);
}
