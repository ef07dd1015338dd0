//! The name at the cursor, and the other places that mean the same thing.

use std::ops::Range;
use std::rc::Rc;

use super::analysis::{Analysis, is_for};
use super::document::Document;
use super::transport::Refusal;
use super::workspace::has;
use crate::analysis::mentions::Meaning;
use crate::frontends::editing::definitions::Sort;
use crate::frontends::editing::syntax;
use crate::teaching::transcript::forms;
use crate::text::reader::scan::{self, Kind};

#[derive(Clone)]
pub struct Mention {
    pub file: Rc<Document>,
    /// In lower case.
    pub name: String,
    /// Where the name is, without its package.
    pub range: Range<usize>,
    /// The top-level form around it.
    pub form: Range<usize>,
    pub meaning: Meaning,
}

impl Mention {
    pub fn at(analysis: &mut Analysis, cursor: usize) -> Result<Option<Mention>, Refusal> {
        let file = Rc::clone(&analysis.document);
        let word = file.word_at(cursor).filter(|word| syntax::is_name(&file.text[word.clone()]));
        let Some(word) = word else { return Ok(None) };
        let form = syntax::top_level_forms(&file.text).find(|form| form.contains(&word.start));
        let name = forms::name(&file.text[word.clone()]);
        let all = in_form(analysis, &file, form.unwrap_or(word.clone()), &name)?;
        Ok(all.into_iter().find(|own| own.range.end == word.end))
    }

    pub fn is_local(&self) -> bool {
        matches!(self.meaning, Meaning::Binds { .. } | Meaning::Local { .. })
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.meaning, Meaning::Binds { .. })
            || self.file.definitions().iter().any(|own| own.word.end == self.range.end)
    }

    /// Itself too. Those of a global name include quoted ones, which may or may not be meant.
    pub fn others(&self, analysis: &mut Analysis) -> Result<Vec<Mention>, Refusal> {
        if self.is_local() {
            let mut all = in_form(analysis, &self.file, self.form.clone(), &self.name)?;
            let binder = all.iter().find(|own| binds(&own.meaning, &self.meaning)).unwrap_or(self);
            let binder = binder.meaning.clone();
            all.retain(|own| own.meaning == self.meaning || binds(&binder, &own.meaning));
            return Ok(all);
        }
        let meaning = self.global_meaning(analysis);
        let mut found = Vec::new();
        for file in self.files_to_search(analysis, &meaning) {
            for form in syntax::top_level_forms(&file.text) {
                found.extend(in_form(analysis, &file, form, &self.name)?);
            }
        }
        found.retain(|own| own.meaning == meaning || own.meaning == Meaning::Data);
        Ok(found)
    }

    /// A quoted name is taken for whatever has been defined under it.
    pub fn global_meaning(&self, analysis: &Analysis) -> Meaning {
        if self.meaning != Meaning::Data || self.is_definition() {
            return self.meaning.clone();
        }
        match analysis.definitions(&self.name, &self.meaning).map(|(_, found)| found[0].sort) {
            Some(Sort::Function | Sort::Macro) => Meaning::Function,
            Some(Sort::Variable | Sort::Constant) => Meaning::Variable,
            Some(Sort::Type) | None => Meaning::Data,
        }
    }

    /// A neighbour with a definition of its own is another program, as is one that loads that.
    fn files_to_search(&self, analysis: &Analysis, meaning: &Meaning) -> Vec<Rc<Document>> {
        let home = analysis.definitions(&self.name, meaning).map(|(file, _)| file);
        let is_ours = |file: &Document| {
            has(&analysis.files.program, file)
                || home.as_ref().is_some_and(|own| own.path == file.path)
        };
        let is_rival = |file: &Document| {
            let mut own = file.definitions().iter();
            !is_ours(file) && own.any(|own| own.name == self.name && is_for(own.sort, meaning))
        };
        let rivals: Vec<_> = analysis.files.all.iter().filter(|file| is_rival(file)).collect();
        let stem = |path: &std::path::Path| path.file_stem().map(|own| own.to_ascii_lowercase());
        let loads_rival = |file: &Document| {
            let mut loaded = forms::loaded_names(&file.text).into_iter();
            loaded.any(|name| rivals.iter().any(|own| stem(&own.path) == stem(name.as_ref())))
        };
        let is_searched =
            |file: &&Rc<Document>| is_ours(file) || !is_rival(file) && !loads_rival(file);
        analysis.files.all.iter().filter(is_searched).cloned().collect()
    }
}

fn binds(binder: &Meaning, other: &Meaning) -> bool {
    match (binder, other) {
        (Meaning::Binds { ids, .. }, Meaning::Local { id, .. }) => ids.contains(id),
        (Meaning::Binds { .. }, _) => binder == other,
        _ => false,
    }
}

/// Each mention of `name` in one top-level form.
pub fn in_form(
    analysis: &mut Analysis,
    file: &Rc<Document>,
    form: Range<usize>,
    name: &str,
) -> Result<Vec<Mention>, Refusal> {
    let (text, mut found) = (&file.text[..form.end], Vec::new());
    let atoms = scan::tokens(text, form.start).filter(|token| token.kind == Kind::Atom);
    for word in atoms.map(|token| token.range) {
        let written = &text[word.clone()];
        if forms::name(written) != name || !syntax::is_name(written) {
            continue;
        }
        let meaning = match analysis.meaning(file, &form, &word)? {
            Meaning::Data => by_syntax(&text[form.start..word.start], name, &found),
            meaning => meaning,
        };
        let range = word.start + written.rfind(':').map_or(0, |colon| colon + 1)..word.end;
        found.push(Mention {
            file: Rc::clone(file),
            name: name.into(),
            range,
            form: form.clone(),
            meaning,
        });
    }
    Ok(found)
}

/// The compiler passes over declarations, a function's block, and a macro's template.
fn by_syntax(before: &str, name: &str, earlier: &[Mention]) -> Meaning {
    let operators: Vec<String> = syntax::operators(before).map(forms::name).collect();
    let is_declared = operators.iter().any(|own| own == "declare");
    let is_block = operators.first().is_some_and(|own| own == "return-from")
        && forms::names(before).last().is_some_and(|own| own == "return-from");
    let referent = |own: &Mention| match own.meaning {
        Meaning::Binds { ref ids, is_function }
            if if is_function { is_block } else { is_declared } =>
        {
            Some(Meaning::Local { id: ids[0], is_function })
        }
        Meaning::Function if is_block && own.is_definition() => Some(Meaning::Function),
        _ => None,
    };
    let has_stars = name.len() > 2 && name.starts_with('*') && name.ends_with('*');
    let otherwise = if has_stars { Meaning::Variable } else { Meaning::Data };
    earlier.iter().rev().find_map(referent).unwrap_or(otherwise)
}
