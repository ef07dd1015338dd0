//! The mends that change a word or a quote, add one, or swap two.

use super::Cost;
use super::proposals::Proposals;
use crate::analysis::advice::insertion;
use crate::analysis::meaning::standard::{self, Names};
use crate::text::syntax::SyntaxNode;

/// What is written, what may have been meant, the cost, and what to say of the difference.
#[rustfmt::skip]
const TWINS: &[(Names, &str, Cost, &str)] = &[
    (Names("let"), "let*", 15, "the bindings of a LET cannot see each other"),
    (Names("do"), "do*", 25, "the bindings of a DO cannot see each other"),
    (Names("flet"), "labels", 15, "the functions of an FLET cannot call each other or themselves"),
    (Names("setq"), "setf", 15, "SETQ assigns only variables"),
    (Names("="), "equal", 18, "= compares only numbers"),
    (Names("eq eql"), "equal", 25, "only EQUAL compares lists and strings by their contents"),
    (Names("string= char="), "equal", 30, "EQUAL compares anything"),
    (Names("car"), "cdr", 28, "CAR gives the first element, and CDR the others"),
    (Names("cdr"), "car", 28, "CDR gives a list of the other elements, and CAR the first"),
    (Names("first"), "rest", 28, "FIRST gives one element, and REST the others"),
    (Names("rest"), "first", 28, "REST gives a list of the other elements"),
    (Names("cdr"), "cadr", 30, "CDR gives a list, and CADR the second element"),
    (Names("rest"), "second", 30, "REST gives a list, and SECOND an element"),
    (Names("cadr second"), "cdr", 30, "CDR gives all that follows the first element"),
    (Names("append"), "cons", 20, "APPEND joins lists, and CONS puts an element before a list"),
    (Names("append"), "list", 28, "APPEND joins lists, and LIST makes one of its arguments"),
    (Names("cons list"), "append", 20, "APPEND joins lists into one"),
    (Names("cons"), "list", 30, "CONS takes an element and a list, and LIST takes elements"),
    (Names("list"), "cons", 25, "CONS puts an element before a list"),
    (Names("mapc"), "mapcar", 18, "MAPC gives back its list, and MAPCAR the results"),
    (Names("mapcar"), "mapcan", 35, "MAPCAN joins the results into one list"),
    (Names("funcall"), "apply", 25, "APPLY takes the arguments in a list"),
    (Names("apply"), "funcall", 25, "FUNCALL takes the arguments one by one"),
    (Names("aref svref"), "elt", 30, "ELT takes a list too"),
    (Names("null"), "atom", 40, "NULL is true only of NIL, and ATOM of all that is not a cons"),
    (Names("listp"), "consp", 35, "LISTP is true of NIL too"),
    (Names("atom"), "null", 45, "NULL is true only of NIL"),
    (Names("<="), "<", 35, "<= is true of equal numbers too"),
    (Names(">"), ">=", 35, "> is false of equal numbers"),
    (Names("<"), "<=", 40, "< is false of equal numbers"),
    (Names(">="), ">", 40, ">= is true of equal numbers too"),
    (Names("+"), "-", 40, "the number may be meant to go down"),
    (Names("-"), "+", 40, "the number may be meant to go up"),
    (Names("1+"), "1-", 40, "the number may be meant to go down"),
    (Names("1-"), "1+", 40, "the number may be meant to go up"),
    (Names("and"), "or", 45, "AND needs all of its tests to be true"),
    (Names("or"), "and", 45, "OR needs only one of its tests to be true"),
    (Names("zerop"), "null", 25, "ZEROP tests a number, and NULL a list"),
    (Names("== eq?"), "equal", 15, "Common Lisp has = for numbers, and EQUAL for anything"),
    (Names("!= <>"), "/=", 15, "in Common Lisp, /= compares numbers"),
    (Names("% modulo"), "mod", 15, "Common Lisp has another name for this"),
];

/// The operators whose arguments mean the same in any order, or are not all evaluated.
const NEVER_SWAPPED: Names = Names(
    "+ * = /= eq eql equal equalp max min and or if when unless cond case progn let let* setq setf
     defun defmacro defvar defparameter lambda do dolist dotimes loop format return-from",
);

const INFIX: Names = Names("+ - * / < > = <= >= /= and or mod");

impl Proposals<'_> {
    pub(super) fn change_words(&mut self, list: &SyntaxNode) {
        let elements: Vec<SyntaxNode> = list.elements().collect();
        let Some((head, arguments)) = elements.split_first() else { return };
        let operator = list.operator();
        // Another operator is no cure for an argument that has been left out.
        let is_short = arguments.len() < 2 && matches!(operator.as_str(), "cons" | "append");
        let twins = TWINS.iter().filter(|(names, ..)| names.contains(&operator) && !is_short);
        for (_, twin, cost, why) in twins {
            let is_upper_case = head.text().contains(|letter: char| letter.is_ascii_uppercase());
            let written = if is_upper_case { twin.to_uppercase() } else { twin.to_string() };
            let hint = format!("{why}; use {} on line {}", twin.to_uppercase(), head.line());
            self.add(*cost, head.advise(hint, head.replaced(written)));
        }
        if operator == "defun" {
            self.add_parameter(list);
        } else if self.vocabulary.is_operator(head) {
            self.change_arguments(list, arguments);
        } else {
            self.supply_operator(list, head, arguments);
        }
        for element in &elements {
            self.change_prefix(element);
            if let Some(previous) = element.previous_form()
                && (element.is("then") || element.is("else"))
                && operator == "if"
            {
                let hint = format!(
                    "an IF has no word {}: the place of each part says what it is",
                    element.text()
                );
                let start =
                    if element.begins_line() { element.range.start } else { previous.range.end };
                self.add(10, element.advise(hint, vec![(start..element.range.end, String::new())]));
            }
            if element.is_atom() && Some(element.name().as_str()) == self.clues.unknown.as_deref() {
                self.change_unknown(element);
            }
        }
    }

    fn change_arguments(&mut self, call: &SyntaxNode, arguments: &[SyntaxNode]) {
        let name = call.operator().to_uppercase();
        if !NEVER_SWAPPED.contains(&call.operator()) && arguments.len() <= 4 {
            for pair in arguments.windows(2) {
                let hint = format!(
                    "the arguments of {name} on line {} are the wrong way round: {} comes first",
                    call.line(),
                    pair[1].in_width(24)
                );
                self.swap(if arguments.len() == 2 { 24 } else { 28 }, hint, &pair[0], &pair[1]);
            }
        }
        // A name such as `*` has a value too, so using it as a variable is no error in itself.
        let function = standard::function_argument(&name).and_then(|index| arguments.get(index));
        if let Some(word) = function.filter(|word| self.vocabulary.is_operator(word)) {
            self.pass_function(word);
        }
        let compares = standard::FINDERS.contains(&name)
            || Names("MAKE-HASH-TABLE REMOVE COUNT ADJOIN PUSHNEW UNION SET-DIFFERENCE")
                .contains(&name);
        if compares && !arguments.iter().any(|argument| argument.is(":test")) {
            let hint = format!(
                "{name} compares with EQL, which tells lists and strings apart even if they look \
                 the same; give it :test #'equal"
            );
            self.add(15, call.advise(hint, call.extended(" :test #'equal")));
        }
        if name == "FORMAT"
            && let Some(text) = arguments.first().filter(|first| first.string_contents().is_some())
        {
            let hint = "FORMAT takes a destination first: put T before the string, to print it";
            self.add(10, text.advise(hint, text.wrapped("t ", "")));
        }
        let lists = match name.as_str() {
            _ if !self.clues.lacks_a_list => &[],
            "APPEND" => arguments,
            "CONS" => arguments.get(1..).unwrap_or_default(),
            _ => &[],
        };
        for argument in lists {
            let hint = format!("{name} needs a list there: (list {})", argument.excerpt());
            self.add(26, call.advise(hint, argument.wrapped("(list ", ")")));
        }
    }

    /// For a variable that a function uses, and does not take.
    fn add_parameter(&mut self, definition: &SyntaxNode) {
        let Some(list) = definition.element(2).filter(SyntaxNode::is_list) else { return };
        let bound: Vec<String> = definition
            .words()
            .filter(SyntaxNode::is_head)
            .map(|head| head.name())
            .chain(list.names())
            .collect();
        let is_free = |word: &SyntaxNode| {
            word.is_name() && !bound.contains(&word.name()) && !self.vocabulary.is_global(word)
        };
        let free: Vec<SyntaxNode> = definition.words().skip(2).filter(is_free).take(12).collect();
        for word in free {
            let (name, line) = (word.text(), list.line());
            let hint =
                format!("{} is missing from the parameters on line {line}", name.to_uppercase());
            for parameter in list.elements() {
                self.add(25, list.advise(&hint, parameter.wrapped(&format!("{name} "), "")));
            }
            let space = if list.element(0).is_some() { " " } else { "" };
            self.add(22, list.advise(&hint, list.extended(&format!("{space}{name}"))));
        }
    }

    fn swap(&mut self, cost: Cost, hint: String, one: &SyntaxNode, other: &SyntaxNode) {
        let (first, second) = (one.text(), other.text());
        if first != second && !first.contains('\n') && !second.contains('\n') {
            self.add(
                cost,
                one.advise(hint, [one.replaced(second), other.replaced(first)].concat()),
            );
        }
    }

    /// For a list whose first element is not the name of a function.
    fn supply_operator(&mut self, list: &SyntaxNode, head: &SyntaxNode, others: &[SyntaxNode]) {
        if let [operator, _] = others
            && INFIX.contains(&operator.name())
        {
            let hint = format!("in Lisp the operator comes first: ({} ...)", operator.text());
            return self.swap(10, hint, head, operator);
        }
        if head.is_atom() && !head.is_name() && head.text().starts_with(['+', '-']) {
            return self.part_operator(head);
        }
        let is_unknown =
            head.is_atom() && Some(head.name().as_str()) == self.clues.unknown.as_deref();
        if head.is_name() && !is_unknown {
            return;
        }
        let mut insert = |cost, word: &str, why: &str| {
            let hint = format!("{why}, write ({word} {} ...)", head.in_width(24));
            self.add(cost, head.advise(hint, head.wrapped(&format!("{word} "), "")));
        };
        insert(18, "funcall", "to call a function that is a value");
        if !others.is_empty() {
            insert(35, "list", "to make a list of these values");
            if head.is_list() {
                insert(20, "progn", "to run several forms in turn");
            }
        }
        let names = &self.vocabulary;
        let is_code = |word: SyntaxNode| {
            (word.is_head() && names.is_operator(&word))
                || (names.is_variable(&word) && names.uses_of(&word).quoted == 0)
        };
        // A call of an undefined function with constant arguments is more likely to be just that.
        let is_bare_name = |word: &SyntaxNode| word.is_name() && !word.text().starts_with('*');
        let has_bare_name = others.iter().any(is_bare_name);
        let is_data = !head.is_name() || has_bare_name || self.vocabulary.uses_of(head).quoted > 0;
        if is_data && !list.words().any(is_code) && !list.is_top_level() {
            let hint = format!("if this list is data, quote it: '{}", list.excerpt());
            self.add(
                if others.is_empty() { 20 } else { 14 },
                list.advise(hint, list.wrapped("'", "")),
            );
        }
    }

    /// For `(+n 1)` and `(+1 n)`.
    fn part_operator(&mut self, head: &SyntaxNode) {
        let rest = head.text().trim_start_matches(['+', '-', '*', '/', '<', '>', '=']);
        if !rest.is_empty() && rest.len() < head.text().len() {
            let hint =
                format!("{} is read as one word: put a space after the operator", head.text());
            self.add(15, head.advise(hint, vec![insertion(head.range.end - rest.len(), " ")]));
        }
    }

    fn change_prefix(&mut self, element: &SyntaxNode) {
        let Some(operand) = element.operand() else {
            let mut prefixes = element.with_ancestors().map(|outer| outer.prefix().to_owned());
            let is_in_template =
                prefixes.find(|prefix| prefix.starts_with(['`', ','])).as_deref() == Some("`");
            if is_in_template && !element.is_head() && self.vocabulary.is_variable(element) {
                let hint = format!(
                    "{} needs a comma, to stand for its value",
                    element.name().to_uppercase()
                );
                self.add(15, element.advise(hint, element.wrapped(",", "")));
            }
            return;
        };
        let shown = operand.excerpt();
        let prefixed =
            |prefix: &str| vec![(element.range.start..operand.range.start, prefix.to_owned())];
        let (cost, prefix, hint) = match element.prefix() {
            "'" => (
                12,
                "",
                format!("nothing is evaluated after a quote; leave out the one before {shown}"),
            ),
            "#'" => (20, "", format!("{shown} is a variable, so leave out the #' before it")),
            "," => (20, ",@", format!("to splice in the elements of {shown}, write ,@ before it")),
            ",@" => (22, ",", format!("to keep {shown} as one element, write a plain comma")),
            _ => return,
        };
        self.add(cost, element.advise(hint, prefixed(prefix)));
        if element.prefix() == "'"
            && operand.elements().any(|item| self.vocabulary.is_variable(&item))
        {
            let hint = "nothing is evaluated after a quote; to make a list of values, use LIST";
            let opening = (element.range.start..operand.range.start + 1, "(list ".to_owned());
            self.add(18, element.advise(hint, vec![opening]));
        }
    }

    fn pass_function(&mut self, word: &SyntaxNode) {
        let hint = format!("to pass the function, write #'{}", word.name());
        self.add(16, word.advise(hint, word.wrapped("#'", "")));
    }

    /// For a mention of the name that has no meaning.
    fn change_unknown(&mut self, word: &SyntaxNode) {
        let (name, uses) = (word.name(), self.vocabulary.uses_of(word));
        if !word.is_head() && self.vocabulary.is_operator(word) {
            self.pass_function(word);
        }
        // A name that is used as code elsewhere is a variable, which is out of reach here.
        let is_explained = self.clues.advice.is_some() && !self.vocabulary.is_operator(word);
        let is_lone = uses.unquoted == 1 && !name.starts_with('*') && !is_explained;
        if !word.is_head() && (uses.quoted > 0 || is_lone) {
            let hint = format!("if you mean the symbol itself, quote it: '{name}");
            self.add(
                if uses.quoted > 0 { 18 } else { 45 },
                word.advise(hint, word.wrapped("'", "")),
            );
        }
        if word.is_head() {
            self.part_operator(word);
        }
        let digits = |name: &str| name.replace(|character: char| !character.is_ascii_digit(), "");
        let is_near = |other: &SyntaxNode| {
            let other = other.name();
            name.len().min(other.len()) >= 3
                && digits(&name) == digits(&other)
                && strsim::osa_distance(&name, &other) == 1
        };
        let scope = if word.is_head() { SyntaxNode::root(&word.source) } else { word.top_level() };
        for other in scope.words().filter(is_near).take(20) {
            let other_uses = self.vocabulary.uses_of(&other);
            if word.is_head() && !other_uses.is_operator {
                continue;
            }
            let hint = format!("did you mean {}?", other.name().to_uppercase());
            self.add(20, word.advise(hint, word.replaced(other.text())));
            if other_uses.unquoted == 1 && uses.unquoted > 1 {
                let hint =
                    format!("on line {} it is spelt {}", other.line(), other.name().to_uppercase());
                self.add(20, other.advise(hint, other.replaced(word.text())));
            }
        }
    }
}
