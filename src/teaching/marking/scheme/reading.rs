//! Builds a scheme from its files, and refuses one that cannot be meant.

use crate::text::reader::decode::decode;
use std::fs;
use std::path::{Path, PathBuf};

use super::directives::{self, Directive, file_names};
use super::{Paper, Part, Scheme, Step, Trial};
use crate::data::source::BUNDLED_PREFIX;
use crate::host::files::MemoryFiles;
use crate::host::{Host, Silence};
use crate::runtime::Options;
use crate::session::Session;
use crate::teaching::class::names;
use crate::teaching::confinement::{File, with_loaded_files};
use crate::teaching::course::files::{self, SCHEMES};
use crate::teaching::marking::agreement::Agreement;
use crate::teaching::transcript::document::{Document, has_extension};
use crate::teaching::transcript::parse::Example;
use crate::text::syntax;

/// The report's own columns, which no part may be called.
const SHEET_KEYS: [&str; 2] = ["submission", "id"];

impl Scheme {
    /// Reads the file at `path` or, if there is none, the bundled scheme with that name.
    pub fn read(path: &Path) -> Result<Scheme, String> {
        Scheme::from_document(find(path, &path.to_string_lossy())?)
    }

    /// The bundled scheme of this name, whatever files there are.
    pub fn bundled(name: &str) -> Result<Scheme, String> {
        Scheme::from_document(find(&Path::new(BUNDLED_PREFIX).join(name), name)?)
    }

    fn from_document(document: Document) -> Result<Scheme, String> {
        let path = document.path.clone();
        let mut scheme = Scheme { name: stem(&path), ..Scheme::default() };
        Reader::new(&mut scheme, &[]).read(document)?;
        let lacks =
            |line| format!("{}: a marking scheme needs a line such as `{line}`", path.display());
        if scheme.submitted().is_empty() {
            return Err(lacks(";;; submit q1.lisp"));
        } else if scheme.parts().next().is_none() {
            return Err(lacks(";;; part getline: 2 marks"));
        }
        let (submitted, mut taken) = (scheme.submitted(), Vec::new());
        for paper in &mut scheme.papers {
            if paper.submitted.is_empty() {
                paper.submitted = submitted.clone();
            }
            for part in &mut paper.parts {
                while taken.contains(&part.name) {
                    part.name = format!("{} {}", stem(&paper.path), part.name);
                }
                taken.push(part.name.clone());
            }
        }
        Ok(scheme)
    }

    #[cfg(test)]
    pub fn from_text(text: &str) -> Result<Scheme, String> {
        let document = Document::from_bytes(Path::new("s.transcript"), text.as_bytes());
        Scheme::from_document(document.map_err(|error| error.to_string())?)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn bundled(name: &str) -> Option<&'static str> {
    let file_name = Path::new(name).with_extension("transcript");
    SCHEMES.iter().find(|(name, _)| Path::new(name) == file_name).map(|(_, text)| *text)
}

fn find(path: &Path, name: &str) -> Result<Document, String> {
    let document = match bundled(name) {
        Some(text) if !path.is_file() => {
            Document::from_bytes(&Path::new(BUNDLED_PREFIX).join(name), text.as_bytes())
        }
        _ => Document::read(path),
    };
    document.map_err(|error| error.to_string())
}

/// Reads one file, into a paper of its own and those that it includes.
struct Reader<'a> {
    scheme: &'a mut Scheme,
    /// The files whose `include` lines have led here.
    including: &'a [PathBuf],
    paper: Paper,
    /// Where the paper goes among the scheme's.
    position: Option<usize>,
    is_in_trial: bool,
    /// Forbidden before the first part, and so in all.
    forbidden: Vec<String>,
    /// Each solution file with those that it loads, and the line that names it.
    models: Vec<(Vec<File>, usize)>,
}

impl<'a> Reader<'a> {
    fn new(scheme: &'a mut Scheme, including: &'a [PathBuf]) -> Reader<'a> {
        let (paper, forbidden, models) = Default::default();
        Reader { scheme, including, paper, position: None, is_in_trial: false, forbidden, models }
    }

    fn read(mut self, Document { path, transcripts, .. }: Document) -> Result<(), String> {
        self.scheme.sources.push(path.clone());
        self.paper.path = path;
        for transcript in transcripts {
            let mut examples = transcript.examples.into_iter().peekable();
            for comment in transcript.comments {
                while let Some(example) = examples.next_if(|example| example.line < comment.line) {
                    self.add_example(example)?;
                }
                let place = self.paper.place(comment.line);
                directives::parse(&comment.text)
                    .and_then(|found| {
                        found.map_or(Ok(()), |directive| self.obey(directive, comment.line))
                    })
                    .map_err(|problem| format!("{place}: {problem}"))?;
            }
            examples.try_for_each(|example| self.add_example(example))?;
        }
        self.name_models();
        self.check_parts()?;
        let position = self.position.unwrap_or(self.scheme.papers.len());
        self.scheme.papers.insert(position, self.paper);
        Ok(())
    }

    fn add_example(&mut self, example: Example) -> Result<(), String> {
        let is_stray_part = |line: &String| {
            let text =
                line.trim_start().strip_prefix(';').map(|text| text.trim_matches([';', ' ']));
            let directive = text.filter(|_| !line.starts_with(";;;")).map(directives::parse);
            matches!(directive, Some(Ok(Some(Directive::Part { .. } | Directive::Agree { .. }))))
        };
        if let Some(index) = example.expected.iter().position(is_stray_part) {
            let place = self.paper.place(example.expected_offset + index + 1);
            return Err(format!("{place}: start this line with three semicolons, in column 0"));
        }
        match self.paper.trials.last_mut().filter(|_| self.is_in_trial) {
            Some(trial) => trial.examples.push(example),
            None => self.add_step(example, None),
        }
        Ok(())
    }

    fn add_step(&mut self, example: Example, agreement: Option<Agreement>) {
        let part = self.paper.parts.len().checked_sub(1);
        self.paper.steps.push(Step { example, agreement, part });
    }

    fn obey(&mut self, directive: Directive, line: usize) -> Result<(), String> {
        let folder = self.paper.path.with_file_name("");
        match directive {
            Directive::Submit(text) => {
                file_names(text).into_iter().try_for_each(|name| self.submit(name))?
            }
            Directive::Supply(text) if folder.join(text).is_file() => self.supply(text, &folder)?,
            Directive::Supply(text) => {
                file_names(text).into_iter().try_for_each(|name| self.supply(name, &folder))?
            }
            Directive::Model(name) => self.add_model(name, &folder, line)?,
            Directive::Include(name) => self.include(name, &folder)?,
            Directive::Part { name, marks, is_hidden, is_by_hand } => {
                let (name, forbidden) = (name.to_owned(), self.forbidden.clone());
                self.start_part(Part {
                    name,
                    marks,
                    line,
                    is_hidden,
                    is_by_hand,
                    forbidden,
                    ..Part::default()
                })?
            }
            Directive::Trial(name) => {
                self.paper.trials.push(Trial { name: name.to_owned(), examples: Vec::new() });
                self.is_in_trial = true;
            }
            Directive::Agree { count, in_any_order, form } => {
                self.current_part()?;
                let example = Example { line, ..Example::of_form(form) };
                self.add_step(example, Some(Agreement::new(count, in_any_order)));
            }
            Directive::Forbid(names) => self.forbid(names, line),
            Directive::Over(names) if names.iter().all(|name| self.model_defines(name)) => {
                self.current_part()?.lent.extend(names)
            }
            Directive::Over(_) => self.warn(
                line,
                "the model, named above it, does not define all these, so this is only a comment",
            ),
            Directive::NeedsAgreement => self.current_part()?.needs_agreement = true,
        }
        let is_supplied = |name: &&String| {
            self.paper.supplied.iter().any(|(file, _)| names::stands_for(file, name))
        };
        match self.paper.submitted.iter().find(is_supplied) {
            Some(name) => Err(format!("{name} cannot be both submitted and supplied")),
            None => Ok(()),
        }
    }

    fn warn(&mut self, line: usize, warning: &str) {
        self.scheme.warnings.push(format!("{}: {warning}", self.paper.place(line)));
    }

    fn current_part(&mut self) -> Result<&mut Part, String> {
        let part = self.paper.parts.last_mut().filter(|_| !self.is_in_trial);
        part.ok_or_else(|| "this line belongs after a `;;; part` line".to_owned())
    }

    fn start_part(&mut self, part: Part) -> Result<(), String> {
        if self.paper.parts.iter().any(|other| other.name == part.name) {
            return Err(format!("there is already a part called {}", part.name));
        } else if part.is_by_hand && SHEET_KEYS.contains(&&*part.name.to_lowercase()) {
            return Err(format!(
                "the sheet of marks by hand has its own column called {}",
                part.name
            ));
        }
        self.position.get_or_insert(self.scheme.papers.len());
        self.is_in_trial = false;
        self.paper.parts.push(part);
        Ok(())
    }

    fn submit(&mut self, name: &str) -> Result<(), String> {
        if name.contains(['/', '\\', ':']) || names::is_litter(name) {
            return Err(format!("submit takes a file's name with no folder, not {name}"));
        }
        let name = if name.contains('.') { name.into() } else { format!("{name}.lisp") };
        self.paper.submitted.push(name);
        Ok(())
    }

    fn supply(&mut self, name: &str, folder: &Path) -> Result<(), String> {
        let path = folder.join(name);
        let contents = match (fs::read(&path), files::find(name)) {
            (Ok(contents), _) => contents,
            (Err(_), Some(file)) => file.text.into(),
            (Err(error), _) => return Err(format!("cannot supply {}: {error}", path.display())),
        };
        let name = if names::stays_inside(name) { name } else { names::file_name(name) };
        self.paper.supplied.push((name.to_owned(), contents));
        self.scheme.sources.push(path);
        Ok(())
    }

    fn add_model(&mut self, name: &str, folder: &Path, line: usize) -> Result<(), String> {
        let (path, plain_name) = (folder.join(name), name.trim_start_matches(BUNDLED_PREFIX));
        let is_one_file = names::is_lisp(name) && !name.contains(char::is_whitespace);
        let files = match files::exercise(plain_name) {
            Some(exercise) if !path.is_file() => {
                if plain_name == name {
                    self.warn(
                        line,
                        &format!("there is no {}, so the bundled one is the model", path.display()),
                    );
                }
                vec![(exercise.name.to_owned(), exercise.solution.into())]
            }
            _ if !is_one_file && !path.is_file() => return Ok(()),
            _ => with_loaded_files(&path)
                .map_err(|error| format!("cannot read the model {}: {error}", path.display()))?,
        };
        self.scheme.sources.extend(files.iter().skip(1).map(|(name, _)| path.with_file_name(name)));
        self.scheme.sources.push(path);
        self.models.push((files, line));
        Ok(())
    }

    fn model_defines(&self, name: &str) -> bool {
        self.models.iter().any(|(files, _)| files.iter().any(|(_, bytes)| defines(bytes, name)))
    }

    /// Gives each solution file the submitted name that it stands for: its own, or the next free.
    fn name_models(&mut self) {
        let is_taken = |name: &String| self.models.iter().any(|(files, _)| files[0].0 == *name);
        let free: Vec<_> = self.paper.submitted.iter().filter(|name| !is_taken(name)).collect();
        let (mut free, reserved) =
            (free.into_iter(), self.paper.sandbox(Vec::new()).reserved_names());
        for (files, _) in &self.models {
            let (name, bytes) = &files[0];
            let stand_in = if self.paper.submitted.contains(name) { None } else { free.next() };
            self.paper.model.push((stand_in.unwrap_or(name).clone(), bytes.clone()));
            let is_its_own =
                |(name, _): &&File| !reserved.iter().any(|taken| names::stands_for(name, taken));
            self.paper.model.extend(files[1..].iter().filter(is_its_own).cloned());
        }
    }

    fn include(&mut self, name: &str, folder: &Path) -> Result<(), String> {
        let with_extension = folder.join(format!("{name}.transcript"));
        let path = if with_extension.is_file() { with_extension } else { folder.join(name) };
        let is_bundled = bundled(name).is_some() && !names::is_code(name);
        let is_one_file =
            has_extension(&path, "transcript") && (path.is_file() || !name.contains(' '));
        if !is_bundled && !is_one_file {
            return Ok(());
        }
        let identity = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let including = [self.including, &[identity(&self.paper.path)]].concat();
        if including.contains(&identity(&path)) {
            return Err(format!("{name} includes itself"));
        }
        Reader::new(self.scheme, &including).read(find(&path, name)?)
    }

    fn forbid(&mut self, names: Vec<String>, line: usize) {
        let host = Host::new(Silence, MemoryFiles::default());
        let mut lisp = Session::new(Options::default(), host);
        let mut is_operator = |name: &String| {
            let texts = files::with_solutions().map(|(_, text)| text.as_bytes());
            let mut texts = texts.chain(self.paper.supplied.iter().map(|(_, bytes)| &bytes[..]));
            let form = format!("(fboundp (intern {:?}))", name.to_uppercase());
            !["and", "or", "the"].contains(&name.as_str())
                && (lisp.eval(&form).is_ok_and(|values| values == ["T"])
                    || texts.any(|bytes| defines(bytes, name)))
        };
        if let Some(word) = names.iter().find(|name| !is_operator(name)) {
            let warning = format!(
                "`{word}` is not taken for a function or a macro, so this is only a comment"
            );
            return self.warn(line, &warning);
        }
        self.paper
            .parts
            .last_mut()
            .map_or(&mut self.forbidden, |part| &mut part.forbidden)
            .extend(names);
    }

    fn check_parts(&self) -> Result<(), String> {
        let paper = &self.paper;
        let refuse = |line, problem: String| Err(format!("{}: {problem}", paper.place(line)));
        for (files, line) in &self.models {
            if paper.supplied.iter().any(|(_, bytes)| *bytes == files[0].1) {
                return refuse(
                    *line,
                    "the model is also supplied, so a hand-in could read it".into(),
                );
            }
        }
        for (index, part @ Part { name, line, .. }) in paper.parts.iter().enumerate() {
            let steps = &paper.steps[paper.steps_of(Some(index))];
            match (steps.first(), steps.iter().find(|step| step.agreement.is_some())) {
                (None, _) if !part.is_by_hand => {
                    return refuse(*line, format!("the part {name} has no examples"));
                }
                (Some(step), _) if part.is_by_hand => {
                    return refuse(
                        step.example.line,
                        format!("{name} is marked by hand, so it has no examples"),
                    );
                }
                (_, Some(step)) if paper.model.is_empty() => {
                    return refuse(
                        step.example.line,
                        "`agree` needs a line such as `;;; model solution.lisp`".into(),
                    );
                }
                (_, None) if part.needs_agreement => {
                    return refuse(*line, format!("the part {name} has no `agree`"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn defines(file: &[u8], name: &str) -> bool {
    let text = decode(file).unwrap_or_default();
    let mut definitions = syntax::parse(&text).elements().filter_map(|form| form.definition());
    definitions.any(|definition| definition.kind.is_operator() && definition.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_share_out_the_examples_after_the_set_up() {
        let text = ";;; submit q1.lisp, q2.lisp\n;;; Submit your work on time.\n> 0\n\
                    ;;; part a: b: 1 mark\n> 1\n;;; part of the reason: none\n> 2\n\
                    [4]> ;;; Part c: 2.5 Marks\n3\n3";
        let scheme = Scheme::from_text(text).unwrap();
        let names: Vec<_> = scheme.parts().map(|part| &part.name).collect();
        assert_eq!((names, scheme.max_score()), (vec![&"a: b".into(), &"c".into()], 3.5));
        assert_eq!(scheme.submitted(), ["q1.lisp", "q2.lisp"]);
        let steps = [None, Some(0), Some(1)].map(|part| scheme.papers[0].steps_of(part));
        assert_eq!(steps, [0..1, 1..3, 3..4]);
    }

    #[test]
    fn prose_that_starts_as_a_directive_does_stays_a_comment() {
        let text = ";;; submit a\n;;; part a: 1 mark\n> 1\n;;; model answer uses reduce\n\
                    ;;; Model solution\n;;; model: q1.lisp\n;;; model is in q1.lisp\n\
                    ;;; agree with the handout: (f 1)\n;;; agree 2: (f 1) and (f 2)\n\
                    ;;; forbid students to use sort\n;;; forbid the loop\n;;; forbid recursion\n\
                    ;;; include a header\n;;; include q1.lisp\n;;; trial run: easy\n\
                    ;;; over the model's head\n;;; no marks without comments\n> 2";
        let Scheme { papers, .. } = Scheme::from_text(text).unwrap();
        let [Paper { model, steps, parts, trials, .. }] = &papers[..] else { panic!() };
        assert!(model.is_empty() && trials.is_empty() && steps.len() == 2);
        assert!(parts[0].forbidden.is_empty() && parts[0].lent.is_empty());
    }

    #[test]
    fn joined_schemes_keep_their_order_and_tell_their_parts_apart() {
        let text = ";;; include q2\n;;; include hanoi\n;;; part goal: 2 marks, by hand";
        let scheme = Scheme::from_text(text).unwrap();
        let names: Vec<_> = scheme.parts().map(|part| part.name.as_str()).collect();
        assert_eq!((names[0], names[6], names[11]), ("create-word-list", "goal", "s goal"));
        assert_eq!(scheme.max_score(), 27.0);
    }

    #[test]
    fn a_faulty_scheme_is_refused_with_its_line() {
        for (text, message) in [
            (";;; part a: 1 mark\n> 1", ";;; submit"),
            (";;; submit a\n> 1", ";;; part"),
            (";;; submit a\n;;; part a 2 marks\n> 1", ":2: write a part"),
            (";;; submit a\n;;; part a: -2 marks\n> 1", ":2: write a part"),
            (";;; submit a\n;;; part a: 2 marks, secret\n> 1", ":2: write a part"),
            (";;; submit a\n> 1\n;;; part a: 2 marks", ":3: the part a has no examples"),
            (";;; part a: 1 mark\n;;; part a: 1 mark", ":2: there is already"),
            (";;; supply q1.lisp", ":1: cannot supply"),
            (";;; supply minimax.lisp\n;;; submit minimax.lisp", ":2: minimax.lisp cannot be both"),
            ("> 1\n1\n;; part a: 1 mark", ":3: start this line with three"),
            (";;; model lost.lisp", ":1: cannot read the model"),
            (";;; include lost.transcript", ":1: lost.transcript"),
            (";;; part a: 1 mark\n;;; agree 5: (f 1)", ":2: `agree` needs"),
            (";;; part a: 1 mark\n;;; agree 5: (f 1", ":2: the form"),
            (";;; agree 5: (f 1)", ":1: this line belongs after"),
            (";;; part a: 1 mark, by hand\n> 1", ":2: a is marked by hand"),
        ] {
            let error = Scheme::from_text(text).err().unwrap();
            assert!(error.contains(message), "{error}");
        }
    }
}
