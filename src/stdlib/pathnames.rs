//! Building pathnames and taking them apart.

use super::prelude::*;
use super::stream_data::part_of_string;
use crate::data::pathname::{Directory, Pathname};

/// The keywords that stand for parts of a pathname, with their text.
const SPECIAL_PARTS: [(&str, &str); 4] =
    [("WILD", "*"), ("WILD-INFERIORS", "**"), ("UP", ".."), ("BACK", "..")];

builtins!(
    /// Returns the pathname that a string or a file stream stands for.
    #[lisp("PATHNAME")]
    fn pathname(vm: &mut Vm, file: Value) -> Result<Value> {
        Ok(if file.foreign::<Pathname>().is_some() {
            file
        } else {
            vm.foreign(Pathname::designated(vm, file)?).value()
        })
    }

    /// Returns true if `object` is a pathname.
    #[lisp("PATHNAMEP")]
    fn pathnamep(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<Pathname>().is_some())
    }

    /// Builds a pathname. `directory` is a list such as `(:relative "data")`.
    #[lisp("MAKE-PATHNAME")]
    fn make_pathname(
        vm: &mut Vm,
        #[key] _host: Option<Value>,
        #[key] device: Option<Value>,
        #[key] directory: Option<Value>,
        #[key] name: Option<Value>,
        #[key] type_: Option<Value>,
        #[key] _version: Option<Value>,
        #[key] defaults: OrNil<Pathname>,
        #[key] _case: Option<Value>,
    ) -> Result<Pathname> {
        let defaults = defaults.0.unwrap_or_default();
        Ok(Pathname {
            device: device
                .filter(|_| cfg!(windows))
                .map_or(Ok(defaults.device), |device| part_text(vm, device))?,
            directory: directory
                .map_or(Ok(defaults.directory), |directory| parse_directory(vm, directory))?,
            name: name.map_or(Ok(defaults.name), |name| part_text(vm, name))?,
            extension: type_
                .map_or(Ok(defaults.extension), |extension| part_text(vm, extension))?,
        })
    }

    /// Returns NIL, since pathnames have no host.
    #[lisp("PATHNAME-HOST")]
    fn pathname_host(_vm: &mut Vm, _file: Pathname, #[key] _case: Option<Value>) -> Result<()> {
        Ok(())
    }

    /// Returns the drive letter or the share on Windows, and NIL elsewhere.
    #[lisp("PATHNAME-DEVICE")]
    fn pathname_device(
        _vm: &mut Vm,
        file: Pathname,
        #[key] _case: Option<Value>,
    ) -> Result<Option<String>> {
        Ok(file.device)
    }

    /// Returns the folders of a pathname, as a list that starts with `:absolute` or `:relative`.
    #[lisp("PATHNAME-DIRECTORY")]
    fn pathname_directory(
        vm: &mut Vm,
        file: Pathname,
        #[key] _case: Option<Value>,
    ) -> Result<Option<Value>> {
        Ok(file.directory.map(|Directory { is_absolute, steps }| {
            let start = vm.keyword(if is_absolute { "ABSOLUTE" } else { "RELATIVE" });
            vm.cons(start, vm.list_of(steps.iter().map(|step| part_value(vm, step))))
        }))
    }

    /// Returns the file's name without its type.
    #[lisp("PATHNAME-NAME")]
    fn pathname_name(
        vm: &mut Vm,
        file: Pathname,
        #[key] _case: Option<Value>,
    ) -> Result<Option<Value>> {
        Ok(file.name.map(|name| part_value(vm, &name)))
    }

    /// Returns what follows the last dot of the file's name.
    #[lisp("PATHNAME-TYPE")]
    fn pathname_type(
        vm: &mut Vm,
        file: Pathname,
        #[key] _case: Option<Value>,
    ) -> Result<Option<Value>> {
        Ok(file.extension.map(|extension| part_value(vm, &extension)))
    }

    /// Returns NIL, since files have no versions.
    #[lisp("PATHNAME-VERSION")]
    fn pathname_version(_vm: &mut Vm, _file: Pathname) -> Result<()> {
        Ok(())
    }

    /// Returns a pathname as a string.
    #[lisp("NAMESTRING")]
    fn namestring(_vm: &mut Vm, file: Pathname) -> Result<String> {
        Ok(file.to_string())
    }

    /// Returns the name and type of a pathname as a string.
    #[lisp("FILE-NAMESTRING")]
    fn file_namestring(_vm: &mut Vm, file: Pathname) -> Result<String> {
        Ok(file.file_text())
    }

    /// Returns the folders of a pathname as a string.
    #[lisp("DIRECTORY-NAMESTRING")]
    fn directory_namestring(_vm: &mut Vm, file: Pathname) -> Result<String> {
        Ok(file.directory_text())
    }

    /// Returns an empty string, since pathnames have no host.
    #[lisp("HOST-NAMESTRING")]
    fn host_namestring(_vm: &mut Vm, _file: Pathname) -> Result<String> {
        Ok(String::new())
    }

    /// Returns a string that names `file` when it starts from the folder of `defaults`.
    #[lisp("ENOUGH-NAMESTRING")]
    fn enough_namestring(
        vm: &mut Vm,
        file: Pathname,
        defaults: Option<Pathname>,
    ) -> Result<String> {
        let (text, base) = (
            file.to_string(),
            defaults.map_or_else(|| Pathname::defaults(vm), Ok)?.directory_text(),
        );
        Ok(text.strip_prefix(&base).unwrap_or(&text).to_owned())
    }

    /// Returns the pathname that a string spells, and the index at which the string ended.
    #[lisp("PARSE-NAMESTRING")]
    fn parse_namestring(
        vm: &mut Vm,
        thing: Value,
        _host: Option<Value>,
        _defaults: Option<Value>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] _junk_allowed: Option<bool>,
    ) -> Result<(Value, usize)> {
        let Some(characters) = thing.as_string() else {
            return Ok((pathname(vm, thing)?, start.unwrap_or(0)));
        };
        let parsed = Pathname::parse(&part_of_string(vm, thing, start, end)?);
        Ok((vm.foreign(parsed).value(), end.0.unwrap_or(characters.len())))
    }

    /// Fills in what `file` lacks from `defaults`.
    #[lisp("MERGE-PATHNAMES")]
    fn merge_pathnames(
        vm: &mut Vm,
        file: Pathname,
        defaults: OrNil<Pathname>,
        _version: Option<Value>,
    ) -> Result<Pathname> {
        Ok(file.merged(defaults.0.map_or_else(|| Pathname::defaults(vm), Ok)?))
    }

    /// Returns true if a pathname, or the `field` of it, has a wildcard.
    #[lisp("WILD-PATHNAME-P")]
    fn wild_pathname_p(vm: &mut Vm, file: Pathname, field: OrNil<Sym>) -> Result<bool> {
        Ok(is_wild(&match field.0.and_then(|field| vm.name_of(field.0)) {
            None => file.to_string(),
            Some("DIRECTORY") => file.directory_text(),
            Some("NAME") => file.name.unwrap_or_default(),
            Some("TYPE") => file.extension.unwrap_or_default(),
            Some(_) => String::new(),
        }))
    }

    /// Returns true if `file` fits `pattern`, in which `*` stands for any text.
    #[lisp("PATHNAME-MATCH-P")]
    fn pathname_match_p(_vm: &mut Vm, file: Pathname, pattern: Pathname) -> Result<bool> {
        Ok(matches(&file, &pattern))
    }

    /// Returns the user's home folder.
    #[lisp("USER-HOMEDIR-PATHNAME")]
    fn user_homedir_pathname(_vm: &mut Vm, _host: Option<Value>) -> Result<Pathname> {
        Ok(Pathname::parse("~/"))
    }
);

fn part_value(vm: &Vm, text: &str) -> Value {
    SPECIAL_PARTS
        .iter()
        .find(|part| part.1 == text)
        .map_or_else(|| vm.string(text), |part| vm.keyword(part.0))
}

fn part_text(vm: &Vm, part: Value) -> Result<Option<String>> {
    let keyword = vm.keyword_name(part);
    if part.is_nil() || keyword == Some("UNSPECIFIC") {
        return Ok(None);
    }
    let special =
        SPECIAL_PARTS.iter().find(|part| Some(part.0) == keyword).map(|part| part.1.to_owned());
    special
        .or_else(|| part.to_text())
        .map(Some)
        .ok_or_else(|| Error::wrong_type(part, "(or string (member nil :wild))"))
}

fn parse_directory(vm: &Vm, directory: Value) -> Result<Option<Directory>> {
    let (is_absolute, steps) = match (vm.keyword_name(directory.car()), vm.keyword_name(directory))
    {
        _ if directory.is_nil() => return Ok(None),
        (Some(start @ ("ABSOLUTE" | "RELATIVE")), _) => {
            (start == "ABSOLUTE", directory.cdr().to_vec()?)
        }
        (_, Some("WILD")) => (true, vec![vm.keyword("WILD-INFERIORS")]),
        _ => (true, vec![directory]),
    };
    let mut parsed = Directory { is_absolute, steps: Vec::new() };
    for step in steps {
        part_text(vm, step)?.unwrap_or_default().split('/').for_each(|step| parsed.push(step));
    }
    Ok(Some(parsed))
}

pub fn is_wild(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// A part that the pattern lacks matches anything.
pub fn matches(file: &Pathname, pattern: &Pathname) -> bool {
    let part_matches = |part: &Option<String>, pattern: &Option<String>| {
        pattern
            .as_ref()
            .is_none_or(|pattern| matches_pattern(part.as_deref().unwrap_or_default(), pattern))
    };
    let directory_matches = |pattern: &Directory| {
        let folder = file.directory.clone().unwrap_or_default();
        folder.is_absolute == pattern.is_absolute
            && glob(
                &folder.steps,
                &pattern.steps,
                |step| step == "**",
                |a, b| matches_pattern(a, b),
            )
    };
    part_matches(&file.name, &pattern.name)
        && part_matches(&file.extension, &pattern.extension)
        && pattern.directory.as_ref().is_none_or(directory_matches)
}

pub fn matches_pattern(text: &str, pattern: &str) -> bool {
    let (text, pattern): (Vec<char>, Vec<char>) =
        (text.chars().collect(), pattern.chars().collect());
    glob(
        &text,
        &pattern,
        |wanted| *wanted == '*',
        |found, wanted| found == wanted || *wanted == '?',
    )
}

/// Whether `items` fit `pattern`, in which a star stands for any run of items.
fn glob<T>(items: &[T], pattern: &[T], is_star: fn(&T) -> bool, fits: fn(&T, &T) -> bool) -> bool {
    let (mut item, mut next, mut retry) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(next), retry) {
            (Some(wanted), _) if is_star(wanted) => (next, retry) = (next + 1, Some((item, next))),
            (Some(wanted), _) if fits(&items[item], wanted) => (item, next) = (item + 1, next + 1),
            // Only the latest star ever needs to take one more item.
            (_, Some((start, star))) => (item, next) = (start + 1, star),
            (_, None) => return false,
        }
    }
    pattern[next..].iter().all(is_star)
}
