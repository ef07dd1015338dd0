//! `:doc`.

use crate::data::body::Body;
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::stdlib::library::usage;
use crate::stdlib::reference;
use crate::text::spelling::nearest;

/// The user's own definition comes before the reference's.
pub fn of(vm: &Vm, word: &str) -> String {
    let name = word.trim_start_matches(['#', '\'', '(']).trim_end_matches(')').to_lowercase();
    if name.is_empty() {
        return "Say which name, as in :doc mapcar".to_owned();
    }
    let symbol = vm.current_package().find(&name.to_uppercase()).map(|(symbol, _)| symbol);
    let unknown = || match (
        symbol.filter(|symbol| vm.is_library_symbol(*symbol)),
        nearest(&name, reference::names()),
    ) {
        (Some(symbol), _) => {
            let usage = usage::of_definition(vm, symbol).or_else(|| usage::in_library(&name));
            let usage = usage.map_or(String::new(), |usage| format!("  {usage}\n\n"));
            format!("{usage}The reference has no entry for {name}. Try (describe '{name}).")
        }
        (_, Some(near)) => format!("There is no entry for {name}. Did you mean {near}?"),
        _ => format!("There is no entry for {name}. (apropos \"part\") finds names."),
    };
    let users = symbol.and_then(|symbol| users_definition(vm, symbol));
    users.or_else(|| Some(reference::entry(&name)?.plain_text())).unwrap_or_else(unknown)
}

fn users_definition(vm: &Vm, symbol: Value) -> Option<String> {
    let definition = vm.symbol(symbol).function.get();
    let body =
        vm.function_source(definition.as_macro().unwrap_or(definition))?.cdr().to_vec().ok()?;
    let text = Body::parse(&body, true).documentation.and_then(Value::to_text);
    let text = text.unwrap_or("It has no documentation string.".to_owned());
    Some(format!("  {}\n\n{text}", usage::of_definition(vm, symbol)?))
}
