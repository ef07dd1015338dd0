//! The lists that are open at some point of a text, and where they put the next line.

use rustc_hash::FxHashMap;

use super::shapes::{self, Role, Shape};
use crate::data::source::SyntaxKind;
use crate::text::syntax::{SyntaxNode, Token, TokenKind};

/// The width of `(loop `.
const LOOP_CLAUSES: usize = 6;

/// What is known of a list from the elements that have begun.
#[derive(Clone)]
pub struct List {
    pub node: SyntaxNode,
    pub column: usize,
    pub line: usize,
    pub begins_line: bool,
    role: Role,
    shape: Shape,
    is_method: bool,
    /// Whether it is one that people put around definitions, and do not indent them for.
    pub is_wrapper: bool,
    count: usize,
    /// Where an argument of a call would go.
    usual: usize,
    /// Whether that is settled, by a first element that is a list.
    is_usual_fixed: bool,
    /// The last line that has any elements, and their columns.
    latest: (usize, Vec<usize>),
    /// The column of the last lambda-list keyword.
    keyword: Option<usize>,
    is_simple_loop: bool,
}

/// Where a token is.
#[derive(Clone, Copy)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub begins_line: bool,
}

impl List {
    /// The column for a line that starts with `next`.
    pub fn indentation(&self, next: &str) -> usize {
        let argument = self.count.checked_sub(1);
        let offset = match (self.shape, argument) {
            (_, None) | (Shape::Aligned(Role::Data), _) => Some(1),
            (Shape::Call | Shape::Aligned(_), _) => None,
            (Shape::Parameters, _) => match self.keyword {
                Some(keyword) if !next.starts_with('&') => return keyword + 2,
                _ => Some(1),
            },
            (Shape::Block { headers, .. } | Shape::Tagged { headers, .. }, Some(argument))
                if argument < headers.len() =>
            {
                headers[argument].0
            }
            (Shape::Block { headers, body, .. }, Some(argument)) => {
                (argument == headers.len()).then_some(body)
            }
            (Shape::Tagged { body, .. }, _) => Some(if is_word(next) { 1 } else { body }),
            (Shape::Loop, Some(0)) if !is_word(next) => Some(1),
            (Shape::Loop, _) => Some(if self.is_simple_loop { 1 } else { LOOP_CLAUSES }),
        };
        offset.map_or(self.usual, |offset| self.column + offset)
    }

    /// Editors disagree about `loop`, so each of their ways of showing its structure is let be.
    pub fn tolerates(&self, column: usize) -> bool {
        let ((line, columns), clauses) = (&self.latest, self.column + LOOP_CLAUSES);
        let (Shape::Loop, Some(above)) = (self.shape, columns.first()) else { return false };
        let is_like_a_body = self.is_simple_loop || self.count == 1;
        (column > self.column + 1 && columns.contains(&column))
            || (column == self.column + 2 && is_like_a_body)
            || (self.count > 1 && column == clauses + 2)
            || (*line > self.line && column == above + 2)
    }

    /// Whether the last line of this list that began with an element began at `column`.
    pub fn continues_at(&self, column: usize) -> bool {
        self.latest.0 > self.line && self.latest.1.first() == Some(&column)
    }

    /// Whether a line at `column` may be in the style that ends a line with `(` or `(list`, and
    /// goes on from the left.
    pub fn is_hanging(&self, column: usize) -> bool {
        let is_bare = self.count <= usize::from(self.role == Role::Form);
        (is_bare && self.role != Role::Parameters) || self.continues_at(column)
    }

    fn begin_element(&mut self, kind: TokenKind, text: &str, place: Place) {
        if place.line != self.latest.0 {
            self.latest = (place.line, Vec::new());
        }
        self.latest.1.push(place.column);
        let is_first_on_line = self.latest.1.len() == 1;
        let is_first_argument = self.count == 1 && !is_first_on_line;
        if !self.is_usual_fixed && (place.begins_line || self.count == 0 || is_first_argument) {
            self.usual = place.column;
        }
        match (self.count, kind) {
            (0, TokenKind::Open) => self.is_usual_fixed = true,
            (1, _) => self.is_simple_loop = !is_word(text),
            (2, TokenKind::Atom) if self.is_method => self.shape = shapes::QUALIFIED_METHOD,
            _ => {}
        }
        self.keyword = text.starts_with('&').then_some(place.column).or(self.keyword);
        self.count += 1;
    }

    fn take_operator(&mut self, name: &str, macros: &FxHashMap<String, Shape>) {
        self.is_method = name == "defmethod";
        self.is_wrapper = shapes::is_wrapper(name);
        self.shape = macros.get(name).copied().or(shapes::of_operator(name)).unwrap_or(self.shape);
    }

    /// The role of the element that has just begun.
    fn role_of_element(&self) -> Role {
        match (self.shape, self.count.checked_sub(2)) {
            (Shape::Aligned(role), _) => role,
            (_, None) if self.role == Role::Choice => Role::Data,
            (Shape::Block { headers, rest, .. }, Some(argument)) => {
                headers.get(argument).map_or(rest, |header| header.1)
            }
            (Shape::Tagged { headers, .. }, Some(argument)) => {
                headers.get(argument).map_or(Role::Form, |header| header.1)
            }
            _ => Role::Form,
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.starts_with(['(', ')', '"', '\'', '`', ',', '#', ';'])
}

#[derive(Clone)]
pub struct Nesting {
    /// Outermost first.
    pub open: Vec<List>,
    /// The lists that the parentheses since the last element have closed, innermost first.
    pub just_closed: Vec<List>,
    macros: FxHashMap<String, Shape>,
}

impl Nesting {
    /// The state at the start of a text.
    pub fn new(root: &SyntaxNode) -> Nesting {
        Nesting { open: Vec::new(), just_closed: Vec::new(), macros: shapes::of_macros(root) }
    }

    pub fn indentation(&self, next: &str) -> usize {
        self.open.last().map_or(0, |list| list.indentation(next))
    }

    /// Moves past a token.
    pub fn take(&mut self, token: &Token, place: Place) {
        match token.kind {
            TokenKind::Comment => return,
            TokenKind::Close => return self.just_closed.extend(self.open.pop()),
            _ => self.just_closed.clear(),
        }
        let Some(parent) = token.node.parent() else { return };
        // The form that `#+` guards is laid out as an element in its own right.
        let is_element = match parent.kind() {
            SyntaxKind::Prefixed => false,
            SyntaxKind::Conditional => parent.operand().as_ref() == Some(&token.node),
            _ => true,
        };
        if parent.kind() == SyntaxKind::Root {
            // An earlier form may never have been closed.
            self.open.clear();
        }
        if is_element && let Some(list) = self.open.last_mut() {
            list.begin_element(token.kind, token.text(), place);
            if (list.count, token.kind, list.role) == (1, TokenKind::Atom, Role::Form) {
                list.take_operator(&token.node.name(), &self.macros);
            }
        }
        if token.kind == TokenKind::Open {
            self.open_list(&token.node, if is_element { "" } else { parent.prefix() }, place);
        }
    }

    fn open_list(&mut self, node: &SyntaxNode, prefix: &str, place: Place) {
        let Place { line, column, begins_line } = place;
        let role = match prefix {
            "'" | "‘" | "’" | "#" => Role::Data,
            "," | ",@" | ",." | "#'" | "#." => Role::Form,
            _ => self.open.last().map_or(Role::Form, List::role_of_element),
        };
        // Quoted code is laid out as code, wherever an operator shows that it is code.
        let is_inside_data = role == Role::Data && prefix.is_empty();
        self.open.push(List {
            node: node.clone(),
            column,
            line,
            begins_line,
            role: if is_inside_data { Role::Form } else { role },
            shape: shapes::of_role(role),
            is_method: false,
            is_wrapper: false,
            count: 0,
            usual: column + 1,
            is_usual_fixed: false,
            latest: (line, Vec::new()),
            keyword: None,
            is_simple_loop: false,
        });
    }
}
