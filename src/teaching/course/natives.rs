//! Rust versions of `won?` and `board-value`.
//!
//! **A native never changes a result.** It answers only while the functions that it stands
//! for are, word for word, the bundled ones, and only for ordinary boards, players and
//! lines. It reads `*all-c4-lines*` afresh on every call. Anything else runs the Lisp.

use std::cell::Cell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::files;
use crate::data::heap::{Flag, Trace, Tracer};
use crate::runtime::function::{Answer, Function, Role, StandIn};
use crate::stdlib::prelude::*;
use crate::text::syntax::{self, SyntaxNode};

const COLUMNS: usize = 7;
const ROWS: usize = 6;
const LINE_SCORES: [i64; 5] = [0, 1, 2, 4, 1000];
/// More lines than this may be a circular list, which is for Lisp to run into.
const MOST_LINES: usize = 1000;

#[derive(Clone, Copy)]
enum Native {
    Won,
    BoardValue,
}

impl Native {
    /// The functions that the Lisp definition calls, directly or not.
    fn helpers(self) -> &'static [&'static str] {
        match self {
            Native::Won => &["CHECK-LINE", "GETVAL"],
            Native::BoardValue => &["LINE-SCORE", "GETLINE", "GET-ELEMENT", "OPPOSITE", "GETVAL"],
        }
    }
}

#[derive(Clone, Copy)]
enum Layout {
    Lists,
    Array,
}

struct Shortcut {
    native: Native,
    /// The function that this stands in for.
    function: Handle<Function>,
    helpers: Vec<Value>,
    lines: Value,
    players: [Value; 2],
    /// How boards are stored if every definition is intact, as of a count of redefinitions.
    verdict: Cell<Option<(u64, Option<Layout>)>>,
}

// SAFETY: every value is traced.
unsafe impl Trace for Shortcut {
    fn trace(&self, tracer: &mut Tracer) {
        self.helpers
            .iter()
            .chain(&self.players)
            .chain(&[self.lines, self.function.value()])
            .for_each(|value| tracer.keep(*value));
    }
}

builtins!(
    /// Lets Rust stand in for the bundled `won?` or `board-value`, where it gives the same answer.
    #[lisp("ATTACH-NATIVE")]
    fn attach_native(vm: &mut Vm, name: Sym) -> Result<bool> {
        let native = match vm.name_of(name.0) {
            Some("WON?") => Native::Won,
            Some("BOARD-VALUE") => Native::BoardValue,
            _ => return Err(Fault::NoNative { name: name.0 }.raise()),
        };
        let function = Function::of(vm.symbol(name.0).function.get());
        let Some(function) = function.filter(|function| bundled_in(vm, function).is_some()) else {
            return Ok(false);
        };
        let symbol = |name: &str| vm.packages.intern(vm, name, vm.current_package());
        let helpers = native.helpers().iter().map(|name| symbol(name)).collect();
        let shortcut = Shortcut {
            native,
            function,
            helpers,
            lines: symbol("*ALL-C4-LINES*"),
            players: ["X", "O"].map(symbol),
            verdict: Cell::new(None),
        };
        function.set_role(Role::Native(vm.foreign(StandIn(Box::new(shortcut)))));
        vm.forget_links();
        Ok(true)
    }
);

/// For an interpreter that is to run everything as Lisp.
pub mod off {
    use crate::stdlib::prelude::*;

    builtins!(
        /// Leaves the function as it is.
        #[lisp("ATTACH-NATIVE")]
        fn attach_native(_vm: &mut Vm, _name: Sym) -> Result<bool> {
            Ok(false)
        }
    );
}

/// Each cell as 0 if it is empty, 1 if it is the player's, and `THEIRS` if not.
type Board = [[u8; ROWS]; COLUMNS];
const THEIRS: u8 = 5;

impl Answer for Shortcut {
    fn answer(&self, vm: &Vm, arguments: &[Value]) -> Option<Value> {
        let &[board, player] = arguments else { return None };
        let side = self.players.iter().position(|known| *known == player)?;
        let board = cells_of(board, self.layout(vm)?, [player, self.players[1 - side]])?;
        let lines = vm.symbol(self.lines).value.get();
        match self.native {
            Native::Won => has_won(&board, lines).map(Value::from),
            Native::BoardValue => total_score(&board, lines).map(Value::fixnum),
        }
    }
}

/// The value of a board to the first of the two `sides`. `None` if anything is out of the ordinary.
pub fn board_value(board: Value, sides: [Value; 2], lines: Value) -> Option<i64> {
    let layout = if board.is_cons() { Layout::Lists } else { Layout::Array };
    total_score(&cells_of(board, layout, sides)?, lines)
}

fn has_won(board: &Board, mut lines: Value) -> Option<bool> {
    for _ in 0..MOST_LINES {
        let Some(cons) = lines.as_cons() else { break };
        if holds_line(board, cons.car())? {
            return Some(true);
        }
        lines = cons.cdr();
    }
    lines.is_nil().then_some(false)
}

fn total_score(board: &Board, mut lines: Value) -> Option<i64> {
    let mut total = 0;
    for _ in 0..MOST_LINES {
        let Some(cons) = lines.as_cons() else { break };
        // One piece of the opponent's takes the sum past the end of the scores.
        total += LINE_SCORES.get(sum_line(board, cons.car())?).unwrap_or(&0);
        lines = cons.cdr();
    }
    lines.is_nil().then_some(total)
}

impl Shortcut {
    fn layout(&self, vm: &Vm) -> Option<Layout> {
        if self.verdict.get().is_none_or(|(when, _)| when != vm.definitions.redefinitions) {
            self.verdict.set(Some((vm.definitions.redefinitions, self.inspect(vm))));
        }
        self.verdict.get()?.1
    }

    fn inspect(&self, vm: &Vm) -> Option<Layout> {
        let mut file = bundled_in(vm, &self.function)?;
        for helper in &self.helpers {
            file = bundled_in(vm, &*Function::of(vm.symbol(*helper).function.get())?)?;
        }
        // The last helper is GETVAL, which alone knows how a board is stored.
        Some(if file == "c4-array.lisp" { Layout::Array } else { Layout::Lists })
    }
}

fn cells_of(board: Value, layout: Layout, [player, opponent]: [Value; 2]) -> Option<Board> {
    let (mut cells, mut columns) = ([[0; ROWS]; COLUMNS], board.items());
    for (column, codes) in cells.iter_mut().enumerate() {
        let mut list = columns.next().unwrap_or_default().items();
        for (row, code) in codes.iter_mut().enumerate() {
            let cell = match layout {
                Layout::Lists => list.next()?,
                Layout::Array => board.general_element(&[column.into(), row.into()])?.get(),
            };
            *code = match cell {
                _ if cell == player => 1,
                _ if cell == opponent => THEIRS,
                Value::NIL => 0,
                _ => return None,
            };
        }
    }
    Some(cells)
}

/// The cell at the first coordinates of `line`, which then moves on to the next.
#[inline(always)]
fn next_cell(board: &Board, line: &mut Value) -> Option<u8> {
    let cons = line.as_cons()?;
    let coordinates = cons.car().as_cons()?;
    *line = cons.cdr();
    board
        .get(coordinates.car().as_index()?)?
        .get(coordinates.cdr().as_cons()?.car().as_index()?)
        .copied()
}

fn sum_line(board: &Board, mut line: Value) -> Option<usize> {
    let sum = (0..4).try_fold(0, |sum, _| Some(sum + next_cell(board, &mut line)?))?;
    line.is_nil().then_some(sum.into())
}

/// Stops at the first cell that is not the player's, as the Lisp does.
fn holds_line(board: &Board, mut line: Value) -> Option<bool> {
    for _ in 0..4 {
        if next_cell(board, &mut line)? != 1 {
            return Some(false);
        }
    }
    line.is_nil().then_some(true)
}

/// The bundled file that has this very definition, if the names in it still mean the same.
fn bundled_in(vm: &Vm, function: &Function) -> Option<&'static str> {
    let definition = SyntaxNode::at(vm, function.site?)?.definition()?;
    let is_its_definition = definition.word.is(vm.name_of(function.name.get())?);
    if !is_its_definition || !means_the_same(vm, function.source.get()) {
        return None;
    }
    BUNDLED_FORMS.get(definition.form.text()).copied()
}

/// The text of each top-level form of the bundled files, with the name of its file.
static BUNDLED_FORMS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let mut forms = FxHashMap::default();
    for (name, text) in files::with_solutions() {
        for form in syntax::parse(text).elements() {
            forms.entry(&text[form.range]).or_insert(name);
        }
    }
    forms
});

fn means_the_same(vm: &Vm, form: Value) -> bool {
    if !form.is_symbol() {
        return form.items().all(|part| means_the_same(vm, part));
    }
    let symbol = vm.symbol(form);
    let is_redefined = symbol.has(Flag::Shadowed) && symbol.function.get() != symbol.original.get();
    !is_redefined && (!symbol.has(Flag::Constant) || symbol.value.get() == form)
}
