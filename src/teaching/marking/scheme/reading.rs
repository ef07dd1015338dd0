//! Builds a scheme by obeying its directives in order.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::directives::{self, Directive, file_names};
use super::folder::{Assignment, HANDOUT, PRIVATE, SCHEME, folder_of};
use super::{Paper, Part, Scheme, Step, Task, Trial, migration, slips, validation};
use crate::data::source::BUNDLED_PREFIX;
use crate::host::files::MemoryFiles;
use crate::host::{Host, Silence};
use crate::runtime::Options;
use crate::session::Session;
use crate::teaching::class::names;
use crate::teaching::confinement::insulation::{helper_names, variable_names};
use crate::teaching::confinement::{File, top_level_forms, with_loaded_files};
use crate::teaching::course::files;
use crate::teaching::marking::agreement::Case;
use crate::teaching::marking::secrecy;
use crate::teaching::transcript::document::has_extension;
use crate::teaching::transcript::parse::{Comment, Example, Transcript};
use crate::teaching::unit_tests;
use crate::text::reader::decode::decode;

impl Scheme {
    /// Reads an assignment's folder or a lone scheme, or else the bundled assignment of that name.
    pub fn read(path: &Path) -> Result<Scheme, String> {
        let scheme = Scheme::of(Assignment::open(path, &path.to_string_lossy())?)?;
        Ok(Scheme { folder: folder_of(path), ..scheme })
    }

    pub fn of(assignment: Assignment) -> Result<Scheme, String> {
        let path = assignment.document.path.clone();
        let mut scheme = Scheme { name: assignment.name.clone(), ..Scheme::default() };
        Reader::read(&mut scheme, assignment, &[])?;
        validation::complete(&mut scheme).map_err(|lack| format!("{}: {lack}", path.display()))?;
        Ok(scheme)
    }
}

/// Reads one file, into a paper of its own and those that it includes.
struct Reader<'a> {
    scheme: &'a mut Scheme,
    /// The files whose `@include` lines have led here.
    including: &'a [PathBuf],
    paper: Paper,
    has_roles: bool,
    is_migrating: bool,
    /// Where the paper goes among the scheme's.
    position: Option<usize>,
    is_in_trial: bool,
    /// What has been said before the first part, and so holds for all.
    defaults: Part,
    /// The hint for the next example, and its line.
    hint: Option<(String, usize)>,
    /// The files that `@model` lines name. The rest of the model is what these load.
    main_models: Vec<String>,
    /// What some comments become in an assignment's folder. `None` drops the line.
    rewritten: BTreeMap<usize, Option<String>>,
    /// It knows which names are standard functions and macros.
    lisp: OnceCell<RefCell<Session>>,
}

impl Reader<'_> {
    fn read(
        scheme: &mut Scheme,
        assignment: Assignment,
        including: &[PathBuf],
    ) -> Result<(), String> {
        scheme.sources.extend(assignment.paths());
        let Assignment { name, mut document, has_roles, handout, model, private } = assignment;
        let path = document.path.clone();
        let mut reader = Reader {
            scheme,
            including,
            paper: Paper { name, path, supplied: handout, model, private, ..Paper::default() },
            has_roles,
            is_migrating: !has_roles && migration::is_needed(&document),
            position: None,
            is_in_trial: false,
            defaults: Part::default(),
            hint: None,
            main_models: Vec::new(),
            rewritten: BTreeMap::new(),
            lisp: OnceCell::new(),
        };
        for transcript in std::mem::take(&mut document.transcripts) {
            reader.read_transcript(transcript)?;
        }
        for (number, line) in document.numbered_lines() {
            reader.paper.text += &match reader.rewritten.get(&number) {
                None => format!("{line}\n"),
                Some(None) => continue,
                Some(Some(text)) => format!("{};;; {text}\n", &line[..line.find(';').unwrap_or(0)]),
            };
        }
        reader.finish()
    }

    fn read_transcript(&mut self, transcript: Transcript) -> Result<(), String> {
        let mut examples = transcript.examples.into_iter().peekable();
        for Comment { line, text } in transcript.comments {
            while let Some(example) = examples.next_if(|example| example.line < line) {
                self.add_example(example)?;
            }
            let place = self.paper.place(line);
            self.read_comment(text, line).map_err(|problem| format!("{place}: {problem}"))?;
        }
        examples.try_for_each(|example| self.add_example(example))?;
        match transcript.near_comments.iter().find(|comment| self.is_meant(&comment.text)) {
            Some(comment) => Err(format!(
                "{}: start this line with three semicolons, in column 0",
                self.paper.place(comment.line)
            )),
            None => Ok(()),
        }
    }

    /// Whether a line that lacks its semicolons is a directive, and not what a program printed.
    fn is_meant(&self, text: &str) -> bool {
        let could_be_printed = |directive: &Directive| matches!(directive, Directive::Hint(_));
        let fits = |directive: &Directive| !could_be_printed(directive) && self.fits(directive);
        match text.strip_prefix('@') {
            _ if self.is_migrating && !migration::knows(text) => false,
            Some(text) => slips::intended(text, &|_| true).is_some(),
            None => slips::intended(text, &fits).is_some(),
        }
    }

    fn read_comment(&mut self, mut text: String, line: usize) -> Result<(), String> {
        if self.is_migrating {
            let migrated = migration::migrate(&text, &|directive| self.fits(directive))?;
            migrated.warning.into_iter().for_each(|warning| self.warn(line, warning));
            if migrated.text != text {
                self.rewritten.insert(line, Some(migrated.text.clone()));
            }
            text = migrated.text;
        }
        if let Some(directive) = text.strip_prefix('@') {
            return self.obey(directives::parse(directive.trim_start())?, line);
        }
        if slips::intended(&text, &|directive| self.fits(directive)).is_some() {
            return Err("a directive starts with `;;; @`. If this is a comment, reword it".into());
        }
        if let Ok(part) = self.current_part() {
            part.guidance.push(text);
        }
        Ok(())
    }

    /// Whether a directive makes sense here. Prose that starts with the same word does not.
    fn fits(&self, directive: &Directive) -> bool {
        let is_one_word = |text: &str| !text.contains(char::is_whitespace);
        match directive {
            Directive::Supply(text) => file_names(text).is_some() || self.beside(text).is_file(),
            Directive::Model(name) => {
                names::is_lisp(name) && is_one_word(name) || self.beside(name).is_file()
            }
            Directive::Include(name) => {
                let path = self.included_path(name);
                path.join(SCHEME).is_file()
                    || has_extension(&path, "transcript") && (path.is_file() || is_one_word(name))
                    || Assignment::bundled(name).is_some()
            }
            Directive::Forbid(names) | Directive::Only(names) => names.iter().all(|name| {
                !["and", "or", "the"].contains(&name.as_str()) && self.is_operator(name)
            }),
            Directive::Over(names) => names.iter().all(|name| defines(&self.paper.model, name)),
            Directive::Needs(name) => self.paper.parts.iter().any(|part| part.name == *name),
            Directive::Share(names) => {
                let defined = self
                    .paper
                    .forms()
                    .flat_map(|form| [helper_names(&form), variable_names(&form)]);
                let defined: Vec<String> = defined.flatten().collect();
                names.iter().all(|name| defined.contains(name))
            }
            Directive::Tests(file) => is_one_word(file),
            Directive::Checks(_) | Directive::Exempt(..) => false,
            _ => true,
        }
    }

    fn obey(&mut self, directive: Directive, line: usize) -> Result<(), String> {
        match directive {
            Directive::Submit(names) => names.into_iter().try_for_each(|name| self.submit(name))?,
            Directive::Supply(text) => {
                let names = file_names(text).filter(|_| !self.beside(text).is_file());
                names.unwrap_or(vec![text]).into_iter().try_for_each(|name| self.supply(name))?;
                self.rewritten.insert(line, None);
            }
            Directive::Model(name) => self.add_model(name, line)?,
            Directive::Include(name) => self.include(name, line)?,
            Directive::Part { name, marks, is_hidden, is_by_hand } => {
                let Part { bans, arguments_may_change, .. } = &self.defaults;
                let part = Part {
                    name: name.into(),
                    marks,
                    line,
                    is_hidden,
                    is_by_hand,
                    ..Part::default()
                };
                self.start_part(Part {
                    bans: bans.clone(),
                    arguments_may_change: *arguments_may_change,
                    ..part
                })?;
            }
            Directive::Trial(name) => {
                self.paper.trials.push(Trial { name: name.to_owned(), examples: Vec::new() });
                self.is_in_trial = true;
            }
            Directive::Tests(file) => self.add_unit_tests(file, line)?,
            Directive::Agree(agreement, form) => {
                self.ask(Task::Agreement(agreement), form, line)?
            }
            Directive::Recorded(agreement) => self.ask(Task::Agreement(agreement), "", line)?,
            Directive::Measure(measure, form) => self.ask(Task::Measure(measure), form, line)?,
            Directive::Threshold(threshold) => {
                let part = self.paper.parts.len().checked_sub(1);
                let measure = self.paper.steps.last().filter(|step| {
                    step.part == part && matches!(step.task, Task::Measure(_) | Task::Threshold(_))
                });
                let form = measure
                    .ok_or("this line belongs after a `;;; @measure` line")?
                    .example
                    .source();
                self.ask(Task::Threshold(threshold), &form, line)?;
            }
            Directive::Beat(contest) => {
                contest.check(&self.paper)?;
                // This is what a match calls, so it tells which functions the part's bans are for.
                self.ask(Task::Contest(contest), "(minimax-a-b *start* 0 'x)", line)?
            }
            Directive::NeedsAgreement => self.current_part()?.needs_agreement = true,
            Directive::ArgumentsMayChange => self.part_or_defaults().arguments_may_change = true,
            Directive::Needs(name) => {
                let earlier = self.paper.parts.split_last().map_or(&[][..], |(_, earlier)| earlier);
                let index = earlier.iter().position(|part| part.name == name && !part.is_by_hand);
                let index =
                    index.ok_or(format!("no earlier part with examples is called {name}"))?;
                self.current_part()?.prerequisites.push(index);
            }
            Directive::Hint(text) => {
                self.current_part()?;
                let earlier = self.hint.take().map_or(String::new(), |(hint, _)| hint + " ");
                self.hint = Some((earlier + text, line));
            }
            Directive::Forbid(names) => {
                let names = self.operators(names)?;
                self.part_or_defaults().bans.forbidden.extend(names);
            }
            Directive::Only(names) => {
                let names = self.operators(names)?;
                self.part_or_defaults().bans.only.get_or_insert_default().extend(names);
            }
            Directive::Over(names) => {
                if let Some(name) = names.iter().find(|name| !defines(&self.paper.model, name)) {
                    return Err(format!("the model does not define {name}"));
                }
                self.current_part()?.lent.extend(names);
            }
            Directive::Share(names) => self.paper.shared.extend(names),
            Directive::Due(time) => self.scheme.late_policy.due = Some(time),
            Directive::Late(penalty) => self.scheme.late_policy.penalty = Some(penalty),
            Directive::Checks(name) => {
                (self.paper.is_public, self.scheme.name) = (true, name.into())
            }
            Directive::Exempt(definition, names) => {
                drop(self.paper.exempt.insert(definition, names))
            }
            Directive::Withheld(count) => self.current_part()?.withheld = count,
        }
        Ok(())
    }

    fn add_example(&mut self, example: Example) -> Result<(), String> {
        let place = self.paper.place(example.line);
        if let Some(trial) = self.paper.trials.last_mut().filter(|_| self.is_in_trial) {
            trial.examples.push(example);
        } else if let Some(Step { task: Task::Agreement(recorded), example: calls, .. }) =
            self.paper.steps.last_mut()
            && calls.forms.first().is_some_and(String::is_empty)
            && recorded.cases.len() < recorded.count
        {
            recorded
                .cases
                .push(Case::recorded(&example).ok_or(format!("{place}: this is not a call"))?);
            calls.forms.extend(example.forms);
        } else {
            let task = if self.paper.parts.is_empty() { Task::SetUp } else { Task::Example };
            self.add_step(task, example);
        }
        Ok(())
    }

    /// Makes an example of each test in a file.
    fn add_unit_tests(&mut self, file: &str, line: usize) -> Result<(), String> {
        let is_hidden = self.current_part()?.is_hidden;
        self.supply(file)?;
        let Paper { supplied, private, .. } = &self.paper;
        let mut files = supplied.iter().chain(private.iter().filter(|_| is_hidden));
        let (_, bytes) = (files.find(|(name, _)| name == file))
            .ok_or(format!("{file} is in {PRIVATE}/, so only a hidden part can use it"))?;
        let tests = unit_tests::defined_in(&decode(bytes).map_err(|why| format!("{file}: {why}"))?);
        if tests.is_empty() {
            return Err(format!("{file} has no TEST, DEF-TEST or DEFINE-TEST at its top level"));
        }
        for test in tests {
            let form = unit_tests::running_by_name(file, &test.name);
            let expected = vec!["T".to_owned()];
            self.add_step(Task::Example, Example { line, expected, ..Example::of_form(&form) });
            let step = self.paper.steps.last_mut().expect("a step has just been added");
            step.unit_test = Some(test.definition.text().to_owned());
        }
        Ok(())
    }

    /// Adds the step that a directive stands for.
    fn ask(&mut self, task: Task, form: &str, line: usize) -> Result<(), String> {
        self.current_part()?;
        self.add_step(task, Example { line, ..Example::of_form(form) });
        Ok(())
    }

    fn add_step(&mut self, task: Task, example: Example) {
        let (part, hint) = (self.paper.parts.len().checked_sub(1), self.hint.take());
        let hint = hint.map(|(text, _)| text);
        self.paper.steps.push(Step {
            example,
            task,
            part,
            hint,
            is_secret: false,
            unit_test: None,
        });
    }

    fn warn(&mut self, line: usize, warning: &str) {
        self.scheme.warnings.push(format!("{}: {warning}", self.paper.place(line)));
    }

    fn current_part(&mut self) -> Result<&mut Part, String> {
        let part = self.paper.parts.last_mut().filter(|_| !self.is_in_trial);
        part.ok_or_else(|| "this line belongs after a `part` line".to_owned())
    }

    fn part_or_defaults(&mut self) -> &mut Part {
        self.paper.parts.last_mut().unwrap_or(&mut self.defaults)
    }

    fn start_part(&mut self, part: Part) -> Result<(), String> {
        if let Some((_, line)) = self.hint {
            return Err(format!("the hint on line {line} has no example after it"));
        }
        validation::check_name(&part, &self.paper)?;
        self.position.get_or_insert(self.scheme.papers.len());
        self.is_in_trial = false;
        self.paper.parts.push(part);
        Ok(())
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.paper.path.with_file_name("").join(name)
    }

    fn submit(&mut self, name: &str) -> Result<(), String> {
        if name.contains(['/', '\\', ':']) || names::is_litter(name) {
            return Err(format!("submit takes a file's name with no folder, not {name}"));
        }
        let name = if name.contains('.') { name.into() } else { format!("{name}.lisp") };
        if let Some(index) = self.paper.supplied.iter().position(|(file, _)| *file == name)
            && self.has_roles
        {
            self.paper.starters.push(self.paper.supplied.remove(index));
        }
        self.paper.submitted.push(name);
        validation::check_roles(&self.paper)
    }

    fn supply(&mut self, name: &str) -> Result<(), String> {
        let mut known = self.paper.supplied.iter().chain(&self.paper.private);
        let path = self.beside(name);
        let contents = match (fs::read(&path), files::find(name)) {
            _ if known.any(|(file, _)| file == name) => return Ok(()),
            (Ok(contents), _) if !self.has_roles => contents,
            (_, Some(file)) => file.text.into(),
            (Err(error), _) if !self.has_roles => {
                return Err(format!("cannot supply {}: {error}", path.display()));
            }
            _ => {
                return Err(format!("put {name} in {HANDOUT}/, or in {PRIVATE}/ for hidden parts"));
            }
        };
        let name = if names::stays_inside(name) { name } else { names::file_name(name) };
        self.paper.supplied.push((name.to_owned(), contents));
        self.scheme.sources.push(path);
        validation::check_roles(&self.paper)
    }

    fn add_model(&mut self, name: &str, line: usize) -> Result<(), String> {
        self.rewritten.insert(line, None);
        let (path, plain_name) = (self.beside(name), name.trim_start_matches(BUNDLED_PREFIX));
        let in_folder = name.trim_start_matches("model/");
        if self.has_roles && self.paper.model.iter().any(|(file, _)| file == in_folder) {
            self.main_models.push(in_folder.to_owned());
            return Ok(());
        }
        let files = match files::exercise(plain_name) {
            Some(exercise) if !path.is_file() => {
                if plain_name == name {
                    let absence = format!("there is no {}", path.display());
                    self.warn(line, &format!("{absence}, so the bundled one is the model"));
                }
                vec![(exercise.name.to_owned(), exercise.solution.into())]
            }
            _ => with_loaded_files(&path)
                .map_err(|error| format!("cannot read the model {}: {error}", path.display()))?,
        };
        self.scheme.sources.extend(files.iter().map(|(name, _)| path.with_file_name(name)));
        self.main_models.push(files[0].0.clone());
        self.paper.model.extend(files);
        Ok(())
    }

    /// An included assignment is beside the scheme, or beside the scheme's folder.
    fn included_path(&self, name: &str) -> PathBuf {
        let (plain, sibling) = (self.beside(name), self.beside(&format!("../{name}")));
        let with_extension = self.beside(&format!("{name}.transcript"));
        if with_extension.is_file() {
            with_extension
        } else if self.has_roles && !plain.exists() && sibling.join(SCHEME).is_file() {
            sibling
        } else {
            plain
        }
    }

    fn include(&mut self, name: &str, line: usize) -> Result<(), String> {
        let assignment = Assignment::open(&self.included_path(name), name)?;
        let identity = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let including = [self.including, &[identity(&self.paper.path)]].concat();
        if including.contains(&identity(&assignment.document.path)) {
            return Err(format!("{name} includes itself"));
        }
        self.rewritten.insert(line, Some(format!("@include {}", assignment.name)));
        Reader::read(self.scheme, assignment, &including)
    }

    /// Whether it names a standard function or macro, or one that the teacher's files define.
    fn is_operator(&self, name: &str) -> bool {
        let start = || Session::new(Options::default(), Host::new(Silence, MemoryFiles::default()));
        let mut lisp = self.lisp.get_or_init(|| RefCell::new(start())).borrow_mut();
        let answer = lisp.eval(&format!("(fboundp (intern {:?}))", name.to_uppercase()));
        let course = || {
            Vec::from_iter(files::with_solutions().map(|(file, text)| (file.into(), text.into())))
        };
        answer.is_ok_and(|values| values == ["T"])
            || defines(&self.paper.supplied, name)
            || defines(&self.paper.starters, name)
            || defines(&course(), name)
    }

    fn operators(&self, names: Vec<String>) -> Result<Vec<String>, String> {
        match names.iter().find(|name| !self.is_operator(name)) {
            Some(name) => Err(format!("{name} is not a function or a macro")),
            None => Ok(names),
        }
    }

    fn finish(mut self) -> Result<(), String> {
        let paper = &mut self.paper;
        if let Some((_, line)) = self.hint {
            return Err(format!("{}: this hint has no example after it", paper.place(line)));
        }
        if !self.has_roles {
            secrecy::withhold_hidden_files(paper);
        }
        if self.is_migrating {
            migration::share_variables(paper);
        }
        validation::name_models(paper, self.main_models)?;
        validation::check_parts(paper)?;
        let position = self.position.unwrap_or(self.scheme.papers.len());
        self.scheme.papers.insert(position, self.paper);
        Ok(())
    }
}

fn defines(files: &[File], name: &str) -> bool {
    let mut definitions = top_level_forms(files).into_iter().filter_map(|form| form.definition());
    definitions.any(|definition| definition.kind.is_operator() && definition.name == name)
}
