//! A node of the tree, and the ways from it to its relatives.

use std::ops::Range;
use std::rc::Rc;

use super::builder;
use crate::data::Image;
use crate::data::error::diagnostic::Span;
use crate::data::heap::Value;
use crate::data::source::{Site, Source, SyntaxEntry, SyntaxKind};

/// A form, a comment, or a whole text. It is cheap to clone, and keeps its source alive.
#[derive(Clone)]
pub struct SyntaxNode {
    pub source: Rc<Source>,
    /// The offsets of its bytes in the source's text.
    pub range: Range<usize>,
    index: usize,
}

/// The root of the tree of a text that belongs to no program.
pub fn parse(text: &str) -> SyntaxNode {
    SyntaxNode::root(&Rc::new(Source::detached(text)))
}

/// The text of each element of the list that a text starts with. None if it starts otherwise.
pub fn element_texts(text: &str) -> Vec<&str> {
    let elements = parse(text).element(0).into_iter().flat_map(|list| list.elements());
    elements.map(|element| &text[element.range]).collect()
}

impl PartialEq for SyntaxNode {
    fn eq(&self, other: &SyntaxNode) -> bool {
        Rc::ptr_eq(&self.source, &other.source) && self.index == other.index
    }
}

/// Finding a node.
impl SyntaxNode {
    /// A source's tree is built when it is first asked for, so a correct program never has one.
    pub fn root(source: &Rc<Source>) -> SyntaxNode {
        SyntaxNode { source: Rc::clone(source), range: 0..source.text.len(), index: 0 }
    }

    /// The form, or the element of one, that a site names.
    pub fn at(image: &Image, site: Site) -> Option<SyntaxNode> {
        let (source, offset) = image.sources.find(site)?;
        let form = SyntaxNode::root(&source).node_at(offset);
        Some(site.element_index().and_then(|index| form.element(index)).unwrap_or(form))
    }

    /// The text that a list was read from.
    pub fn of(image: &Image, form: Value) -> Option<SyntaxNode> {
        SyntaxNode::at(image, image.sources.site_of(form)?)
    }

    /// The innermost node of the same source that holds the byte at `offset`.
    pub fn node_at(&self, offset: usize) -> SyntaxNode {
        let last_begun = self.entries().partition_point(|entry| entry.start as usize <= offset) - 1;
        let mut outwards = self.relative(last_begun).with_ancestors();
        outwards.find(|node| offset < node.range.end).unwrap_or_else(|| self.relative(0))
    }

    /// The lists that are open at a cursor, innermost first.
    pub fn lists_around(&self, cursor: usize) -> impl Iterator<Item = SyntaxNode> + use<> {
        let before = self.node_at(cursor.saturating_sub(1));
        before.with_ancestors().filter(move |node| {
            let has_ended = node.is_closed() && node.range.end <= cursor;
            node.is_list() && node.range.start < cursor && !has_ended
        })
    }

    /// The atom that a cursor is in or beside.
    pub fn atom_at(&self, cursor: usize) -> Option<SyntaxNode> {
        let beside = [self.node_at(cursor.saturating_sub(1)), self.node_at(cursor)];
        beside.into_iter().find(SyntaxNode::is_atom)
    }

    fn entries(&self) -> &[SyntaxEntry] {
        self.source.syntax.get_or_init(|| builder::build(&self.source.text))
    }

    fn entry(&self) -> SyntaxEntry {
        self.entries()[self.index]
    }

    fn relative(&self, index: usize) -> SyntaxNode {
        let SyntaxEntry { start, end, .. } = self.entries()[index];
        SyntaxNode { source: Rc::clone(&self.source), range: start as usize..end as usize, index }
    }
}

/// Moving about the tree.
impl SyntaxNode {
    pub fn parent(&self) -> Option<SyntaxNode> {
        (self.index > 0).then(|| self.relative(self.entry().parent as usize))
    }

    /// Itself, its parent, and so on up to the root.
    pub fn with_ancestors(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        std::iter::successors(Some(self.clone()), SyntaxNode::parent)
    }

    /// The lists around it, innermost first.
    pub fn enclosing(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        self.with_ancestors().skip(1).filter(SyntaxNode::is_list)
    }

    pub fn is_top_level(&self) -> bool {
        self.index > 0 && self.entry().parent == 0
    }

    /// The top-level form that it is a part of. For the root, that is the root.
    pub fn top_level(&self) -> SyntaxNode {
        self.with_ancestors().find(SyntaxNode::is_top_level).unwrap_or_else(|| self.clone())
    }

    /// All that is directly inside it, comments too.
    pub fn children(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        self.siblings_from(self.index + 1, self.entry().after as usize)
    }

    /// The forms that follow it in its list, or in its file.
    pub fn later_forms(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        let end = self.entries()[self.entry().parent as usize].after;
        self.siblings_from(self.entry().after as usize, end as usize).filter(SyntaxNode::is_form)
    }

    /// The form just before it in its list, or in its file.
    pub fn previous_form(&self) -> Option<SyntaxNode> {
        let parent = self.entry().parent;
        let mut earlier = (parent as usize + 1..self.index).rev().map(|index| self.relative(index));
        earlier.find(|node| node.entry().parent == parent && node.is_form())
    }

    fn siblings_from(&self, first: usize, end: usize) -> impl Iterator<Item = SyntaxNode> + use<> {
        let first = (first < end).then(|| self.relative(first));
        std::iter::successors(first, move |node| {
            let next = node.entry().after as usize;
            (next < end).then(|| node.relative(next))
        })
    }

    /// Itself and all that is inside it, in the order written.
    pub fn descendants(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        let node = self.clone();
        (self.index..self.entry().after as usize).map(move |index| node.relative(index))
    }

    /// The elements of a list, or the top-level forms of the root. Other nodes have none.
    pub fn elements(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        let has_elements = matches!(self.kind(), SyntaxKind::List | SyntaxKind::Root);
        self.children().filter(move |child| has_elements && child.is_form())
    }

    pub fn element(&self, index: usize) -> Option<SyntaxNode> {
        self.elements().nth(index)
    }

    /// The form that a prefix applies to, or that `#+` or `#-` guards.
    pub fn operand(&self) -> Option<SyntaxNode> {
        let mut forms = self.children().filter(SyntaxNode::is_form);
        match self.kind() {
            SyntaxKind::Prefixed => forms.next(),
            SyntaxKind::Conditional => forms.nth(1),
            _ => None,
        }
    }

    /// Itself and all that is inside it, apart from what is quoted or is a literal vector.
    pub fn code(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        let mut data_end = 0;
        self.descendants().filter(move |node| {
            if node.range.start < data_end {
                return false;
            }
            if matches!(node.prefix(), "'" | "‘" | "’" | "#") {
                data_end = node.range.end;
            }
            true
        })
    }

    /// Each symbol, number and character in it that is not quoted, by `'` or by `#'`.
    pub fn words(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        self.code().filter(|node| node.is_atom() && !node.has_prefix("#'"))
    }

    /// The name of each symbol in it, quoted or not.
    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        self.descendants().filter(SyntaxNode::is_atom).map(|atom| atom.name())
    }
}

/// What a node is.
impl SyntaxNode {
    pub fn kind(&self) -> SyntaxKind {
        self.entry().kind
    }

    /// False if the text, or the top-level form, ends before this node does.
    pub fn is_closed(&self) -> bool {
        self.entry().is_closed
    }

    pub fn is_form(&self) -> bool {
        !matches!(self.kind(), SyntaxKind::Root | SyntaxKind::Comment | SyntaxKind::SpareCloser)
    }

    pub fn is_list(&self) -> bool {
        self.kind() == SyntaxKind::List
    }

    pub fn is_atom(&self) -> bool {
        self.kind() == SyntaxKind::Atom
    }

    /// Whether it is the first element of a list.
    pub fn is_head(&self) -> bool {
        let list = self.parent().filter(SyntaxNode::is_list);
        list.and_then(|list| list.element(0)).as_ref() == Some(self)
    }

    /// Whether `inner` is this node, or lies inside it.
    pub fn holds(&self, inner: &SyntaxNode) -> bool {
        Rc::ptr_eq(&self.source, &inner.source)
            && (self.index..self.entry().after as usize).contains(&inner.index)
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Whether it is this word, in any case.
    pub fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    /// An atom in lower case and without its package, though a keyword keeps its colon. It is
    /// empty for any other node.
    pub fn name(&self) -> String {
        if self.is_atom() { self.source.text[self.name_range()].to_lowercase() } else { "".into() }
    }

    /// Where an atom's name is written, after any package.
    pub fn name_range(&self) -> Range<usize> {
        let word = self.text();
        match word.rfind(':') {
            Some(colon @ 1..) if !word.starts_with("#\\") => {
                self.range.start + colon + 1..self.range.end
            }
            _ => self.range.clone(),
        }
    }

    /// The name that a list starts with. It is empty if there is none.
    pub fn operator(&self) -> String {
        let head = self.element(0).filter(|_| self.is_list());
        head.map(|head| head.name()).unwrap_or_default()
    }

    /// The syntax that it starts with, such as `'`, `#'` or `#+`. It is empty if there is none.
    pub fn prefix(&self) -> &str {
        if !matches!(self.kind(), SyntaxKind::Prefixed | SyntaxKind::Conditional) {
            return "";
        }
        let end = self.children().next().map_or(self.range.end, |child| child.range.start);
        self.source.text[self.range.start..end].trim_end()
    }

    /// Whether this prefix applies to it.
    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.parent().is_some_and(|parent| parent.prefix() == prefix)
    }

    /// What stands between the quotes of a string.
    pub fn string_contents(&self) -> Option<&str> {
        self.text().strip_prefix('"')?.strip_suffix('"').filter(|_| self.is_closed())
    }

    pub fn site(&self) -> Site {
        Site::at(self.source.start + self.range.start as u32)
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }

    /// Whether only white space comes before it on its line.
    pub fn begins_line(&self) -> bool {
        let before = self.source.text[..self.range.start].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    pub fn span(&self) -> Span {
        let (source, range) = (&self.source, &self.range);
        let (_, line_start) = source.line_at(range.start);
        Span {
            source: source.name.clone(),
            start: source.point_at(range.start),
            end: source.point_at(range.end),
            first_line: source.text[line_start..].lines().next().unwrap_or_default().to_owned(),
        }
    }
}
