//! What `lisp/lib/modules/unit-tests.lisp` needs to know of sources and of error reports.

use crate::analysis::render::Style;
use crate::data::error::{Exit, Failure};
use crate::stdlib::prelude::*;
use crate::text::syntax::SyntaxNode;
use crate::text::{printer, spans};

const WIDTH: usize = 200;

builtins!(
    /// Returns `file:line` for a form that was read from a source.
    #[lisp("%PLACE-OF-FORM")]
    fn place_of_form(vm: &mut Vm, form: Value) -> Result<Option<String>> {
        let place = vm.sources.site_of(form).and_then(|site| spans::place(vm, site));
        Ok(place.map(|place| format!("{}:{}", place.source, place.point.line)))
    }

    /// Returns a form on one line, as it was written if that is known.
    #[lisp("%FORM-SOURCE")]
    fn form_source(vm: &mut Vm, form: Value) -> Result<String> {
        Ok(match SyntaxNode::of(vm, form) {
            Some(written) => written.in_width(WIDTH),
            None => printer::brief(vm, form, WIDTH),
        })
    }

    /// Calls `function`. Returns the report of the error that ends it, if one does.
    #[lisp("%CALL-FOR-REPORT")]
    fn call_for_report(vm: &mut Vm, function: Value) -> Result<Option<String>> {
        let outcome =
            vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| vm.call(function, &[]));
        match outcome.map_err(|error| *error.0) {
            Ok(_) => Ok(None),
            Err(Exit::Stop(failure @ Failure::Error(_))) => {
                Ok(Some(Style::of(&*vm.host.console).failure(&failure)))
            }
            Err(other) => Err(other.into()),
        }
    }
);
