//! Packages: making, finding and listing them.

use super::prelude::*;
use crate::data::objects::package::{Package, Status};

impl LispType for Package {
    const TYPE: &'static str = "package";
}

/// A package that has not been deleted, or the name of one.
#[derive(Clone, Copy)]
pub struct PackageDesignator(pub Handle<Package>);

impl FromValue for PackageDesignator {
    fn from_value(vm: &mut Vm, value: Value) -> Result<PackageDesignator> {
        let mut found = find_package(vm, value)?;
        if found.is_none() {
            let name = StringDesignator::from_value(vm, value)?.to_text();
            found = vm.package_named(&name)?;
        }
        let error = match found {
            Some(package) if !package.is_deleted() => return Ok(PackageDesignator(package)),
            Some(_) => Fault::DeletedPackage.raise(),
            None => {
                let name = StringDesignator::from_value(vm, value)?.to_text();
                Fault::UnknownPackage { name: vm.string(&name) }.raise()
            }
        };
        Err(error.with_slot("PACKAGE", value))
    }
}

/// The package given, or else the current one.
pub fn or_current(vm: &Vm, package: Option<PackageDesignator>) -> Handle<Package> {
    package.map_or_else(|| vm.current_package(), |package| package.0)
}

/// The elements of a list, or a single object that stands for a list of it.
pub fn each<T: FromValue>(vm: &mut Vm, designator: Value) -> Result<Vec<T>> {
    let items = if designator.is_list() { designator.to_vec()? } else { vec![designator] };
    items.into_iter().map(|item| T::from_value(vm, item)).collect()
}

builtins!(
    /// Returns true if `object` is a package.
    #[lisp("PACKAGEP")]
    fn packagep(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<Package>().is_some())
    }

    /// Returns the package with this name or nickname, or NIL.
    #[lisp("FIND-PACKAGE")]
    fn find_package(vm: &mut Vm, name: Value) -> Result<Option<Handle<Package>>> {
        if let Some(package) = name.foreign() {
            return Ok(Some(package));
        }
        let name = StringDesignator::from_value(vm, name)?.to_text();
        Ok(vm.packages.find(&name))
    }

    /// Returns the package that `name` designates, which must exist.
    #[lisp("%THE-PACKAGE")]
    fn the_package(_vm: &mut Vm, name: PackageDesignator) -> Result<Handle<Package>> {
        Ok(name.0)
    }

    /// Returns a new package, which uses COMMON-LISP unless `use` says otherwise.
    #[lisp("MAKE-PACKAGE")]
    fn make_package(
        vm: &mut Vm,
        name: StringDesignator,
        #[key] nicknames: Option<Value>,
        #[key] use_: Option<Value>,
    ) -> Result<Handle<Package>> {
        if let Some(existing) = vm.packages.find(&name.to_text()) {
            let name = vm.string(&name.to_text());
            continuable(
                vm,
                "MAKE-PACKAGE: a package with name ~S already exists.",
                name,
                "Return the existing package.",
            )?;
            return Ok(existing);
        }
        let package = vm.foreign(Package::default());
        let names = unclaimed_names(vm, package, name, nicknames)?;
        vm.packages.add(package, names);
        let used = use_.unwrap_or(vm.packages.lisp.value());
        super::packages_symbols::use_package(vm, used, Some(PackageDesignator(package)))
            .inspect_err(|_| vm.packages.delete(vm, package))?;
        Ok(package)
    }

    /// Replaces the name and the nicknames of `package`.
    #[lisp("RENAME-PACKAGE")]
    fn rename_package(
        vm: &mut Vm,
        package: PackageDesignator,
        name: Value,
        nicknames: Option<Value>,
    ) -> Result<Handle<Package>> {
        let name = name.foreign::<Package>().map_or(name, |package| vm.string(&package.name()));
        let name = StringDesignator::from_value(vm, name)?;
        let names = unclaimed_names(vm, package.0, name, nicknames)?;
        vm.packages.rename(package.0, names);
        Ok(package.0)
    }

    /// Deletes a package. Its own symbols become uninterned.
    #[lisp("DELETE-PACKAGE")]
    fn delete_package(vm: &mut Vm, package: Value) -> Result<bool> {
        if package.foreign::<Package>().is_some_and(|package| package.is_deleted()) {
            return Ok(false);
        }
        let Some(package) = find_package(vm, package)? else {
            continuable(
                vm,
                "DELETE-PACKAGE: There is no package with name ~S.",
                package,
                "Ignore.",
            )?;
            return Ok(false);
        };
        let essential = [vm.packages.keyword, vm.packages.user, vm.current_package()];
        if vm.packages.is_library_home(package.value()) || essential.contains(&package) {
            let error = Fault::PackageInUse { package: package.value() }.raise();
            return Err(error.with_slot("PACKAGE", package.value()));
        }
        if !vm.packages.users_of(package).is_empty() {
            continuable(
                vm,
                "DELETE-PACKAGE: other packages use ~S.",
                package.value(),
                "Delete it anyway.",
            )?;
        }
        vm.packages.delete(vm, package);
        Ok(true)
    }

    /// Returns the name of `package`, or NIL if it has been deleted.
    #[lisp("PACKAGE-NAME")]
    fn package_name(vm: &mut Vm, package: Value) -> Result<Option<String>> {
        let package = package
            .foreign()
            .map_or_else(|| PackageDesignator::from_value(vm, package).map(|found| found.0), Ok)?;
        Ok((!package.is_deleted()).then(|| package.name()))
    }

    /// Returns a list of the other names of `package`.
    #[lisp("PACKAGE-NICKNAMES")]
    fn package_nicknames(vm: &mut Vm, package: PackageDesignator) -> Result<Value> {
        Ok(vm.list_of(package.0.nicknames().iter().map(|name| vm.string(name))))
    }

    /// Returns a list of the packages that `package` uses.
    #[lisp("PACKAGE-USE-LIST")]
    fn package_use_list(vm: &mut Vm, package: PackageDesignator) -> Result<Value> {
        Ok(vm.list_of(package.0.used.borrow().iter().map(|used| used.value())))
    }

    /// Returns a list of the packages that use `package`.
    #[lisp("PACKAGE-USED-BY-LIST")]
    fn package_used_by_list(vm: &mut Vm, package: PackageDesignator) -> Result<Value> {
        Ok(vm.list_of(vm.packages.users_of(package.0).into_iter().map(Value::from)))
    }

    /// Returns a list of the symbols that hide others of their name in `package`.
    #[lisp("PACKAGE-SHADOWING-SYMBOLS")]
    fn package_shadowing_symbols(vm: &mut Vm, package: PackageDesignator) -> Result<Value> {
        Ok(vm.list(&package.0.shadowing.borrow()))
    }

    /// Returns a list of every package.
    #[lisp("LIST-ALL-PACKAGES")]
    fn list_all_packages(vm: &mut Vm) -> Result<Value> {
        Ok(vm.list_of(vm.packages.all().iter().rev().map(|package| package.value())))
    }

    /// Returns `(symbol status package)` for each symbol that is accessible in one of `packages`
    /// with one of `statuses`.
    #[lisp("%PACKAGE-ENTRIES")]
    fn package_entries(vm: &mut Vm, packages: Value, statuses: Value) -> Result<Value> {
        let (mut entries, statuses) = (Vec::new(), statuses.to_vec()?);
        for PackageDesignator(package) in each(vm, packages)? {
            for (symbol, status) in package.accessible() {
                let status = status_keyword(vm, status);
                entries.extend(
                    statuses.contains(&status).then(|| vm.list(&[symbol, status, package.value()])),
                );
            }
        }
        Ok(vm.list(&entries))
    }
);

/// Signals a package error that the program goes on from, as it does in CLISP.
fn continuable(vm: &mut Vm, control: &str, package: Value, remedy: &str) -> Result<Value> {
    vm.call_library("%CONTINUABLE-PACKAGE-ERROR", &[vm.string(control), package, vm.string(remedy)])
}

pub fn status_keyword(vm: &Vm, status: Status) -> Value {
    vm.keyword(match status {
        Status::Internal => "INTERNAL",
        Status::External => "EXTERNAL",
        Status::Inherited => "INHERITED",
    })
}

/// The name and then the nicknames, each once, if no package but `owner` has any of them.
fn unclaimed_names(
    vm: &mut Vm,
    owner: Handle<Package>,
    name: StringDesignator,
    nicknames: Option<Value>,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in [name]
        .into_iter()
        .chain(each(vm, nicknames.unwrap_or_default())?)
        .map(StringDesignator::to_text)
    {
        if let Some(other) = vm.packages.find(&name).filter(|other| *other != owner) {
            let error = Fault::PackageExists { name: vm.string(&name) }.raise();
            return Err(error.with_slot("PACKAGE", other.value()));
        }
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

/// Defines the standard variables of this topic.
pub fn install(vm: &Vm) {
    vm.define_variable("*MODULES*", Value::NIL);
}
