//! The parts of the library that have packages of their own: ASDF, UIOP, the unit tests and so on.
//!
//! Each is a file of `lisp/lib/modules`, which is loaded whole when it is required or its package
//! is first named. Until then the package does not exist, so a program may define its own.

use std::cell::RefCell;

use super::as_library;
use crate::data::heap::Flag;
use crate::data::objects::package::Package;
use crate::stdlib::prelude::*;
use crate::text::reader;

struct Module {
    name: &'static str,
    /// The names and nicknames of its packages.
    packages: &'static [&'static str],
    text: &'static str,
}

macro_rules! module {
    ($name:literal: $($package:literal)*) => {
        Module {
            name: $name,
            packages: &[$($package),*],
            text: include_str!(concat!("../../../lisp/lib/modules/", $name, ".lisp")),
        }
    };
}

const MODULES: &[Module] = &[
    module!("asdf": "ASDF" "ASDF-USER"),
    module!("fiveam": "IT.BESE.FIVEAM" "FIVEAM" "5AM"),
    module!("lisp-unit": "LISP-UNIT"),
    module!("quicklisp": "QUICKLISP-CLIENT" "QUICKLISP" "QL"),
    module!("sb-ext": "SB-EXT"),
    module!("uiop": "UIOP"),
    module!("unit-tests": "COURSELISP.TESTS"),
];

/// The names of the modules whose loading has begun.
#[derive(Default)]
struct Loaded(RefCell<Vec<&'static str>>);

fn module_of(package: &str) -> Option<&'static Module> {
    MODULES.iter().find(|module| module.packages.contains(&package))
}

/// The package with this name, which is loaded now if it is a module's.
pub fn load_package(vm: &mut Vm, name: &str) -> Result<Option<Handle<Package>>> {
    if let (None, Some(module)) = (vm.packages.find(name), module_of(name)) {
        vm.call_library("%REQUIRE-MODULE", &[vm.string(module.name)])?;
    }
    Ok(vm.packages.find(name))
}

/// A symbol that a module's package lacks, but that the real one may have. To call it is an error
/// which says that it is unsupported.
pub fn missing_symbol(vm: &Vm, package: Handle<Package>, name: &str) -> Option<Value> {
    let module = module_of(&package.name())?;
    vm.plain_part::<Loaded>().0.borrow().contains(&module.name).then(|| {
        let symbol = vm.packages.intern(vm, name, package);
        vm.symbol(symbol).set(Flag::LeftOut, true);
        symbol
    })
}

builtins!(
    /// Loads the module with this name, unless that has been done. Returns NIL if there is none.
    #[lisp("%LOAD-MODULE")]
    fn load_module(vm: &mut Vm, name: String) -> Result<bool> {
        let Some(module) = MODULES.iter().find(|module| module.name == name) else {
            return Ok(false);
        };
        let loaded = vm.plain_part::<Loaded>();
        if loaded.0.borrow().contains(&module.name) {
            return Ok(true);
        }
        loaded.0.borrow_mut().push(module.name);
        as_library(vm, |vm| {
            for (newline, _) in module.text.match_indices("\n(") {
                let form = reader::read_module_form(vm, &module.text[newline..])?;
                vm.call(sym::EVAL_IN_LIBRARY, &[form])?;
            }
            Ok(true)
        })
    }
);
