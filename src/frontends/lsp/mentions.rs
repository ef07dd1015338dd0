//! The name at the cursor, and the other places that mean the same thing.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use super::analysis::{Analysis, is_for};
use super::document::Document;
use super::transport::Answer;
use super::workspace::Documents;
use crate::analysis::mentions::Meaning;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

#[derive(Clone)]
pub struct Mention {
    pub file: Rc<Document>,
    pub word: SyntaxNode,
    pub meaning: Meaning,
    /// Whether the name is defined or bound here.
    pub is_definition: bool,
}

impl Mention {
    pub fn at(analysis: &mut Analysis, cursor: usize) -> Answer<Option<Mention>> {
        let file = Rc::clone(&analysis.document);
        let Some(word) = file.root.atom_at(cursor).filter(SyntaxNode::is_name) else {
            return Ok(None);
        };
        let all = find(analysis, &file, &word.name(), Some(&word.top_level()))?;
        Ok(all.into_iter().find(|mention| mention.word == word))
    }

    pub fn is_local(&self) -> bool {
        matches!(self.meaning, Meaning::Binds { .. } | Meaning::Local { .. })
    }

    /// Itself, and all that mean the same or may do. A quoted name may mean a global one.
    pub fn with_others(&self, analysis: &mut Analysis) -> Answer<Vec<Mention>> {
        let name = self.word.name();
        if self.is_local() {
            let mut all = find(analysis, &self.file, &name, Some(&self.word.top_level()))?;
            let binder = all.iter().find(|other| binds(&other.meaning, &self.meaning));
            let binder = binder.unwrap_or(self).meaning.clone();
            all.retain(|Mention { meaning, .. }| {
                [&self.meaning, &Meaning::Unknown].contains(&meaning) || binds(&binder, meaning)
            });
            return Ok(all);
        }
        let global = self.global_meaning(analysis);
        let mut all = Vec::new();
        for file in files_to_search(analysis, &name, &global) {
            all.extend(find(analysis, &file, &name, None)?);
        }
        all.retain(|other| [&global, &Meaning::Data, &Meaning::Unknown].contains(&&other.meaning));
        Ok(all)
    }

    /// A quoted name is taken for whatever has been defined under it.
    pub fn global_meaning(&self, analysis: &Analysis) -> Meaning {
        if !matches!(self.meaning, Meaning::Data | Meaning::Unknown) || self.is_definition {
            return self.meaning.clone();
        }
        let definitions = analysis.definitions(&self.word.name(), &self.meaning);
        definitions.map_or(Meaning::Data, |(_, found)| meaning_of(found[0].kind))
    }
}

fn meaning_of(kind: DefinitionKind) -> Meaning {
    match kind {
        _ if kind.is_operator() => Meaning::Function,
        _ if kind.is_variable() => Meaning::Variable,
        _ => Meaning::Data,
    }
}

fn binds(binder: &Meaning, other: &Meaning) -> bool {
    match (binder, other) {
        (Meaning::Binds { ids, .. }, Meaning::Local { id, .. }) => ids.contains(id),
        (Meaning::Binds { .. }, _) => binder == other,
        _ => false,
    }
}

/// A neighbour with a definition of its own is another program, as is one that loads that.
fn files_to_search(analysis: &Analysis, name: &str, meaning: &Meaning) -> Documents {
    let home = analysis.definitions(name, meaning).map(|(file, _)| file);
    let ours: HashSet<&Path> =
        analysis.files.program.iter().chain(&home).map(|file| &*file.path).collect();
    let is_rival = |file: &Document| {
        let mut definitions = file.definitions().iter();
        !ours.contains(&*file.path)
            && definitions.any(|found| found.name == name && is_for(found.kind, meaning))
    };
    let stem = |path: &Path| path.file_stem().map(|stem| stem.to_ascii_lowercase());
    let rivals: HashSet<_> = analysis
        .files
        .all
        .iter()
        .filter(|file| is_rival(file))
        .map(|file| stem(&file.path))
        .collect();
    let loads_rival = |file: &Document| {
        file.loaded_names().iter().any(|loaded| rivals.contains(&stem(loaded.as_ref())))
    };
    let is_searched =
        |file: &&Rc<Document>| ours.contains(&*file.path) || !is_rival(file) && !loads_rival(file);
    analysis.files.all.iter().filter(is_searched).cloned().collect()
}

/// Each mention of `name` in a file, or in `only` one of its top-level forms.
fn find(
    analysis: &mut Analysis,
    file: &Rc<Document>,
    name: &str,
    only: Option<&SyntaxNode>,
) -> Answer<Vec<Mention>> {
    let mut definitions = file.definitions().iter().filter(|found| found.name == name).peekable();
    let is_special = is_special(analysis, name);
    let mut package = "COMMON-LISP-USER".to_owned();
    let mut found = Vec::new();
    for form in file.root.elements() {
        if let Some(named) = form.element(1).filter(|_| form.operator() == "in-package") {
            package = named.text().trim_matches(['"', '\'', '#', ':']).to_uppercase();
        }
        if only.is_some_and(|only| *only != form) {
            continue;
        }
        let words: Vec<SyntaxNode> =
            form.descendants().filter(|word| word.name() == name && word.is_name()).collect();
        if words.is_empty() {
            continue;
        }
        let mut binders = Binders::default();
        for (meaning, word) in analysis.meanings(&package, &words)?.into_iter().zip(words) {
            while definitions.next_if(|next| next.word.range.start < word.range.start).is_some() {}
            let definition = definitions.next_if(|next| next.word == word);
            let meaning = match (definition, meaning) {
                (Some(definition), _) => meaning_of(definition.kind),
                (_, Meaning::Binds { is_function: false, .. }) if is_special => Meaning::Variable,
                (_, Meaning::Local { is_function: false, .. }) if is_special => Meaning::Variable,
                (_, Meaning::Data) => binders.referent_of(&word).unwrap_or(Meaning::Data),
                (_, meaning) => meaning,
            };
            let is_definition = definition.is_some() || matches!(meaning, Meaning::Binds { .. });
            if is_definition {
                binders.note(&meaning);
            }
            found.push(Mention { file: Rc::clone(file), word, meaning, is_definition });
        }
    }
    Ok(found)
}

fn has_earmuffs(name: &str) -> bool {
    name.len() > 2 && name.starts_with('*') && name.ends_with('*')
}

/// Whether a binding of the name is a binding of the global variable.
fn is_special(analysis: &Analysis, name: &str) -> bool {
    let mut definitions = analysis.files.program.iter().flat_map(|file| file.definitions());
    has_earmuffs(name)
        || definitions.any(|found| found.name == name && found.kind == DefinitionKind::Special)
}

/// The function and the variable of one name that were bound or defined last in a form.
#[derive(Default)]
struct Binders {
    function: Option<Meaning>,
    variable: Option<Meaning>,
}

impl Binders {
    fn note(&mut self, meaning: &Meaning) {
        match *meaning {
            Meaning::Binds { ref ids, is_function } => {
                let last = if is_function { &mut self.function } else { &mut self.variable };
                *last = Some(Meaning::Local { id: ids[0], is_function });
            }
            Meaning::Function => self.function = Some(Meaning::Function),
            _ => {}
        }
    }

    /// The compiler passes over declarations, a function's block, and a macro's template.
    fn referent_of(&self, word: &SyntaxNode) -> Option<Meaning> {
        let exit = word.parent().filter(|list| list.operator() == "return-from");
        if exit.and_then(|exit| exit.element(1)).as_ref() == Some(word) {
            return self.function.clone();
        }
        if has_earmuffs(word.text()) {
            return Some(Meaning::Variable);
        }
        let is_declared = word.enclosing().take(2).any(|list| list.operator() == "declare");
        self.variable.clone().filter(|_| is_declared)
    }
}
