//! Takes out of a scheme what students must not see, and the examples that cannot run without it.

use std::collections::BTreeSet;

use crate::teaching::class::names;
use crate::teaching::confinement::File;
use crate::teaching::marking::scheme::{Paper, Step};
use crate::text::reader::decode::decode;
use crate::text::syntax;

/// The texts of the files that stay out of the page, under whatever name.
#[derive(Default)]
pub struct Secrets(BTreeSet<Vec<u8>>);

/// The same for two copies that were saved in different ways.
fn essence(bytes: &[u8]) -> Vec<u8> {
    decode(bytes).map_or_else(|_| bytes.to_vec(), |text| text.trim().into())
}

impl Secrets {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.extend(Some(essence(bytes)).filter(|own| !own.is_empty()));
    }

    pub fn has(&self, bytes: &[u8]) -> bool {
        self.0.contains(&essence(bytes))
    }

    /// Adds the supplied files that only hidden parts lead to.
    pub fn add_hidden_files(&mut self, paper: &Paper) {
        let reached = |hidden| {
            let steps = paper.steps.iter().filter(|step| is_hidden(paper, step) == hidden);
            let texts = steps.map(|step| step.example.source()).collect();
            files_reached(texts, &paper.supplied)
        };
        reached(true).difference(&reached(false)).for_each(|(_, bytes)| self.add(bytes));
    }

    /// Returns how many examples each part has lost.
    pub fn remove_from(&self, paper: &mut Paper) -> Vec<usize> {
        if paper.model.iter().any(|(_, bytes)| self.has(bytes)) {
            paper.model.clear();
        }
        let files: Vec<File> = paper.supplied.extract_if(.., |(_, own)| self.has(own)).collect();
        let texts: Vec<String> = files.iter().filter_map(|(_, own)| decode(own).ok()).collect();
        let definitions = texts.iter().flat_map(|text| syntax::parse(text).definitions());
        let mut missing: BTreeSet<String> = definitions.map(|found| found.name).collect();
        let needs = |text: &str, missing: &BTreeSet<String>| {
            files.iter().any(|(name, _)| mentions(text, name))
                || syntax::parse(text).names().any(|name| missing.contains(&name))
        };
        let mut lost = vec![0; paper.parts.len()];
        for step in std::mem::take(&mut paper.steps) {
            // Later parts may rely on a hidden part's `load`, which gives nothing away.
            let is_load = step.example.ends_with_load() && step.example.forms.len() == 1;
            if is_hidden(paper, &step) && !is_load
                || step.agreement.is_some() && paper.model.is_empty()
                || needs(&step.example.source(), &missing)
            {
                missing
                    .extend(step.example.syntax().filter_map(|form| Some(form.definition()?.name)));
                step.part.into_iter().for_each(|part| lost[part] += 1);
            } else {
                paper.steps.push(step);
            }
        }
        paper
            .trials
            .retain(|trial| !trial.examples.iter().any(|own| needs(&own.source(), &missing)));
        for (part, lost) in paper.parts.iter_mut().zip(&lost) {
            part.needs_agreement &= *lost == 0;
            part.lent.retain(|_| !paper.model.is_empty());
        }
        lost
    }
}

fn is_hidden(paper: &Paper, step: &Step) -> bool {
    step.part.is_some_and(|part| paper.parts[part].is_hidden)
}

/// Whether some code has the name of a file: in a string, or as what it loads.
fn mentions(text: &str, file: &str) -> bool {
    let root = syntax::parse(text);
    let strings = root.descendants().filter_map(|node| node.string_contents().map(String::from));
    strings.chain(root.loaded_names()).any(|name| names::stands_for(file, &name))
}

/// The files that the texts mention, those that these mention, and so on.
fn files_reached(mut texts: Vec<String>, files: &[File]) -> BTreeSet<&File> {
    let mut reached = BTreeSet::new();
    while let Some(text) = texts.pop() {
        for file in files.iter().filter(|(name, _)| mentions(&text, name)) {
            texts.extend(decode(&file.1).ok().filter(|_| reached.insert(file)));
            reached.insert(file);
        }
    }
    reached
}
