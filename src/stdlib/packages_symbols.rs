//! The symbols of a package: interning, exporting, importing and shadowing them.
//!
//! Each operation looks for name conflicts first, so a refused one changes nothing.

use super::packages::{PackageDesignator, each, or_current, status_keyword};
use super::prelude::*;
use crate::data::objects::package::{Package, Status};

builtins!(
    /// Returns the symbol called `name` in `package` and how it is accessible there, or NIL and
    /// NIL.
    #[lisp("FIND-SYMBOL")]
    fn find_symbol(
        vm: &mut Vm,
        name: String,
        package: Option<PackageDesignator>,
    ) -> Result<(Value, Value)> {
        let found = or_current(vm, package).find(&name);
        Ok(found.map(|(symbol, status)| (symbol, status_keyword(vm, status))).unwrap_or_default())
    }

    /// Like `find-symbol`, but makes the symbol if there is none.
    #[lisp("INTERN")]
    fn intern(
        vm: &mut Vm,
        name: String,
        package: Option<PackageDesignator>,
    ) -> Result<(Value, Value)> {
        let package = or_current(vm, package);
        Ok(match package.find(&name) {
            Some((symbol, status)) => (symbol, status_keyword(vm, status)),
            None => (vm.packages.create(vm, name, package), Value::NIL),
        })
    }

    /// Returns a list of every symbol of this name that is in some package.
    #[lisp("FIND-ALL-SYMBOLS")]
    fn find_all_symbols(vm: &mut Vm, name: StringDesignator) -> Result<Value> {
        let name = name.to_text();
        Ok(vm.list(&distinct(
            vm.packages.all().iter().filter_map(|package| Some(package.entry(&name)?.symbol)),
        )))
    }

    /// Removes `symbol` from `package`, and returns true if it was there.
    #[lisp("UNINTERN")]
    fn unintern(vm: &mut Vm, symbol: Sym, package: Option<PackageDesignator>) -> Result<bool> {
        let (package, name) = (or_current(vm, package), vm.symbol(symbol.0).name());
        if package.entry(name).is_none_or(|entry| entry.symbol != symbol.0) {
            return Ok(false);
        }
        if let [first, second, ..] =
            distinct(package.used.borrow().iter().filter_map(|used| used.external(name)))[..]
        {
            return Err(conflict(package, first, second));
        }
        package.remove(vm, symbol.0);
        Ok(true)
    }

    /// Makes `symbols` external in `package`.
    #[lisp("EXPORT")]
    fn export(vm: &mut Vm, symbols: Value, package: Option<PackageDesignator>) -> Result<bool> {
        let (package, symbols) = (or_current(vm, package), each::<Sym>(vm, symbols)?);
        for &Sym(symbol) in &symbols {
            check_accessible(vm, package, symbol)?;
            vm.packages
                .users_of(package)
                .into_iter()
                .try_for_each(|user| check_inheritable(vm, user, symbol))?;
        }
        symbols.iter().for_each(|symbol| package.enter(vm, symbol.0, true));
        Ok(true)
    }

    /// Makes `symbols` internal in `package` again.
    #[lisp("UNEXPORT")]
    fn unexport(vm: &mut Vm, symbols: Value, package: Option<PackageDesignator>) -> Result<bool> {
        let package = or_current(vm, package);
        for Sym(symbol) in each(vm, symbols)? {
            if check_accessible(vm, package, symbol)? == Status::External
                && package != vm.packages.keyword
            {
                package.enter(vm, symbol, false);
            }
        }
        Ok(true)
    }

    /// Makes `symbols` present in `package`.
    #[lisp("IMPORT")]
    fn import(vm: &mut Vm, symbols: Value, package: Option<PackageDesignator>) -> Result<bool> {
        let package = or_current(vm, package);
        for Sym(symbol) in each(vm, symbols)? {
            match package.find(vm.symbol(symbol).name()) {
                Some((other, _)) if other != symbol => {
                    return Err(conflict(package, symbol, other));
                }
                Some((_, Status::External)) => package.enter(vm, symbol, true),
                _ => package.enter(vm, symbol, package == vm.packages.keyword),
            }
        }
        Ok(true)
    }

    /// Like `import`, but each symbol replaces or hides any other of its name.
    #[lisp("SHADOWING-IMPORT")]
    fn shadowing_import(
        vm: &mut Vm,
        symbols: Value,
        package: Option<PackageDesignator>,
    ) -> Result<bool> {
        let package = or_current(vm, package);
        for Sym(symbol) in each(vm, symbols)? {
            let present = package.entry(vm.symbol(symbol).name());
            if let Some(other) = present.filter(|entry| entry.symbol != symbol) {
                package.remove(vm, other.symbol);
            }
            package.enter(
                vm,
                symbol,
                present.is_some_and(|entry| entry.symbol == symbol && entry.exported),
            );
            package.mark_shadowing(symbol);
        }
        Ok(true)
    }

    /// Gives `package` symbols of its own with these names, which hide any inherited ones.
    #[lisp("SHADOW")]
    fn shadow(vm: &mut Vm, names: Value, package: Option<PackageDesignator>) -> Result<bool> {
        let package = or_current(vm, package);
        for name in each(vm, names)?.into_iter().map(StringDesignator::to_text) {
            let present = package.entry(&name).map(|entry| entry.symbol);
            package
                .mark_shadowing(present.unwrap_or_else(|| vm.packages.create(vm, name, package)));
        }
        Ok(true)
    }

    /// Lets `package` inherit the external symbols of `packages`.
    #[lisp("USE-PACKAGE")]
    fn use_package(
        vm: &mut Vm,
        packages: Value,
        package: Option<PackageDesignator>,
    ) -> Result<bool> {
        let package = or_current(vm, package);
        for PackageDesignator(used) in each(vm, packages)? {
            if used == vm.packages.keyword || package == vm.packages.keyword {
                return Err(Fault::KeywordPackageUsed
                    .raise()
                    .with_slot("PACKAGE", package.value()));
            }
            if used != package && !package.used.borrow().contains(&used) {
                used.present()
                    .into_iter()
                    .filter(|entry| entry.exported)
                    .try_for_each(|entry| check_inheritable(vm, package, entry.symbol))?;
                package.used.borrow_mut().insert(0, used);
            }
        }
        Ok(true)
    }

    /// Stops `package` from inheriting from `packages`.
    #[lisp("UNUSE-PACKAGE")]
    fn unuse_package(
        vm: &mut Vm,
        packages: Value,
        package: Option<PackageDesignator>,
    ) -> Result<bool> {
        let package = or_current(vm, package);
        for PackageDesignator(unused) in each(vm, packages)? {
            package.used.borrow_mut().retain(|used| *used != unused);
        }
        Ok(true)
    }
);

fn distinct(symbols: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut found = Vec::new();
    for symbol in symbols {
        if !found.contains(&symbol) {
            found.push(symbol);
        }
    }
    found
}

fn check_accessible(vm: &Vm, package: Handle<Package>, symbol: Value) -> Result<Status> {
    match package.find(vm.symbol(symbol).name()) {
        Some((found, status)) if found == symbol => Ok(status),
        _ => Err(Fault::InaccessibleSymbol { symbol, package: package.value() }
            .raise()
            .with_slot("PACKAGE", package.value())),
    }
}

fn check_inheritable(vm: &Vm, package: Handle<Package>, symbol: Value) -> Result<()> {
    match package.find(vm.symbol(symbol).name()) {
        Some((other, _)) if other != symbol && !package.shadowing.borrow().contains(&other) => {
            Err(conflict(package, symbol, other))
        }
        _ => Ok(()),
    }
}

fn conflict(package: Handle<Package>, symbol: Value, other: Value) -> Error {
    Fault::NameConflict { symbol, other, package: package.value() }
        .raise()
        .with_slot("PACKAGE", package.value())
        .with_hint("choose one with SHADOWING-IMPORT, or remove the other with UNINTERN")
}
