//! External formats: how a program names the encoding and the line ends of a file.
//!
//! An encoding is a symbol of CLISP's CHARSET package, or the list that `make-encoding` returns:
//! `(charset line-terminator input-error-action output-error-action)`.

use super::prelude::*;
use crate::text::charset::Charset;
use crate::text::streams::{ErrorAction, ExternalFormat, File, Stream};

const LINE_ENDS: [(&str, &str); 3] = [("UNIX", "\n"), ("DOS", "\r\n"), ("MAC", "\r")];

/// `custom:*default-file-encoding*`.
pub fn default_variable(vm: &Vm) -> Value {
    vm.system_symbol("*DEFAULT-FILE-ENCODING*")
}

/// What an `:external-format` argument means. If it names no character set, the default's holds.
pub fn external_format(vm: &Vm, designator: Option<Value>) -> Result<ExternalFormat> {
    let default = parse(vm, vm.variable(default_variable(vm)), ExternalFormat::of(None))?;
    designator.map_or(Ok(default), |designator| parse(vm, designator, default))
}

fn line_end(vm: &Vm, name: Value) -> Option<&'static str> {
    LINE_ENDS.iter().find(|(known, _)| vm.keyword_name(name) == Some(known)).map(|(_, end)| *end)
}

fn parse(vm: &Vm, designator: Value, default: ExternalFormat) -> Result<ExternalFormat> {
    let unsupported =
        |format| Fault::UnsupportedEncoding { format }.raise().expecting(format, "null");
    if designator.is_cons() {
        let [charset, terminator, on_input, on_output] = designator.to_vec()?[..] else {
            return Err(unsupported(designator));
        };
        let action = |action: Value| match (vm.keyword_name(action), action.as_char()) {
            (Some("ERROR"), _) => Ok(ErrorAction::Error),
            (Some("IGNORE"), _) => Ok(ErrorAction::Ignore),
            (_, Some(character)) => Ok(ErrorAction::Replace(character)),
            _ => Err(Error::wrong_type(action, "(or character (member :error :ignore))")),
        };
        vm.check_depth()?;
        return Ok(ExternalFormat {
            charset: parse(vm, charset, default)?.charset,
            line_end: line_end(vm, terminator)
                .ok_or_else(|| Error::wrong_type(terminator, "(member :unix :dos :mac)"))?,
            on_bad_input: action(on_input)?,
            on_bad_output: action(on_output)?,
        });
    }
    if vm.keyword_name(designator) == Some("DEFAULT") {
        return Ok(default);
    }
    if let Some(line_end) = line_end(vm, designator) {
        return Ok(ExternalFormat { line_end, ..default });
    }
    let name = vm.name_of(designator).map(String::from).or_else(|| designator.to_text());
    let charset = name.and_then(|name| Charset::named(&name));
    Ok(ExternalFormat::of(Some(charset.ok_or_else(|| unsupported(designator))?)))
}

builtins!(
    /// Returns an encoding, for `:external-format`. `line-terminator` is `:unix`, `:dos` or `:mac`.
    /// Each action is `:error`, `:ignore`, or a character to stand for what cannot be converted.
    #[lisp("MAKE-ENCODING")]
    fn make_encoding(
        vm: &mut Vm,
        #[key] charset: OrNil<Value>,
        #[key] line_terminator: Option<Value>,
        #[key] input_error_action: Option<Value>,
        #[key] output_error_action: Option<Value>,
    ) -> Result<Value> {
        let encoding = vm.list(&[
            charset.0.unwrap_or(vm.keyword("DEFAULT")),
            line_terminator.unwrap_or(vm.keyword("UNIX")),
            input_error_action.unwrap_or(vm.keyword("ERROR")),
            output_error_action.unwrap_or(vm.keyword("ERROR")),
        ]);
        external_format(vm, Some(encoding)).map(|_| encoding)
    }

    /// Returns the encoding of a text file, or `:default` if it has needed none so far.
    #[lisp("STREAM-EXTERNAL-FORMAT")]
    fn stream_external_format(vm: &mut Vm, stream: Handle<Stream>) -> Result<Value> {
        let Some(characters) = stream.file().and_then(File::characters) else {
            return Ok(vm.keyword("DEFAULT"));
        };
        let format = characters.borrow().format;
        let charset = vm.keyword(&format.charset.map_or("DEFAULT".into(), Charset::name));
        match LINE_ENDS.iter().find(|(_, end)| *end == format.line_end) {
            Some(("UNIX", _)) | None => Ok(charset),
            Some((name, _)) => {
                make_encoding(vm, OrNil(Some(charset)), Some(vm.keyword(name)), None, None)
            }
        }
    }
);
