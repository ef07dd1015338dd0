//! Control strings, parsed into a tree of directives.

use std::ops::Range;

use crate::data::error::{Error, Fault, Result};

/// Brackets nest only this deep, so that parsing and running them can recurse.
const DEEPEST_NESTING: usize = 100;

pub struct Control {
    pub source: Box<[char]>,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(String),
    Directive(Directive),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Absent,
    Integer(i64),
    Character(char),
    /// `V`
    NextArgument,
    /// `#`
    ArgumentCount,
}

pub struct Directive {
    /// In upper case.
    pub letter: char,
    pub colon: bool,
    pub at: bool,
    pub parameters: Vec<Parameter>,
    /// Where it is in the control string.
    pub span: Range<usize>,
    /// For an opening bracket, what lies between it and its partner.
    pub clauses: Vec<Clause>,
}

pub struct Clause {
    pub pieces: Vec<Piece>,
    /// The `~;` or closing bracket after the pieces.
    pub end: Directive,
}

/// An error that names a directive and shows where it is.
#[cold]
pub fn mistake(source: &[char], span: &Range<usize>, problem: &str) -> Error {
    const CONTEXT: usize = 40;
    let shown = |range: Range<usize>| {
        source[range].iter().map(|&c| if c.is_control() { ' ' } else { c }).collect::<String>()
    };
    let (start, end) = (span.start.saturating_sub(CONTEXT), source.len().min(span.end + CONTEXT));
    let before = format!("{}{}", if start > 0 { "..." } else { "\"" }, shown(start..span.start));
    let after =
        format!("{}{}", shown(span.start..end), if end < source.len() { "..." } else { "\"" });
    let marks = format!("{}{}", " ".repeat(before.chars().count()), "^".repeat(span.len()));
    Fault::BadDirective {
        directive: shown(span.clone()),
        problem: problem.into(),
        before,
        after,
        marks,
    }
    .raise()
}

pub fn parse(source: Box<[char]>) -> Result<Control> {
    let mut parser = Parser { source: &source, position: 0 };
    match parser.pieces(0)? {
        (_, Some(stray)) if stray.letter == ';' => {
            Err(parser.mistake(&stray, "belongs inside ~[...~] or ~<...~>"))
        }
        (_, Some(stray)) => Err(parser.mistake(&stray, "closes nothing")),
        (pieces, None) => Ok(Control { source, pieces }),
    }
}

struct Parser<'a> {
    source: &'a [char],
    position: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.source.get(self.position).copied()
    }

    fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|character| is_wanted(*character)).inspect(|_| self.position += 1)
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.take_if(&is_wanted)).collect()
    }

    fn mistake(&self, directive: &Directive, problem: &str) -> Error {
        mistake(self.source, &directive.span, problem)
    }

    /// The pieces up to the end of the string, or up to a directive that ends a clause.
    fn pieces(&mut self, depth: usize) -> Result<(Vec<Piece>, Option<Directive>)> {
        let mut pieces = Vec::new();
        loop {
            push_text(&mut pieces, &self.take_while(|character| character != '~'));
            if self.peek().is_none() {
                return Ok((pieces, None));
            }
            let mut directive = self.directive()?;
            match directive.letter {
                ';' | ')' | ']' | '}' | '>' => return Ok((pieces, Some(directive))),
                '%' if directive.parameters.is_empty() => push_text(&mut pieces, "\n"),
                '\n' => {
                    let indentation =
                        self.take_while(|character| character.is_whitespace() && character != '\n');
                    push_text(&mut pieces, if directive.at { "\n" } else { "" });
                    push_text(&mut pieces, if directive.colon { &indentation } else { "" });
                }
                _ => {
                    self.add_clauses(&mut directive, depth)?;
                    pieces.push(Piece::Directive(directive));
                }
            }
        }
    }

    fn add_clauses(&mut self, opener: &mut Directive, depth: usize) -> Result<()> {
        let closer = match opener.letter {
            '(' => ')',
            '[' => ']',
            '{' => '}',
            '<' => '>',
            _ => return Ok(()),
        };
        if depth == DEEPEST_NESTING {
            return Err(self.mistake(opener, "is nested too deeply"));
        }
        loop {
            let (pieces, end) = self.pieces(depth + 1)?;
            let end = end
                .ok_or_else(|| self.mistake(opener, &format!("is never closed with ~{closer}")))?;
            let is_closed = end.letter == closer;
            let is_divider = end.letter == ';' && matches!(closer, ']' | '>');
            if !is_closed && !is_divider {
                return Err(self.mistake(&end, &format!("comes where ~{closer} is expected")));
            }
            opener.clauses.push(Clause { pieces, end });
            if is_closed {
                return self.check_clauses(opener);
            }
        }
    }

    fn check_clauses(&self, opener: &Directive) -> Result<()> {
        let problem = match (opener.letter, opener.colon, opener.at, opener.clauses.len()) {
            ('[', true, true, _) => "cannot take both : and @",
            ('[', true, false, count) if count != 2 => "needs two clauses, divided by ~;",
            ('[', false, true, count) if count != 1 => "takes only one clause",
            _ => return Ok(()),
        };
        Err(self.mistake(opener, problem))
    }

    fn directive(&mut self) -> Result<Directive> {
        let start = self.position;
        self.position += 1;
        let mut parameters = vec![self.parameter()];
        while self.take_if(|character| character == ',').is_some() {
            parameters.push(self.parameter());
        }
        parameters.pop_if(|last| *last == Parameter::Absent);
        let modifiers = self.take_while(|character| matches!(character, ':' | '@'));
        let letter = self.take_if(|_| true).map(|letter| letter.to_ascii_uppercase());
        let is_whole = letter != Some('/') || {
            self.take_while(|character| character != '/');
            self.take_if(|_| true).is_some()
        };
        let span = start..self.position;
        let Some(letter) = letter.filter(|_| is_whole) else {
            return Err(mistake(
                self.source,
                &span,
                "is cut off by the end of the string; ~~ prints a tilde",
            ));
        };
        match most_parameters(letter) {
            None => Err(mistake(self.source, &span, "does not exist")),
            Some(most) if parameters.len() > most => {
                Err(mistake(self.source, &span, &format!("takes at most {most} parameters")))
            }
            Some(_) => {
                let (colon, at) = (modifiers.contains(':'), modifiers.contains('@'));
                Ok(Directive { letter, colon, at, parameters, span, clauses: Vec::new() })
            }
        }
    }

    fn parameter(&mut self) -> Parameter {
        match self.take_if(|character| {
            matches!(character, 'v' | 'V' | '#' | '\'' | '+' | '-' | '0'..='9')
        }) {
            None => Parameter::Absent,
            Some('v' | 'V') => Parameter::NextArgument,
            Some('#') => Parameter::ArgumentCount,
            Some('\'') => self.take_if(|_| true).map_or(Parameter::Absent, Parameter::Character),
            Some(first) => {
                let digits = self.take_while(|character| character.is_ascii_digit());
                let add =
                    |total: i64, digit: u32| total.saturating_mul(10).saturating_add(digit.into());
                let size = std::iter::once(first)
                    .chain(digits.chars())
                    .filter_map(|digit| digit.to_digit(10))
                    .fold(0, add);
                let size = size.min(crate::data::heap::MOST_POSITIVE_FIXNUM);
                Parameter::Integer(if first == '-' { -size } else { size })
            }
        }
    }
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}

/// `None` if there is no such directive.
fn most_parameters(letter: char) -> Option<usize> {
    Some(match letter {
        '.' | 'C' | 'P' | 'W' | '?' | '_' | '(' | ')' | ']' | '}' | '>' | '\n' => 0,
        '%' | '&' | '|' | '~' | '*' | 'I' | '[' | '{' => 1,
        'T' | ';' => 2,
        '^' => 3,
        'A' | 'S' | 'D' | 'B' | 'O' | 'X' | '$' | '<' => 4,
        'R' | 'F' => 5,
        'E' | 'G' | '/' => super::MOST_PARAMETERS,
        _ => return None,
    })
}
