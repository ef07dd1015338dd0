//! Finding symbols by name, and defining the standard variables.

use super::Vm;
use crate::data::heap::{Flag, Handle, Value, sym};
use crate::data::objects::package::Package;

impl Vm {
    /// The symbol that the library means by this upper-case name.
    pub fn system_symbol(&self, name: &str) -> Value {
        self.packages.intern(self, name, self.packages.system)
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
    pub fn keyword_name<'a>(&self, value: Value) -> Option<&'a str> {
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

    pub fn define_variable(&self, name: &str, value: Value) {
        self.define_global(name, value, Flag::Special);
    }

    pub fn define_constant(&self, name: &str, value: Value) {
        self.define_global(name, value, Flag::Constant);
    }

    fn define_global(&self, name: &str, value: Value, kind: Flag) {
        let symbol = self.symbol(self.system_symbol(name));
        symbol.value.set(value);
        symbol.set(kind, true);
    }
}
