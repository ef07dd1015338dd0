//! What a text defines and loads, told from its shape alone, so that a half-typed one will do.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::SyntaxNode;
use super::token::is_number;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum DefinitionKind {
    Function,
    /// A function that a slot's option names.
    Accessor,
    Macro,
    /// A variable that `defvar` or `defparameter` declares.
    Special,
    /// A variable that is assigned at top level, or a symbol macro.
    Variable,
    Constant,
    /// A structure, a class or another type.
    Type,
    /// Whatever a macro defines whose name starts with `def`, if it is a macro at all.
    Other,
}

impl DefinitionKind {
    /// Whether the name can stand at the start of a call.
    pub fn is_operator(self) -> bool {
        matches!(self, Self::Function | Self::Accessor | Self::Macro)
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Self::Special | Self::Variable | Self::Constant)
    }
}

#[derive(Clone)]
pub struct Definition {
    /// In lower case.
    pub name: String,
    pub kind: DefinitionKind,
    /// Where the name is written.
    pub word: SyntaxNode,
    pub form: SyntaxNode,
}

impl SyntaxNode {
    /// What this very form defines, if it is a defining form.
    pub fn definition(&self) -> Option<Definition> {
        use DefinitionKind::*;
        let kind = match &*self.operator() {
            "defun" | "defgeneric" | "defmethod" => Function,
            "defmacro" | "define-modify-macro" => Macro,
            "defvar" | "defparameter" => Special,
            "define-symbol-macro" => Variable,
            "setq" | "setf" if self.is_top_level() => Variable,
            "defconstant" => Constant,
            "defstruct" | "defclass" | "deftype" | "define-condition" => Type,
            operator if operator.starts_with("def") && self.is_top_level() => Other,
            _ => return None,
        };
        let mut word = self.element(1)?;
        if kind == Type && word.is_list() {
            // A structure's name may come with options.
            word = word.element(0)?;
        }
        word.is_name().then(|| Definition { name: word.name(), kind, word, form: self.clone() })
    }

    /// All that is defined in it, at any depth, in the order written.
    pub fn definitions(&self) -> impl Iterator<Item = Definition> + use<> {
        self.code().filter_map(|node| node.definition().or_else(|| node.accessor_after_option()))
    }

    fn accessor_after_option(&self) -> Option<Definition> {
        if !self.is(":accessor") && !self.is(":reader") {
            return None;
        }
        let word = self.later_forms().next().filter(SyntaxNode::is_name)?;
        let kind = DefinitionKind::Accessor;
        Some(Definition { name: word.name(), kind, form: word.clone(), word })
    }

    /// Whether it is a symbol that a program could define.
    pub fn is_name(&self) -> bool {
        let word = self.text();
        self.is_atom()
            && (!word.starts_with([':', '#', '&']) && !is_number(word))
            && word.contains(|character| character != '.')
    }

    /// The name that a call of `load` or `require` gives its file, in a string or as a symbol.
    pub fn loaded_name(&self) -> Option<String> {
        if !matches!(&*self.operator(), "load" | "require") {
            return None;
        }
        let argument = self.element(1)?;
        let string = argument.descendants().find_map(|node| node.string_contents().map(Into::into));
        string.or_else(|| Some(argument.operand().filter(|_| argument.prefix() == "'")?.name()))
    }

    /// The names of all the files that it loads, in order.
    pub fn loaded_names(&self) -> Vec<String> {
        self.descendants().filter_map(|node| node.loaded_name()).collect()
    }
}

impl Definition {
    /// The forms after the name. A method's qualifier, such as `:after`, is left out.
    fn rest(&self) -> impl Iterator<Item = SyntaxNode> {
        self.form.elements().skip(2).skip_while(|form| form.text().starts_with(':'))
    }

    pub fn lambda_list(&self) -> Option<SyntaxNode> {
        self.rest().next().filter(|_| self.kind.is_operator())
    }

    /// How a function or a macro is called, such as `(area width height)`.
    pub fn usage(&self) -> Option<String> {
        if self.kind == DefinitionKind::Accessor {
            return Some(format!("({} object)", self.name));
        }
        let mut words = vec![self.name.clone()];
        for parameter in self.lambda_list()?.elements() {
            words.extend(parameter.text().split_whitespace().map(String::from));
        }
        Some(format!("({})", words.join(" ")))
    }

    pub fn documentation(&self) -> Option<String> {
        Some(self.rest().nth(1)?.string_contents()?.replace("\\\"", "\""))
    }
}

/// The `roots`, the names in their definitions among some top-level forms, and so on.
pub fn names_reached(
    roots: impl IntoIterator<Item = String>,
    forms: impl IntoIterator<Item = SyntaxNode>,
) -> BTreeSet<String> {
    let mut forms_by_name: FxHashMap<String, Vec<SyntaxNode>> = FxHashMap::default();
    for definition in forms.into_iter().filter_map(|form| form.definition()) {
        forms_by_name.entry(definition.name).or_default().push(definition.form);
    }
    let mut reached = BTreeSet::new();
    let mut pending = Vec::from_iter(roots);
    while let Some(name) = pending.pop() {
        for form in forms_by_name.remove(&name).unwrap_or_default() {
            pending.extend(form.names());
        }
        reached.insert(name);
    }
    reached
}
