//! CLISP's CUSTOM and CHARSET packages, which programs use to choose encodings and quieten
//! warnings.
//!
//! `*default-file-encoding*` is obeyed. The other choices are fixed, so setting them changes
//! nothing.

use super::prelude::*;
use crate::data::heap::Flag;
use crate::data::objects::package::Package;

const ENCODINGS: &str = "*DEFAULT-FILE-ENCODING* *TERMINAL-ENCODING* *PATHNAME-ENCODING* \
    *MISC-ENCODING* *FOREIGN-ENCODING*";
const SWITCHES: &str = "*ANSI* *SUPPRESS-CHECK-REDEFINITION* *LOAD-COMPILING* *LOAD-ECHO* \
    *LOAD-PATHS* *COMPILE-WARNINGS* *TRACE-INDENT* *PRINT-CLOSURE* *PRINT-RPARS* *LOOP-ANSI* \
    *WARN-ON-FLOATING-POINT-CONTAGION* *WARN-ON-FLOATING-POINT-RATIONAL-CONTAGION* \
    *FLOATING-POINT-CONTAGION-ANSI* *FLOATING-POINT-RATIONAL-CONTAGION-ANSI* \
    *MERGE-PATHNAMES-ANSI* *PPRINT-FIRST-NEWLINE* *PRINT-PRETTY-FILL* *DEFAULT-FLOAT-FORMAT* \
    *SUPPRESS-SIMILAR-CONSTANT-REDEFINITION-WARNING* *REOPEN-OPEN-FILE* *BREAK-ON-WARNINGS*";
/// CP437 and CP850 are here so that a program which only mentions them can be read.
const CHARSETS: &str = "UTF-8 ASCII ISO-8859-1 ISO-8859-2 ISO-8859-5 ISO-8859-7 ISO-8859-9 \
    ISO-8859-15 CP1250 CP1251 CP1252 CP1253 CP1254 CP1257 WINDOWS-1250 WINDOWS-1251 WINDOWS-1252 \
    WINDOWS-1253 WINDOWS-1254 WINDOWS-1257 CP437 CP850 CP866 KOI8-R KOI8-U MACINTOSH UTF-16 UCS-2 \
    UNICODE-16 UNICODE-16-BIG-ENDIAN UNICODE-16-LITTLE-ENDIAN GBK CP936 GB18030 BIG5 CP950 \
    SHIFT-JIS CP932 EUC-JP EUC-KR CP949";

pub fn install(vm: &Vm) {
    let (custom, charset) = (new_package(vm, "CUSTOM"), new_package(vm, "CHARSET"));
    // Each character set stands for itself.
    for name in exported(vm, charset, CHARSETS, Flag::Constant) {
        vm.symbol(name).value.set(name);
    }
    for name in exported(vm, custom, ENCODINGS, Flag::Special) {
        vm.symbol(name).value.set(vm.keyword("DEFAULT"));
        vm.packages.ext.enter(vm, name, true);
    }
    for name in exported(vm, custom, SWITCHES, Flag::Special) {
        vm.symbol(name).value.set(Value::NIL);
    }
}

fn new_package(vm: &Vm, name: &str) -> Handle<Package> {
    let package = vm.foreign(Package::default());
    vm.packages.add(package, vec![name.to_owned()]);
    package
}

fn exported(
    vm: &Vm,
    package: Handle<Package>,
    names: &'static str,
    kind: Flag,
) -> impl Iterator<Item = Value> {
    names.split_ascii_whitespace().map(move |name| {
        let symbol = vm.make_symbol(name, Value::NIL);
        vm.symbol(symbol).set(kind, true);
        package.enter(vm, symbol, true);
        symbol
    })
}
