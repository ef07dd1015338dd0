//! Finding symbols by name, and defining the standard variables.

use super::Image;
use crate::data::heap::{Flag, Handle, Value, sym};
use crate::data::objects::package::Package;

impl Image {
    /// The symbol that the library means by this upper-case name.
    pub fn system_symbol(&self, name: &str) -> Value {
        self.packages.intern(self, name, self.packages.library)
    }

    /// The keyword with this upper-case name.
    pub fn keyword(&self, name: &str) -> Value {
        self.packages.intern(self, name, self.packages.keyword)
    }

    #[inline]
    pub fn is_keyword(&self, value: Value) -> bool {
        value.is_symbol() && self.symbol(value).package.get() == self.packages.keyword.value()
    }

    /// The name of a value that is a keyword, ready for a `match`.
    pub fn keyword_name(&self, value: Value) -> Option<&str> {
        self.name_of(value).filter(|_| self.is_keyword(value))
    }

    /// Whether this is a standard name, an extension or one of the library's own.
    pub fn is_library_symbol(&self, value: Value) -> bool {
        value.is_symbol() && self.packages.is_library_home(self.symbol(value).package.get())
    }

    /// The value of `*package*`, or the user's package if that is not a package.
    pub fn current_package(&self) -> Handle<Package> {
        self.variable(sym::PACKAGE).foreign().unwrap_or(self.packages.user)
    }

    /// A fresh uninterned symbol for a macro's own use. It leaves `*gensym-counter*` alone.
    pub fn temporary(&self, name: &'static str) -> Value {
        self.make_symbol(name, Value::NIL)
    }

    /// The hidden symbol whose function cell holds the function `(setf symbol)`.
    pub fn setf_symbol(&self, symbol: Value) -> Value {
        self.property(symbol, sym::SETF_NAME).unwrap_or_else(|| {
            let hidden =
                self.make_symbol(format!("(SETF {})", self.symbol(symbol).name()), Value::NIL);
            self.set_property(symbol, sym::SETF_NAME, hidden);
            self.set_property(hidden, sym::SETF_OF, self.list(&[sym::SETF, symbol]));
            hidden
        })
    }

    /// The symbol that holds the definition of a function name.
    pub fn symbol_behind(&self, name: Value) -> Option<Value> {
        let is_setf = name.car() == sym::SETF
            && name.cdr().is_cons()
            && name.nth(1).is_symbol()
            && name.skip(2).is_nil();
        if is_setf { Some(self.setf_symbol(name.nth(1))) } else { name.is_symbol().then_some(name) }
    }

    /// The opposite of [`symbol_behind`](Self::symbol_behind).
    pub fn name_behind(&self, symbol: Value) -> Value {
        self.property(symbol, sym::SETF_OF).unwrap_or(symbol)
    }

    pub fn define_variable(&self, name: &str, value: Value) {
        self.define_global(name, value, &[Flag::Special]);
    }

    pub fn define_constant(&self, name: &str, value: Value) {
        self.define_global(name, value, &[Flag::Constant, Flag::StandardConstant]);
    }

    fn define_global(&self, name: &str, value: Value, flags: &[Flag]) {
        let symbol = self.symbol(self.system_symbol(name));
        symbol.value.set(value);
        flags.iter().for_each(|flag| symbol.set(*flag, true));
    }
}
