//! Symbols. A symbol value is an index into this table, so it never moves, and
//! the symbols that Rust code names are constants (see [`super::sym`]).

use std::borrow::Cow;
use std::cell::{Cell, RefCell, UnsafeCell};

use super::{Heap, Inside, Value};

pub type Name = Cow<'static, str>;

/// A symbol in half the room of a value.
#[derive(Clone, Copy)]
pub struct SymbolId(u32);

impl SymbolId {
    /// # Panics
    /// If the value is not a symbol.
    pub fn of(symbol: Value) -> SymbolId {
        SymbolId(symbol.symbol_index().expect("the value is a symbol") as u32)
    }
}

impl From<SymbolId> for Value {
    fn from(id: SymbolId) -> Value {
        Value::symbol(id.0)
    }
}

/// One yes-or-no fact about a symbol.
#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Flag {
    Special = 1,
    Constant = 1 << 1,
    /// The user has a function or macro of their own under this name of the library's.
    Shadowed = 1 << 2,
    /// Compiled code treats the name as a lexical variable.
    AssumedLexical = 1 << 3,
    /// Compiled code calls the name as a function.
    AssumedFunction = 1 << 4,
    /// Compiled code has the present definition, or the lack of one, built in.
    AssumedDefinition = 1 << 5,
    /// The library has been searched for this name.
    Searched = 1 << 6,
    /// Compiled code has this constant's value built in.
    AssumedValue = 1 << 7,
    /// Calls of this function are cached in the VM's links.
    Linked = 1 << 8,
    /// Some `flet` or `labels` of the user's has bound this name of the library's.
    LocallyShadowed = 1 << 9,
    /// CLISP has a function or a macro of this name, but the library does not.
    LeftOut = 1 << 10,
    /// A constant that the user has not defined again, so that its value can be built into code.
    StandardConstant = 1 << 11,
}

pub struct Symbol {
    pub value: Cell<Value>,
    /// A function, a macro definition, or unbound. Set it with `Vm::set_function`.
    pub function: Cell<Value>,
    /// The library's own definition, which outlives a user's redefinition.
    pub original: Cell<Value>,
    pub plist: Cell<Value>,
    /// The interpreter's own property list, hidden from `symbol-plist`.
    pub properties: Cell<Value>,
    /// The home package, or NIL.
    pub package: Cell<Value>,
    /// The name as a Lisp string, made on demand.
    pub(super) name_string: Cell<Value>,
    name: Name,
    flags: Cell<u16>,
    pub(super) marked: Cell<bool>,
    pub(super) in_use: bool,
}

impl Symbol {
    fn new(name: Name, package: Value) -> Symbol {
        Symbol {
            value: Cell::new(Value::UNBOUND),
            function: Cell::new(Value::UNBOUND),
            original: Cell::new(Value::UNBOUND),
            plist: Cell::default(),
            properties: Cell::default(),
            package: Cell::new(package),
            name_string: Cell::default(),
            name,
            flags: Cell::new(0),
            marked: Cell::new(false),
            in_use: true,
        }
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    #[inline]
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.get() & flag as u16 != 0
    }

    pub fn set(&self, flag: Flag, on: bool) {
        self.flags.set(self.flags.get() & !(flag as u16) | if on { flag as u16 } else { 0 });
    }

    pub(super) fn cells(&self) -> [&Cell<Value>; 7] {
        [
            &self.value,
            &self.function,
            &self.original,
            &self.plist,
            &self.properties,
            &self.package,
            &self.name_string,
        ]
    }
}

const PAGE: usize = 256;

/// Pages never grow past their capacity, so a `Symbol` stays at one address.
#[derive(Default)]
pub(super) struct SymbolTable {
    pages: UnsafeCell<Vec<Vec<Symbol>>>,
    free: RefCell<Vec<usize>>,
}

impl SymbolTable {
    #[inline(always)]
    pub fn get(&self, index: usize) -> &Symbol {
        // SAFETY: `pages` is borrowed only within this type's methods, none of which nest.
        unsafe { &(&*self.pages.get())[index / PAGE][index % PAGE] }
    }

    pub fn len(&self) -> usize {
        // SAFETY: as in `get`.
        let pages = unsafe { &*self.pages.get() };
        pages.last().map_or(0, |last| (pages.len() - 1) * PAGE + last.len())
    }

    pub fn in_use(&self) -> impl Iterator<Item = Value> {
        let indices = (0..self.len()).filter(|index| self.get(*index).in_use);
        indices.map(|index| Value::symbol(index as u32))
    }

    pub fn bytes(&self) -> usize {
        (self.len() - self.free.borrow().len()) * size_of::<Symbol>()
    }

    fn add(&self, symbol: Symbol) -> usize {
        let length = self.len();
        // SAFETY: as in `get`; nothing refers to a free slot.
        let pages = unsafe { &mut *self.pages.get() };
        if let Some(index) = self.free.borrow_mut().pop() {
            pages[index / PAGE][index % PAGE] = symbol;
            return index;
        }
        if length.is_multiple_of(PAGE) {
            pages.push(Vec::with_capacity(PAGE));
        }
        pages[length / PAGE].push(symbol);
        length
    }

    /// Frees the unmarked symbols and clears the marks.
    pub fn sweep(&mut self) {
        for (index, symbol) in self.pages.get_mut().iter_mut().flatten().enumerate() {
            if !symbol.marked.replace(false) && symbol.in_use {
                symbol.in_use = false;
                symbol.name = Name::default();
                self.free.get_mut().push(index);
            }
        }
    }
}

impl Heap {
    /// A new symbol. Entering it in `package` is the caller's job.
    pub fn make_symbol(&self, name: impl Into<Name>, package: Value) -> Value {
        let name = name.into();
        self.note_growth(size_of::<Symbol>() + name.len());
        Value::symbol(self.symbols.add(Symbol::new(name, package)) as u32)
    }

    /// The cells of a symbol.
    ///
    /// # Panics
    /// If the value is not a symbol.
    #[inline(always)]
    pub fn symbol(&self, symbol: Value) -> &Symbol {
        self.symbols.get(symbol.symbol_index().expect("the value is a symbol"))
    }

    /// Like [`symbol`](Self::symbol), for code that goes on to call Lisp.
    #[inline(always)]
    pub fn cells_of(&self, symbol: Value) -> Inside<Symbol> {
        // SAFETY: a symbol stays at one address for as long as it lives.
        unsafe { Inside::new(self.symbol(symbol)) }
    }

    #[inline(always)]
    pub fn value_cell(&self, symbol: Value) -> Inside<Cell<Value>> {
        // SAFETY: as in `cells_of`.
        unsafe { Inside::new(&self.symbol(symbol).value) }
    }

    /// The name of a value that is a symbol.
    #[inline]
    pub fn name_of(&self, value: Value) -> Option<&str> {
        value.is_symbol().then(|| &*self.symbol(value).name)
    }

    /// The symbol's name as a Lisp string, which is the same object every time.
    #[inline]
    pub fn name_string(&self, symbol: Value) -> Value {
        let symbol = self.symbol(symbol);
        if symbol.name_string.get().is_nil() {
            symbol.name_string.set(self.string(&symbol.name));
        }
        symbol.name_string.get()
    }

    /// The current value of a special variable, and NIL if it has none.
    #[inline]
    pub fn variable(&self, symbol: Value) -> Value {
        self.symbol(symbol).value.get().bound().unwrap_or_default()
    }

    /// One of the interpreter's own properties of a symbol.
    #[inline]
    pub fn property(&self, symbol: Value, key: Value) -> Option<Value> {
        self.symbol(symbol)
            .properties
            .get()
            .items()
            .find(|entry| entry.car() == key)?
            .cdr()
            .non_nil()
    }

    /// Setting a property to NIL removes it.
    pub fn set_property(&self, symbol: Value, key: Value, value: Value) {
        let properties = &self.symbol(symbol).properties;
        match properties.get().items().find(|entry| entry.car() == key).and_then(Value::as_cons) {
            Some(entry) => entry.set_cdr(value),
            None if value.is_nil() => {}
            None => properties.set(self.cons(self.cons(key, value), properties.get())),
        }
    }
}
