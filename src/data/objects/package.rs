//! Packages: tables from names to symbols.
//!
//! COMMON-LISP holds the standard names and EXT holds CLISP's extensions. The
//! library's own names live in SYSTEM, out of the way of users' names.

use std::cell::RefCell;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::data::heap::Kind;
use crate::data::heap::{
    Flag, Foreign, Handle, Heap, Inside, Name, Symbol, SymbolId, Trace, Tracer, Value, sym,
};

const STANDARD_NAMES: &str = include_str!("standard-names.txt");
/// Those from SHELL on are here only so that a call can be told that they are unsupported.
const EXTENSION_NAMES: &str = "*ARGS* BYE EXIT QUIT GC XOR ! STRING-CONCAT GETENV PROBE-DIRECTORY \
    GET-SETF-METHOD MAKE-ENCODING SPECIAL-FORM-P CD DEFAULT-DIRECTORY ARGLIST *POSIX-ARGV* \
    SHELL RUN-PROGRAM RUN-SHELL-COMMAND SAVEINITMEM CLASS-SLOTS CLASS-DIRECT-SLOTS \
    CLASS-PRECEDENCE-LIST CLASS-DIRECT-SUPERCLASSES CLASS-DIRECT-SUBCLASSES SLOT-DEFINITION-NAME \
    GENERIC-FUNCTION-METHODS";

#[derive(Clone, Copy)]
pub struct Entry {
    pub symbol: Value,
    pub exported: bool,
}

/// An entry as it is stored. It has no copy of the name, which keeps start-up's tables small.
#[derive(Clone, Copy)]
struct Present {
    cells: Inside<Symbol>,
    id: SymbolId,
    exported: bool,
}

impl Present {
    fn name(&self) -> &str {
        self.cells.name()
    }

    fn entry(&self) -> Entry {
        Entry { symbol: self.id.into(), exported: self.exported }
    }
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Internal,
    External,
    Inherited,
}

#[derive(Default)]
pub struct Package {
    /// The name and then the nicknames. Empty once the package is deleted.
    names: RefCell<Vec<String>>,
    present: RefCell<HashTable<Present>>,
    pub used: RefCell<Vec<Handle<Package>>>,
    pub shadowing: RefCell<Vec<Value>>,
}

impl Package {
    pub fn name(&self) -> String {
        self.names.borrow().first().cloned().unwrap_or_default()
    }

    pub fn nicknames(&self) -> Vec<String> {
        self.names.borrow().iter().skip(1).cloned().collect()
    }

    pub fn is_deleted(&self) -> bool {
        self.names.borrow().is_empty()
    }

    pub fn mark_shadowing(&self, symbol: Value) {
        let mut shadowing = self.shadowing.borrow_mut();
        if !shadowing.contains(&symbol) {
            shadowing.insert(0, symbol);
        }
    }

    pub fn entry(&self, name: &str) -> Option<Entry> {
        self.present.borrow().find(hash(name), |member| member.name() == name).map(Present::entry)
    }

    /// The symbols that are in the package itself, in no particular order.
    pub fn present(&self) -> Vec<Entry> {
        self.present.borrow().iter().map(Present::entry).collect()
    }

    fn take(&self, name: &str) -> Option<Value> {
        let mut present = self.present.borrow_mut();
        Some(
            present
                .find_entry(hash(name), |member| member.name() == name)
                .ok()?
                .remove()
                .0
                .id
                .into(),
        )
    }

    pub fn external(&self, name: &str) -> Option<Value> {
        self.entry(name).filter(|entry| entry.exported).map(|entry| entry.symbol)
    }

    /// The symbol that is accessible under this name.
    pub fn find(&self, name: &str) -> Option<(Value, Status)> {
        match self.entry(name) {
            Some(Entry { symbol, exported: true }) => Some((symbol, Status::External)),
            Some(Entry { symbol, exported: false }) => Some((symbol, Status::Internal)),
            None => self
                .used
                .borrow()
                .iter()
                .find_map(|used| used.external(name))
                .map(|symbol| (symbol, Status::Inherited)),
        }
    }

    /// Every accessible symbol, each once.
    pub fn accessible(&self) -> Vec<(Value, Status)> {
        self.accessible_where(|_| true)
    }

    /// The same for some of them. Only those are sorted, and sorting is most of the cost.
    pub fn accessible_where(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Vec<(Value, Status)> {
        let mut all: Vec<Present> = Vec::new();
        all.extend(self.present.borrow().iter().filter(|member| is_wanted(&member.cells)));
        for used in self.used.borrow().iter() {
            all.extend(used.present.borrow().iter().filter(|member| is_wanted(&member.cells)));
        }
        all.sort_unstable_by(|a, b| a.name().cmp(b.name()));
        all.dedup_by(|a, b| a.name() == b.name());
        all.iter().filter_map(|member| self.find(member.name())).collect()
    }
}

impl Handle<Package> {
    /// Makes a symbol present, and gives it this home if it has none.
    pub fn enter(self, heap: &Heap, symbol: Value, exported: bool) {
        let cells = heap.cells_of(symbol);
        if cells.package.get().is_nil() {
            cells.package.set(self.value());
        }
        let (mut present, name) = (self.present.borrow_mut(), cells.name());
        let place =
            present.entry(hash(name), |member| member.name() == name, |member| hash(member.name()));
        place.insert(Present { cells, id: SymbolId::of(symbol), exported });
    }

    /// Takes out a symbol that is present.
    pub fn remove(self, heap: &Heap, symbol: Value) {
        self.take(heap.symbol(symbol).name());
        self.shadowing.borrow_mut().retain(|other| *other != symbol);
        self.disown(heap, symbol);
    }

    /// Leaves a symbol with no home, if this was its home.
    pub fn disown(self, heap: &Heap, symbol: Value) {
        let home = &heap.symbol(symbol).package;
        if home.get() == self.value() {
            home.set(Value::NIL);
        }
    }
}

// SAFETY: every value is traced. The shadowing symbols are present ones.
unsafe impl Foreign for Package {
    fn kind(&self) -> Kind {
        Kind::Package
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.present.borrow().iter().for_each(|member| tracer.keep(member.id.into()));
        self.used.borrow().iter().for_each(|used| tracer.keep(used.value()));
    }

    fn owned_bytes(&self) -> usize {
        self.present.borrow().allocation_size()
    }
}

/// Whether Common Lisp or CLISP's EXT package has a symbol of this name, in any case.
pub fn is_standard_name(name: &str) -> bool {
    let mut names = [STANDARD_NAMES, EXTENSION_NAMES].into_iter().flat_map(str::split_whitespace);
    names.any(|standard| standard.eq_ignore_ascii_case(name))
}

/// The packages of one interpreter.
pub struct Packages {
    /// Oldest first.
    all: RefCell<Vec<Handle<Package>>>,
    by_name: RefCell<FxHashMap<String, Handle<Package>>>,
    pub lisp: Handle<Package>,
    pub user: Handle<Package>,
    pub keyword: Handle<Package>,
    pub ext: Handle<Package>,
    /// What a program finds as SYSTEM. It has only the names that bundled files may call.
    pub system: Handle<Package>,
    /// The home of the library's internals. It prints as SYSTEM too, but no program can find it.
    pub library: Handle<Package>,
}

impl Packages {
    pub fn new(heap: &Heap) -> Packages {
        let make = |names: &[&str], used: &[Handle<Package>], size: usize| {
            let package = heap.foreign(Package::default());
            package.names.replace(names.iter().map(|name| (*name).to_owned()).collect());
            package.used.replace(used.to_vec());
            package.present.borrow_mut().reserve(size, |member| hash(member.name()));
            package
        };
        let lisp = make(&["COMMON-LISP", "LISP", "CL"], &[], 978);
        let ext = make(&["EXT"], &[], 0);
        let user = make(&["COMMON-LISP-USER", "CL-USER", "USER"], &[lisp, ext], 0);
        let keyword = make(&["KEYWORD"], &[], 0);
        let system = make(&["SYSTEM", "SYS"], &[lisp, ext], 0);
        let library = make(&["SYSTEM"], &[lisp, ext], 400);
        let packages = Packages {
            all: RefCell::default(),
            by_name: RefCell::default(),
            lisp,
            user,
            keyword,
            ext,
            system,
            library,
        };

        for package in [lisp, user, keyword, ext, system] {
            packages.add(package, package.names.take());
        }
        packages.enter_constants(heap);

        for (package, names) in [(lisp, STANDARD_NAMES), (ext, EXTENSION_NAMES)] {
            for name in names.split_ascii_whitespace() {
                let symbol =
                    library.take(name).unwrap_or_else(|| heap.make_symbol(name, Value::NIL));
                heap.symbol(symbol).package.set(package.value());
                package.enter(heap, symbol, true);
            }
        }
        packages
    }

    /// Gives the symbols of [`sym`] a home: the library, until a list of names claims them.
    fn enter_constants(&self, heap: &Heap) {
        for (symbol, name) in sym::all() {
            let home = if name.starts_with(':') { self.keyword } else { self.library };
            self.adopt(heap, symbol, home);
        }
    }

    /// Enters a new symbol in its home. A keyword is exported and is its own value.
    fn adopt(&self, heap: &Heap, symbol: Value, home: Handle<Package>) {
        let is_keyword = home == self.keyword;
        home.enter(heap, symbol, is_keyword);
        if is_keyword {
            heap.symbol(symbol).value.set(symbol);
            heap.symbol(symbol).set(Flag::Constant, true);
        }
    }

    pub fn find(&self, name: &str) -> Option<Handle<Package>> {
        self.by_name.borrow().get(name).copied()
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Handle<Package>> {
        self.all.borrow().clone()
    }

    /// Makes a new package known by a name and nicknames that no other has.
    pub fn add(&self, package: Handle<Package>, names: Vec<String>) {
        self.all.borrow_mut().push(package);
        self.rename(package, names);
    }

    pub fn rename(&self, package: Handle<Package>, names: Vec<String>) {
        let mut by_name = self.by_name.borrow_mut();
        for old in package.names.replace(names.clone()) {
            by_name.remove(&old);
        }
        by_name.extend(names.into_iter().map(|name| (name, package)));
    }

    /// The package's own symbols become uninterned.
    pub fn delete(&self, heap: &Heap, package: Handle<Package>) {
        self.rename(package, Vec::new());
        self.all.borrow_mut().retain(|other| *other != package);
        for user in self.users_of(package) {
            user.used.borrow_mut().retain(|used| *used != package);
        }
        package.present.take().iter().for_each(|member| package.disown(heap, member.id.into()));
        package.used.take();
        package.shadowing.take();
    }

    pub fn users_of(&self, package: Handle<Package>) -> Vec<Handle<Package>> {
        let all = self.all.borrow();
        all.iter().copied().filter(|other| other.used.borrow().contains(&package)).collect()
    }

    pub fn intern(&self, heap: &Heap, name: &str, package: Handle<Package>) -> Value {
        package
            .find(name)
            .map_or_else(|| self.create(heap, name.to_owned(), package), |(symbol, _)| symbol)
    }

    /// A new symbol, under a name that is not accessible in `package`.
    pub fn create(&self, heap: &Heap, name: impl Into<Name>, package: Handle<Package>) -> Value {
        let symbol = heap.make_symbol(name, Value::NIL);
        self.adopt(heap, symbol, package);
        symbol
    }

    /// Whether a symbol's home package belongs to the interpreter.
    pub fn is_library_home(&self, home: Value) -> bool {
        [self.lisp, self.library, self.ext].iter().any(|package| package.value() == home)
    }
}

// SAFETY: every package is traced.
unsafe impl Trace for Packages {
    fn trace(&self, tracer: &mut Tracer) {
        let (all, by_name) = (self.all.borrow(), self.by_name.borrow());
        let standard = [self.lisp, self.user, self.keyword, self.ext, self.system, self.library];
        all.iter()
            .chain(by_name.values())
            .chain(&standard)
            .for_each(|package| tracer.keep(package.value()));
    }
}
