//! Files of unit tests, for FiveAM or lisp-unit, as `courselisp test` and a scheme see them.

use crate::text::printer::string_literal;
use crate::text::syntax::{self, SyntaxNode};

/// The package of `lisp/lib/modules/unit-tests.lisp`.
const CORE: &str = "courselisp.tests";

/// A test that a file defines at its top level.
pub struct UnitTest {
    pub name: String,
    pub definition: SyntaxNode,
}

pub fn defined_in(text: &str) -> Vec<UnitTest> {
    let test = |definition: SyntaxNode| {
        let operator = definition.operator();
        let operator = operator.rsplit(':').next()?;
        let name = definition
            .element(1)
            .filter(|_| ["test", "def-test", "define-test"].contains(&operator))?;
        let name = if name.is_list() { name.element(0)? } else { name };
        name.is_atom().then(|| UnitTest { name: name.name(), definition })
    };
    syntax::parse(text).elements().filter_map(test).collect()
}

/// Whether a Lisp file defines tests and names their library. A program may have a `test` of its
/// own, and so may call it.
pub fn is_test_file(text: &str) -> bool {
    let lower = text.to_lowercase();
    ["fiveam", "5am", "lisp-unit"].iter().any(|name| lower.contains(name))
        && !defined_in(text).is_empty()
}

/// The form that defines the tests of a file or of an `.asd` file's systems, and runs none.
pub fn collecting(file: &str) -> String {
    format!("({CORE}::collect {})", string_literal(file))
}

/// The form whose value is the number of tests that have been defined.
pub fn counting() -> String {
    format!("(cl:length {CORE}:*tests*)")
}

/// The form that prints the place and the name of a test, which are counted from 0.
pub fn describing(number: usize) -> String {
    format!("({CORE}::describe-test {number})")
}

/// The form that runs a test and prints its failures. Its value is T if there are none.
pub fn running(number: usize) -> String {
    format!("({CORE}::run-alone ({CORE}::numbered {number}))")
}

/// The same, for a test of a file that may have to be loaded first.
pub fn running_by_name(file: &str, name: &str) -> String {
    format!("({CORE}:passes {} {})", string_literal(file), string_literal(name))
}
