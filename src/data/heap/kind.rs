//! The built-in classes that an object can belong to, as a plain enum.

macro_rules! kinds {
    ($($kind:ident $name:literal)*) => {
        /// The class of an object that is not an instance, found without making the class.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind { $($kind),* }

        impl Kind {
            pub fn class_name(self) -> &'static str {
                match self { $(Kind::$kind => $name),* }
            }
        }
    };
}

kinds! {
    Other "T"  Integer "INTEGER"  Ratio "RATIO"  Float "FLOAT"  Complex "COMPLEX"
    Character "CHARACTER"  Null "NULL"  Symbol "SYMBOL"  Cons "CONS"
    Array "ARRAY"  Vector "VECTOR"  String "STRING"  BitVector "BIT-VECTOR"
    Function "FUNCTION"  Generic "STANDARD-GENERIC-FUNCTION"
    Table "HASH-TABLE"  Package "PACKAGE"  Pathname "PATHNAME"
    RandomState "RANDOM-STATE"  Readtable "READTABLE"
    BuiltInClass "BUILT-IN-CLASS"  StructureClass "STRUCTURE-CLASS"  StandardClass "STANDARD-CLASS"
    BroadcastStream "BROADCAST-STREAM"  ConcatenatedStream "CONCATENATED-STREAM"
    EchoStream "ECHO-STREAM"  FileStream "FILE-STREAM"  StringStream "STRING-STREAM"
    SynonymStream "SYNONYM-STREAM"  TwoWayStream "TWO-WAY-STREAM"  Stream "STREAM"
}
