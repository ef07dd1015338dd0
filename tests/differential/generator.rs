//! Expands the grammars beside this file into random programs.

use std::collections::HashMap;

const GRAMMAR: &str = concat!(
    include_str!("grammar.txt"),
    include_str!("redefinitions.txt"),
    include_str!("reentry.txt")
);
/// The categories that share the alternatives of `[generic]`.
const GENERIC: [&str; 4] = ["int", "number", "list", "string"];
const FRESH_NAMES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy)]
enum Piece {
    Text(&'static str),
    Category(&'static str),
    /// An index into [`FRESH_NAMES`].
    Name(usize),
    Binding(usize, &'static str),
}

type Rule = Vec<Piece>;

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(text.len()))
}

fn parse_rule(line: &'static str) -> Rule {
    let mut parts = line.split('$');
    let mut rule = vec![Piece::Text(parts.next().unwrap_or_default())];
    for part in parts {
        let (word, rest) = split_word(part);
        let name = FRESH_NAMES.iter().position(|name| *name == word);
        rule.extend(match (name, rest.strip_prefix(':').map(split_word)) {
            (Some(name), Some((category, rest))) => {
                [Piece::Binding(name, category), Piece::Text(rest.trim_start())]
            }
            (Some(name), None) => [Piece::Name(name), Piece::Text(rest)],
            (None, _) if word.is_empty() => [Piece::Text("$"), Piece::Text(rest)],
            (None, _) => [Piece::Category(word), Piece::Text(rest)],
        });
    }
    rule
}

fn categories(rule: &Rule) -> impl Iterator<Item = &'static str> {
    rule.iter().filter_map(|piece| {
        if let Piece::Category(category) = piece { Some(*category) } else { None }
    })
}

pub struct Grammar(HashMap<&'static str, Vec<Rule>>);

impl Grammar {
    pub fn new() -> Grammar {
        let (mut rules, mut category) = (HashMap::<_, Vec<Rule>>::new(), "");
        for line in GRAMMAR
            .lines()
            .filter(|line| !line.is_empty() && *line != "#" && !line.starts_with("# "))
        {
            if let Some(heading) = line.strip_prefix('[') {
                category = heading.trim_end_matches(']');
                continue;
            }
            let alternatives = rules.entry(category).or_default();
            match alternatives.last_mut().filter(|_| line.starts_with(' ')) {
                Some(rule) => rule.extend([vec![Piece::Text("\n")], parse_rule(line)].concat()),
                None => alternatives.push(parse_rule(line)),
            }
        }
        Grammar(rules)
    }

    /// The program with this number, which is all that it depends on.
    pub fn program(&self, number: u64) -> String {
        let mut random = fastrand::Rng::with_seed(number);
        let (start, depths) = match number {
            _ if number % 10 == 9 => ("reentering", 3..=3),
            _ if number % 3 == 2 => ("redefining", 3..=5),
            _ => ("program", 2..=5),
        };
        let depth = random.usize(depths);
        let mut expansion =
            Expansion { grammar: self, random, scope: Vec::new(), names: 0, text: String::new() };
        expansion.expand(start, depth);
        expansion.text
    }

    fn rules(&self, category: &str) -> &[Rule] {
        self.0.get(category).map_or(&[], Vec::as_slice)
    }

    /// Whether the rule uses only categories that are plain lists of words.
    fn is_leaf(&self, rule: &Rule) -> bool {
        categories(rule).all(|category| {
            self.rules(category).iter().all(|rule| categories(rule).next().is_none())
        })
    }
}

struct Expansion<'a> {
    grammar: &'a Grammar,
    random: fastrand::Rng,
    /// The visible names, each with its category.
    scope: Vec<(&'static str, usize)>,
    names: usize,
    text: String,
}

impl<'a> Expansion<'a> {
    fn visible(&self, category: &str) -> Vec<usize> {
        self.scope.iter().filter(|entry| entry.0 == category).map(|entry| entry.1).collect()
    }

    fn choose_rule(&mut self, category: &str, depth: usize) -> Option<&'a Rule> {
        let grammar = self.grammar;
        let is_generic = depth > 0 && GENERIC.contains(&category) && self.random.usize(..4) == 0;
        let exists = |used| {
            used == "same" || !grammar.rules(used).is_empty() || !self.visible(used).is_empty()
        };
        let rules = grammar.rules(if is_generic { "generic" } else { category });
        let usable: Vec<&Rule> = rules.iter().filter(|rule| categories(rule).all(exists)).collect();
        let leaves: Vec<&Rule> =
            usable.iter().copied().filter(|rule| depth == 0 && grammar.is_leaf(rule)).collect();
        self.random.choice(if leaves.is_empty() { usable } else { leaves })
    }

    fn expand(&mut self, category: &'static str, depth: usize) {
        let variable = self.random.choice(self.visible(category));
        let prefers_variable = self.random.usize(..if depth == 0 { 3 } else { 10 }) < 2;
        match (variable, self.choose_rule(category, depth)) {
            (Some(name), rule) if prefers_variable || rule.is_none() => self.write_name(name),
            (_, Some(rule)) => self.follow(rule, category, depth.saturating_sub(1)),
            (_, None) => panic!("the grammar has no category {category}"),
        }
    }

    fn follow(&mut self, rule: &Rule, category: &'static str, depth: usize) {
        let (first_name, outer_scope) = (self.names, self.scope.len());
        self.names += FRESH_NAMES.len();
        for piece in rule {
            match *piece {
                Piece::Text(text) => self.text.push_str(text),
                Piece::Category("same") => self.expand(category, depth),
                Piece::Category(other) => self.expand(other, depth),
                Piece::Name(name) => self.write_name(first_name + name),
                Piece::Binding(name, category) => self.scope.push((category, first_name + name)),
            }
        }
        self.scope.truncate(outer_scope);
    }

    fn write_name(&mut self, name: usize) {
        self.text.push_str(&format!("v{name}"));
    }
}
