//! Rewrites the common calls of `mapcar` and its kin as loops.
//!
//! A literal function then needs no closure and no call, and keyword arguments cost
//! nothing. Any call that does not fit goes to the library's general definition.

use super::Analyzer;
use crate::compiler::macros::{form, quoted};
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

/// A loop that is being put together. Arguments are bound in the order they are added.
struct Loop<'v> {
    vm: &'v Vm,
    analyzer: &'v Analyzer<'v>,
    bindings: Vec<Value>,
    /// The tests that fetch each sequence's next element.
    steps: Vec<Value>,
}

impl Loop<'_> {
    fn variable(&mut self, value: Value) -> Value {
        let name = self.vm.temporary("ARGUMENT");
        self.bindings.push(self.vm.list(&[name, value]));
        name
    }

    fn element(&mut self) -> Value {
        self.variable(self.vm.list(&[sym::UNSET]))
    }

    /// A form to `funcall`. A literal function stays as it is, so it must be used only once. One
    /// of the user's is looked up before the loop starts, since the loop may redefine it.
    fn function(&mut self, form: Value) -> Value {
        let (name, vm) = (form.nth(1), self.vm);
        let may_change = |symbol: Value| {
            let function = vm.symbol(symbol).function.get().bound();
            !function.is_some_and(|function| self.analyzer.is_standing(symbol, function))
        };
        let is_users =
            form.car() == sym::FUNCTION && vm.symbol_behind(name).is_some_and(may_change);
        if is_literal(form) && !is_users { form } else { self.variable(form) }
    }

    /// Walks a list. Returns the variables for the element and for what follows it.
    fn list(&mut self, list: Value) -> (Value, Value) {
        let (cursor, element) = (self.variable(list), self.element());
        self.steps.push(self.vm.list(&[sym::NEXT, element, cursor]));
        (element, cursor)
    }

    /// Walks the list or vector in a variable. Returns the variables for the element and for
    /// what follows it, which in a vector is an index.
    fn sequence(&mut self, sequence: Value) -> (Value, Value) {
        let (cursor, element) = (self.variable(sequence), self.element());
        self.steps.push(self.vm.list(&[sym::NEXT, element, cursor, sequence]));
        (element, cursor)
    }

    /// Walks a list or a vector. Returns the variable for the element.
    fn elements(&mut self, form: Value) -> Value {
        let sequence = self.variable(form);
        self.sequence(sequence).0
    }

    /// The variables for a dummy first cons, and for the last cons, of a list being collected.
    fn collector(&mut self) -> (Value, Value) {
        let head = self.variable(form!(self.vm, "(%list-head)"));
        (head, self.variable(head))
    }

    fn call(&self, function: Value, arguments: &[Value]) -> Value {
        form!(
            self.vm,
            "(funcall ,function ,@arguments)",
            function,
            arguments = self.vm.list(arguments)
        )
    }

    /// The loop, in a block named `exit`.
    fn finish(self, exit: Value, body: Value, result: Value) -> Value {
        let (bindings, steps) = (self.vm.list(&self.bindings), self.vm.list(&self.steps));
        let template = "(let* ,bindings
                          (block ,exit
                            (tagbody $again (if (and ,@steps) (progn ,body (go $again))))
                            ,result))";
        form!(self.vm, template, bindings, exit, steps, body, result)
    }
}

/// The values of the keyword arguments, in the order given, if all are among `allowed`.
fn keyword_pairs<'a>(arguments: &'a [Value], allowed: &[Value]) -> Option<&'a [[Value; 2]]> {
    let (pairs, []) = arguments.as_chunks::<2>() else { return None };
    let is_fine = |(index, [key, _]): (usize, &[Value; 2])| {
        allowed.contains(key) && pairs[..index].iter().all(|[earlier, _]| earlier != key)
    };
    pairs.iter().enumerate().all(is_fine).then_some(pairs)
}

fn is_literal(function: Value) -> bool {
    matches!(function.car(), sym::FUNCTION | sym::LAMBDA)
}

impl Analyzer<'_> {
    pub(super) fn inlined(&self, symbol: Value, arguments: &[Value]) -> Option<Value> {
        let vm = &*self.vm;
        let name: &str = vm.symbol(symbol).name();
        let walk = Loop { vm, analyzer: self, bindings: Vec::new(), steps: Vec::new() };
        match (name, arguments) {
            ("MAPCAR" | "MAPC" | "MAPCAN", [function, lists @ ..]) if !lists.is_empty() => {
                Some(map(walk, name, *function, lists))
            }
            ("SOME" | "EVERY" | "NOTANY" | "NOTEVERY", [function, sequences @ ..])
                if !sequences.is_empty() =>
            {
                Some(quantify(walk, name, *function, sequences))
            }
            ("REDUCE", [function, sequence, keywords @ ..]) => {
                reduce(walk, *function, *sequence, keywords)
            }
            ("MAPHASH", [function, table]) => Some(maphash(walk, *function, *table)),
            ("MEMBER", [item, list]) => member_of_constants(vm, *item, *list),
            ("<" | "<=" | ">" | ">=" | "=", [a, b, c]) => {
                // The second comparison is made even if the first fails, since it may be an error.
                let template = "(let (($a ,a) ($b ,b) ($c ,c))
                                  (if ((%builtin ,symbol) $a $b)
                                      ((%builtin ,symbol) $b $c)
                                      (progn ((%builtin ,symbol) $b $c) nil)))";
                Some(form!(vm, template, a = *a, b = *b, c = *c, symbol))
            }
            ("TYPEP", [object, specifier]) if specifier.car() == sym::QUOTE => {
                type_test(vm, *object, specifier.nth(1))
            }
            (_, [wanted, sequence, keywords @ ..]) => {
                search(walk, name, *wanted, *sequence, keywords)
            }
            _ => None,
        }
    }
}

fn map(mut walk: Loop, name: &str, function: Value, lists: &[Value]) -> Value {
    let (vm, function) = (walk.vm, walk.function(function));
    let first = if name == "MAPC" { walk.variable(lists[0]) } else { lists[0] };
    let elements: Vec<Value> =
        [first].iter().chain(&lists[1..]).map(|list| walk.list(*list).0).collect();
    let (call, exit) = (walk.call(function, &elements), vm.temporary("MAP"));
    if name == "MAPC" {
        return walk.finish(exit, call, first);
    }
    let (head, tail) = walk.collector();
    let body = match name {
        "MAPCAR" => form!(vm, "(setq ,tail (%add-last ,tail ,call))", tail, call),
        _ => form!(
            vm,
            "(let (($more ,call)) (if $more (setq ,tail (%join-last ,tail $more))))",
            tail,
            call
        ),
    };
    walk.finish(exit, body, form!(vm, "(cdr ,head)", head))
}

fn quantify(mut walk: Loop, name: &str, function: Value, sequences: &[Value]) -> Value {
    let (vm, function) = (walk.vm, walk.function(function));
    let elements: Vec<Value> = sequences.iter().map(|sequence| walk.elements(*sequence)).collect();
    let (call, exit) = (walk.call(function, &elements), vm.temporary("DONE"));
    let (template, result) = match name {
        "SOME" => ("(let (($found ,call)) (if $found (return-from ,exit $found)))", false),
        "EVERY" => ("(if ,call nil (return-from ,exit nil))", true),
        "NOTANY" => ("(if ,call (return-from ,exit nil))", true),
        _ => ("(if ,call nil (return-from ,exit t))", false),
    };
    walk.finish(exit, form!(vm, template, call, exit), result.into())
}

fn reduce(mut walk: Loop, function: Value, sequence: Value, keywords: &[Value]) -> Option<Value> {
    let pairs = keyword_pairs(keywords, &[sym::KEY_INITIAL_VALUE, sym::KEY_KEY])?;
    let (vm, function) = (walk.vm, walk.function(function));
    let element = walk.elements(sequence);
    let (mut total, mut keyed) = (None, element);
    for [keyword, value] in pairs {
        match *keyword {
            sym::KEY_KEY if is_literal(*value) => {
                let key = walk.function(*value);
                keyed = walk.call(key, &[element])
            }
            sym::KEY_KEY => return None,
            _ => total = Some(walk.variable(*value)),
        }
    }
    let exit = vm.temporary("REDUCE");
    if let Some(total) = total {
        let call = walk.call(function, &[total, keyed]);
        return Some(walk.finish(exit, form!(vm, "(setq ,total ,call)", total, call), total));
    }
    // With no elements the function is called with no arguments. A copy of a lambda with
    // the same parameters and no body gives the same error, and captures nothing.
    let lambda = [function, function.nth(1)].into_iter().find(|form| form.car() == sym::LAMBDA);
    let parameters = lambda.map(|lambda| lambda.nth(1));
    if parameters.is_some_and(|list| {
        vm.name_of(list.car()).is_none_or(|first| first.starts_with('&') || list.is_nil())
    }) {
        return None;
    }
    let for_none = parameters
        .map_or(function, |parameters| form!(vm, "(function (lambda ,parameters))", parameters));
    let (total, has_begun, next) =
        (walk.variable(Value::NIL), walk.variable(Value::NIL), vm.temporary("NEXT"));
    let call = walk.call(function, &[total, next]);
    let body = form!(
        vm,
        "(let ((,next ,keyed))
           (if ,has_begun (setq ,total ,call) (setq ,total ,next ,has_begun t)))",
        next,
        keyed,
        has_begun,
        total,
        call
    );
    Some(walk.finish(
        exit,
        body,
        form!(
            vm,
            "(if ,has_begun ,total (values (funcall ,for_none)))",
            has_begun,
            total,
            for_none
        ),
    ))
}

fn maphash(mut walk: Loop, function: Value, table: Value) -> Value {
    let (vm, function) = (walk.vm, walk.function(function));
    let (table, cursor, exit) =
        (walk.variable(table), walk.variable(Value::T), vm.temporary("MAPHASH"));
    let template = "(%receive ($next $key $value) (%next-entry ,table ,cursor)
                      (if $next nil (return-from ,exit nil))
                      (setq ,cursor $next)
                      (funcall ,function $key $value))";
    walk.finish(exit, form!(vm, template, table, cursor, exit, function), Value::NIL)
}

/// `find`, `count`, `member`, `remove` and the like, when they have a function to call.
fn search(
    mut walk: Loop,
    name: &str,
    wanted: Value,
    sequence: Value,
    keywords: &[Value],
) -> Option<Value> {
    let (family, variant) = name.split_at(name.find("-IF").unwrap_or(name.len()));
    if !["FIND", "POSITION", "COUNT", "MEMBER", "ASSOC", "REMOVE"].contains(&family) {
        return None;
    }
    let pairs = keyword_pairs(
        keywords,
        if variant.is_empty() { &[sym::KEY_KEY, sym::KEY_TEST] } else { &[sym::KEY_KEY] },
    )?;
    let given = |keyword| pairs.iter().find(|[key, _]| *key == keyword).map(|[_, value]| *value);
    let (key, test) = (given(sym::KEY_KEY), given(sym::KEY_TEST));
    let is_equality =
        |test: Value| matches!(test.nth(1), sym::EQ | sym::EQL | sym::EQUAL | sym::EQUALP);
    // The builtin is quicker where it has nothing to call.
    if !pairs.iter().all(|[_, function]| is_literal(*function))
        || (variant.is_empty() && key.is_none() && test.is_none_or(is_equality))
    {
        return None;
    }
    let vm = walk.vm;
    let wanted = if variant.is_empty() { walk.variable(wanted) } else { walk.function(wanted) };
    let sequence = walk.variable(sequence);
    let (element, cursor) = if matches!(family, "MEMBER" | "ASSOC") {
        walk.list(sequence)
    } else {
        walk.sequence(sequence)
    };
    let [key, test] = [key, test].map(|given| given.map(|function| walk.function(function)));
    let part = if family == "ASSOC" { form!(vm, "(car ,element)", element) } else { element };
    let keyed = key.map_or(part, |key| walk.call(key, &[part]));
    let matches = match (variant, test) {
        ("", Some(test)) => walk.call(test, &[wanted, keyed]),
        ("", None) => form!(vm, "(eql ,wanted ,keyed)", wanted, keyed),
        ("-IF", _) => walk.call(wanted, &[keyed]),
        _ => form!(vm, "(not ,call)", call = walk.call(wanted, &[keyed])),
    };
    let exit = vm.temporary("FOUND");
    let (body, result) = match family {
        "FIND" => (
            form!(vm, "(if ,matches (return-from ,exit ,element))", matches, exit, element),
            Value::NIL,
        ),
        "ASSOC" => (
            form!(
                vm,
                "(if (and ,element ,matches) (return-from ,exit ,element))",
                matches,
                exit,
                element
            ),
            Value::NIL,
        ),
        "MEMBER" => {
            let tail = sequence;
            (
                form!(
                    vm,
                    "(if ,matches (return-from ,exit ,tail) (setq ,tail ,cursor))",
                    matches,
                    exit,
                    tail,
                    cursor
                ),
                Value::NIL,
            )
        }
        "POSITION" => {
            let index = walk.variable(Value::fixnum(0));
            (
                form!(
                    vm,
                    "(if ,matches (return-from ,exit ,index) (setq ,index (1+ ,index)))",
                    matches,
                    exit,
                    index
                ),
                Value::NIL,
            )
        }
        "COUNT" => {
            let count = walk.variable(Value::fixnum(0));
            (form!(vm, "(if ,matches (setq ,count (1+ ,count)))", matches, count), count)
        }
        _ => {
            let (head, tail) = walk.collector();
            let (cut, rest) = (walk.variable(head), walk.variable(sequence));
            let template = "(if ,matches
                                (setq ,cut ,tail ,rest ,cursor)
                                (setq ,tail (%add-last ,tail ,element)))";
            (
                form!(vm, template, matches, cut, rest, cursor, tail, element),
                form!(vm, "(%remainder ,sequence ,head ,cut ,rest)", sequence, head, cut, rest),
            )
        }
    };
    Some(walk.finish(exit, body, result))
}

/// `(member item '(a b c))` as a few comparisons.
fn member_of_constants(vm: &Vm, item: Value, list: Value) -> Option<Value> {
    let constants = list.nth(1);
    let is_short =
        list.car() == sym::QUOTE && constants.proper_length().is_ok_and(|length| length <= 4);
    let variable = is_short.then(|| vm.temporary("ITEM"))?;
    let tails: Vec<Value> = constants.conses().map(Value::from).collect();
    let tests = tails.into_iter().rfold(Value::NIL, |otherwise, tail| {
        let (constant, tail) = (quoted(vm, tail.car()), quoted(vm, tail));
        form!(
            vm,
            "(if (eql ,variable ,constant) ,tail ,otherwise)",
            variable,
            constant,
            tail,
            otherwise
        )
    });
    Some(form!(vm, "(let ((,variable ,item)) ,tests)", variable, item, tests))
}

fn type_test(vm: &Vm, object: Value, name: Value) -> Option<Value> {
    let (least, most) = (name.nth(1), name.nth(2));
    let is_range = least.is_fixnum() && most.is_fixnum() && name.skip(3).is_nil();
    if is_range && name.car() == vm.system_symbol("INTEGER") {
        let template =
            "(let (($object ,object)) (and (integerp $object) (<= ,least $object ,most)))";
        return Some(form!(vm, template, object, least, most));
    }
    let text = vm.name_of(name).filter(|_| vm.is_library_symbol(name))?;
    let predicate = match text {
        "NULL" | "ATOM" => name,
        "CONS" | "LIST" | "SYMBOL" | "NUMBER" | "INTEGER" | "STRING" => {
            vm.system_symbol(&format!("{text}P"))
        }
        _ => return None,
    };
    Some(form!(vm, "((%builtin ,predicate) ,object)", predicate, object))
}
