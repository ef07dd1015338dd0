//! The body of a function or a `let`: its documentation, its declarations and its forms.

use super::heap::{Value, sym};

pub struct Body<'f> {
    /// The whole `(declare ...)` forms.
    pub declarations: Vec<Value>,
    pub documentation: Option<Value>,
    pub forms: &'f [Value],
}

impl<'f> Body<'f> {
    pub fn parse(mut forms: &'f [Value], allows_documentation: bool) -> Body<'f> {
        let (mut declarations, mut documentation) = (Vec::new(), None);
        while let [first, others @ ..] = forms {
            if first.car() == sym::DECLARE && first.is_proper_list() {
                declarations.push(*first);
            } else if allows_documentation
                && documentation.is_none()
                && !others.is_empty()
                && first.as_string().is_some()
            {
                documentation = Some(*first);
            } else {
                break;
            }
            forms = others;
        }
        Body { declarations, documentation, forms }
    }

    /// The names in every declaration of this kind, such as `special`.
    pub fn declared(&self, kind: Value) -> Vec<Value> {
        let specifiers = self.declarations.iter().flat_map(|declaration| declaration.cdr().items());
        specifiers
            .filter(|specifier| specifier.car() == kind && specifier.is_proper_list())
            .flat_map(|specifier| specifier.cdr().items())
            .collect()
    }
}
