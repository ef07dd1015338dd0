//! How a source uses each of its names, which shows what a misplaced one was meant to be.

use rustc_hash::FxHashMap;

use crate::analysis::diagnostics::hints::is_function;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// How often it is written as data, and how often as code.
    pub quoted: usize,
    pub unquoted: usize,
    /// Whether the source defines it as a function or a macro.
    pub is_operator: bool,
}

pub struct Vocabulary<'v> {
    vm: &'v Vm,
    /// By name, in lower case.
    pub uses: FxHashMap<String, Uses>,
}

impl<'v> Vocabulary<'v> {
    /// Of the source that a node is from.
    pub fn of(vm: &'v Vm, node: &SyntaxNode) -> Vocabulary<'v> {
        let root = SyntaxNode::root(&node.source);
        let mut uses: FxHashMap<String, Uses> = FxHashMap::default();
        for name in root.names() {
            uses.entry(name).or_default().quoted += 1;
        }
        for word in root.code().filter(SyntaxNode::is_atom) {
            let counts = uses.entry(word.name()).or_default();
            counts.quoted -= 1;
            counts.unquoted += 1;
        }
        for definition in root.definitions().filter(|found| found.kind.is_operator()) {
            uses.entry(definition.name).or_default().is_operator = true;
        }
        Vocabulary { vm, uses }
    }

    pub fn uses_of(&self, word: &SyntaxNode) -> Uses {
        self.uses.get(&word.name()).copied().unwrap_or_default()
    }

    /// Whether a node names a function or a macro.
    pub fn is_operator(&self, word: &SyntaxNode) -> bool {
        let symbol = self.vm.current_package().find(&word.name().to_uppercase());
        self.uses_of(word).is_operator
            || symbol.is_some_and(|(symbol, _)| is_function(self.vm, symbol))
    }

    pub fn is_global(&self, word: &SyntaxNode) -> bool {
        let symbol = self.vm.current_package().find(&word.name().to_uppercase());
        symbol.is_some_and(|(symbol, _)| self.vm.symbol(symbol).value.get().bound().is_some())
    }

    /// Whether a node names a global variable, or one that its definition mentions elsewhere.
    pub fn is_variable(&self, word: &SyntaxNode) -> bool {
        let (definition, is_operator) = (word.top_level(), self.is_operator(word));
        let is_mention = |other: SyntaxNode| {
            let is_call =
                || is_operator && other.is_head() && other.parent() != definition.element(2);
            other != *word && other.is(word.text()) && !is_call()
        };
        let is_constant = word.is("t") || word.is("nil");
        word.is_name()
            && !is_constant
            && (self.is_global(word) || definition.words().any(is_mention))
    }
}
