//! The syntax tree: the shape of a text, found without reading it.
//!
//! Reports, lints, the formatter, the editors and transcripts all ask this tree, so they agree on
//! what is a form, what is a comment and what is defined. It assumes the standard syntax, interns
//! and evaluates nothing, and **takes any text**: a list that is never closed is still a node.
//!
//! ```text
//! (f 'x) ; why       Root
//!                    ├─ List
//!                    │  ├─ Atom       f
//!                    │  └─ Prefixed   '
//!                    │     └─ Atom    x
//!                    └─ Comment
//! ```

mod builder;
mod definitions;
pub mod imbalance;
mod lexer;
mod node;
mod token;

pub use builder::{FormFinder, first_form};
pub use definitions::{Definition, DefinitionKind, names_reached};
pub use lexer::{TokenKind, is_blank};
pub use node::{SyntaxNode, element_texts, parse};
pub use token::{Role, Token};

#[cfg(test)]
mod tests;
