//! Whom the human plays against: the built-in heuristic, and how a game names the one in use.

use super::natives;
use crate::data::body::Body;
use crate::runtime::function::Function;
use crate::stdlib::bundle::untraced_definition;
use crate::stdlib::prelude::*;
use crate::text::{spans, streams};

builtins!(
    /// Returns what the worked `board-value` would, for a board of lists or an array, without any
    /// of the assignment's functions.
    #[lisp("BOARD-VALUE")]
    fn board_value(
        _vm: &mut Vm,
        board: Value,
        player: Value,
        opponent: Value,
        lines: Value,
    ) -> Result<i64> {
        natives::board_value(board, [player, opponent], lines)
            .ok_or_else(|| Error::wrong_type(board, "connect-4-board"))
    }

    /// Returns the file and the line of the definition of the function `name`, if they are known.
    /// The third value is the number that it returns, if its body is nothing but one.
    #[lisp("DESCRIBE-HEURISTIC")]
    fn describe_heuristic(
        vm: &mut Vm,
        name: Sym,
    ) -> Result<(Option<String>, Option<usize>, Option<Value>)> {
        let Some(function) = untraced_definition(vm, name.0)?.and_then(Function::of) else {
            return Ok((None, None, None));
        };
        let place = function.site.and_then(|site| spans::place(vm, site));
        let body = function.source.get().cdr().to_vec()?;
        let constant = match Body::parse(&body, true).forms {
            [only] if only.is_number() => Some(*only),
            _ => None,
        };
        let (file, line) = place.map(|place| (place.source, place.point.line)).unzip();
        Ok((file, line, constant))
    }

    /// Tells the user something that is no part of the output, and so is not in a dribble.
    #[lisp("WRITE-NOTE")]
    fn write_note(vm: &mut Vm, line: String) -> Result<()> {
        streams::write_note(vm, &line)
    }
);
