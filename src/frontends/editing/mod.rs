//! What every editor needs to know about Lisp that is being typed: the prompt's, the page's, and
//! those that use the language server.

pub mod checking;
pub mod completion;
pub mod cursor;
pub mod documentation;
pub mod vocabulary;
