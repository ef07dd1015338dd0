//! Everything that can go wrong, under the condition type that it is signalled as.
//!
//! The wording follows CLISP's where that is clear, and lives only here: code that needs to know
//! what happened matches on the variant. A `Value` is shown as by `prin1`, shortened if it is big.

use super::wording::{Arity, Part, TypeName, faults};
use crate::data::heap::Value;
use crate::data::number::NumberError;

faults! {
    UnboundVariable {
        UnboundVariable { name: Value } => "variable {name} has no value",
    }

    UndefinedFunction {
        MacroAsFunction { name: Value } => "{name} is a macro, not a function",
        SpecialOperatorAsFunction { name: Value } => "{name} is a special operator, not a function",
        Unsupported { name: Value } => "{name} is unsupported in courselisp",
        UndefinedFunction { name: Value } => "undefined function {name}",
    }

    TypeError {
        CircularList { list: Value } => "A proper list must not be circular: {list}",
        UnsupportedEncoding { format: Value } =>
            "the encoding {format} is unsupported in courselisp",
        DottedList { end: Value } => "A proper list must not end with {end}",
        NotTheStructure { object: Value, name: Value }
            => "{object} is not a structure of type {name}",
        SubscriptsOutOfRange { subscripts: Value, array: Value }
            => "subscripts {subscripts} for {array} are out of range",
        BadDimension { size: Value } => "the dimension {size} is not a non-negative integer",
        BadFillPointer { size: usize, given: Value }
            => "the fill pointer must be from 0 to {size}, not {given}",
        IndexOutOfRange { index: Value, array: Value }
            => "index {index} for {array} is out of range",
        IndexNotAnInteger { index: Value, array: Value }
            => "index {index} for {array} is not an integer",
        NoFillPointer { vector: Value } => "the vector {vector} has no fill pointer",
        NoSuchAxis { axis: usize, rank: usize }
            => "there is no axis {axis} in an array of rank {rank}; axes count from 0",
        NotACharacterDesignator { object: Value }
            => "{object} is not a character, or a string or symbol of length 1",
        NotAFunctionName { name: Value } => "{name} is not a function name",
        ListTooShort { list: Value } => "{list} is too short to have this part",
        IndexPastList { index: usize, list: Value } => "index {index} is too large for {list}",
        OddPropertyList { list: Value } => "the property list {list} has an odd length",
        NotAByteSpecifier { object: Value } => "{object} is not a byte specifier, as made by BYTE",
        BadRandomLimit { limit: Value }
            => "the limit must be a positive integer or float, not {limit}",
        BadDestination { destination: Value }
            => "the destination {destination} is not T, NIL, a stream or a string with a \
                fill pointer",
        BadStringBounds { start: usize, end: usize, length: usize }
            => "{start} to {end} is not a part of a string of length {length}",
        IndexPastSequence { index: usize, sequence: Value, length: usize }
            => "index {index} is too large for {sequence}, whose length is {length}",
        BoundPastSequence { which: &'static str, index: usize, sequence: Value, length: usize }
            => "the {which} index {index} is too large for {sequence}, whose length is {length}",
        StartAfterEnd { start: usize, end: usize }
            => "the start index {start} should not be greater than the end index {end}",
        WrongResultType { sequence: Value, specifier: Value }
            => "the result {sequence} is not of type {specifier}",
        NotASequenceType { specifier: Value }
            => "{specifier} is not a type of sequence, such as LIST, VECTOR or STRING",
        BadHashTest { test: Value } => "the test must be EQ, EQL, EQUAL or EQUALP, not {test}",
        CannotCoerce { object: Value, specifier: Value }
            => "{object} cannot be coerced to type {specifier}",
        BadPrinterVariable { variable: Value, value: Value, expected: String, standard: Value }
            => "{variable} was {value}, which is not of type {expected}; it has been \
                reset to {standard}",
        WrongType { datum: Value, expected: TypeName } => "{datum} is not {expected}",
    }

    ArithmeticError {
        IntegerTooLarge { error: NumberError } => "{error}",
    }

    DivisionByZero {
        DivisionByZero { error: NumberError } => "{error}",
    }

    FloatingPointOverflow {
        FloatOverflow { error: NumberError } => "{error}",
    }

    FloatingPointUnderflow {
        FloatUnderflow { error: NumberError } => "{error}",
    }

    ControlError {
        ExitedBlock { operator: Value }
            => "the {operator} that this leads to has already been left",
        NoCatcher { tag: Value } => "there is no CATCHer for tag {tag}",
    }

    StorageCondition {
        CodeTooDeep { most: usize } => "This form is nested too deep: more than {most} levels",
        OutOfMemory { megabytes: usize }
            => "Out of memory: the program needs more than the limit of {megabytes} MB",
        StackOverflow => "Stack overflow: the recursion is too deep, and probably never ends",
        DataTooDeep
            => "Stack overflow: the data or the calls are nested too deep, or a list \
                contains itself",
        LoadsTooDeep { most: usize }
            => "Stack overflow: {most} files are being loaded inside each other",
        MemoryRefused => "Out of memory: the system will give the program no more",
    }

    ProgramError {
        NotAVariableName { name: Value } => "{name} is not a symbol, so it cannot be a variable",
        ConstantAsVariable { name: Value } => "{name} is a constant, may not be used as a variable",
        NotABindingList { bindings: Value }
            => "{bindings} should be a list of bindings, as in ((x 1) (y 2))",
        BadBinding { binding: Value }
            => "illegal variable specification {binding}: a binding is a name, or (name value)",
        BadLocalDefinition { definition: Value }
            => "{definition} is not a local definition: write (name (parameters) body)",
        BadSymbolMacro { definition: Value } => "{definition} should be (symbol expansion)",
        SpecialAsSymbolMacro { name: Value }
            => "{name} is a special variable or a constant, so it cannot be a symbol macro",
        BadFunctionName { name: Value } => "{name} is not a function name",
        LocalMacroAsFunction { name: Value } => "{name} is a local macro, not a function",
        NotAnOperator { operator: Value }
            => "{operator} is not a function name, so it cannot come first in a form",
        TooManyBranches { parts: usize }
            => "too many parts: it takes a test, a then-form and an else-form, but has {parts}",
        MisplacedDeclaration => "a declaration is allowed only at the start of a body",
        AssignedTooLate { name: Value } => "{name} cannot be assigned here",
        NotALexicalVariable { name: Value } => "{name} is not a lexical variable",
        UnpairedAssignment { place: Value }
            => "odd number of arguments: {place} has no value to go with it",
        NotASymbol { name: Value } => "{name} is not a symbol",
        BadBlockName { name: Value } => "the name of a block must be a symbol, not {name}",
        UnknownBlock { name: Value } => "no block named {name} is currently visible",
        UnknownTag { tag: Value } => "no tag named {tag} is currently visible",
        ImproperForm { form: Value } => "the form {form} is not a proper list",
        BadLambdaList { list: Value, why: &'static str }
            => "the parameter list {list} is malformed: {why}",
        ParameterAfterRest { parameter: Value }
            => "the parameter {parameter} is out of place: &rest takes one variable",
        BadParameter { parameter: Value }
            => "{parameter} is not a parameter: write a name, or (name default)",
        FunctionTooLarge { most: usize }
            => "this function is too large: it has more than {most} variables and arguments",
        CommaInCode => "comma is illegal outside of backquote",
        MisplacedSplice => ",@ can splice only into a list, and not after a dot",
        DefaultClauseNotLast { key: Value } => "the {key} clause must be the last one",
        ParameterNotASymbol { parameter: Value, function: Value }
            => "{parameter} is not a symbol, so it cannot be a parameter of {function}",
        NameNotASymbol { name: Value } => "the name must be a symbol, not {name}",
        FunctionNameNotASymbol { name: Value }
            => "the name of a function must be a symbol, not {name}",
        BadLoopVariable { variable: Value, why: &'static str } => "the variable {variable} {why}",
        MixedLoopResults
            => "this clause and an earlier one give the loop different kinds of result",
        UnfinishedLoop { last: Value } => "something should follow {last}",
        BadLoopSyntax { token: Value, wanted: String }
            => "illegal syntax near {token}: expected {wanted}",
        BadLoopBinding { variable: Value, why: &'static str } => "{variable} {why}",
        NotAnEnvironment { object: Value } => "{object} is not an environment",
        MalformedPart { part: Value, example: &'static str }
            => "{part} should have the form {example}",
        NotAPlace { place: Value }
            => "{place} is not a variable or another place that can be assigned",
        UnknownOption { option: Value } => "{option} is not one of its options",
        UndefinedParent { parent: Value } => "the included structure {parent} has not been defined",
        UnknownInheritedSlot { parent: Value, slot: Value }
            => "the included structure {parent} has no slot named {slot}",
        DuplicateSlot { slot: Value } => "there may be only one slot with the name {slot}",
        UnpairedKeywords { arguments: Value, known: Value }
            => "keyword arguments in {arguments} should occur pairwise; the keywords are {known}",
        UnknownKeyword { keyword: Value, known: Value }
            => "{keyword} is not one of its keywords, which are {known}",
        Unbindable { name: Value } => "{name} cannot be used as a variable",
        ConstantMadeVariable { name: Value }
            => "{name} is a constant, and cannot be turned into a variable",
        FixedValue { name: Value } => "{name} cannot be given another value",
        SpecialOperatorRedefined { name: Value }
            => "{name} is a special operator and may not be redefined",
        PatternMismatch { list: Value, pattern: Value, why: &'static str }
            => "{list} does not match the parameters {pattern}: {why}",
        TooManySlots { name: Value } => "{name} has too many slots",
        TooFewArguments { accepted: Arity, given: usize }
            => "too few arguments: it takes {accepted}, but was given {given}",
        TooManyArguments { accepted: Arity, given: usize }
            => "too many arguments: it takes {accepted}, but was given {given}",
    }

    ReaderError {
        UnreadableStructure { description: Value }
            => "#S{description} does not name a structure that has a keyword constructor",
        MisplacedDot => "a dot is allowed only before the last element of a list, as in (a . b)",
        TooManyColons { token: String } => "there are too many colons in the symbol {token}",
        UnknownPackagePrefix { name: String } => "there is no package with name \"{name}\"",
        NotExternal { package: String, name: String }
            => "the package {package} has no external symbol with name \"{name}\"",
        BadNumber { text: String, why: String } => "cannot read the number {text}: {why}",
        ColonInUninterned => "the symbol after #: must not contain a colon",
        NothingBeforeParenthesis => "a form should come before this closing parenthesis",
        SpareParenthesis => "this closing parenthesis has no opening one",
        CommaOutsideBackquote => "comma is illegal outside of backquote",
        NothingAfterDot => "a dot in a list must be followed by one element",
        TooMuchAfterDot => "only one element may follow the dot in a list",
        UnreadableObject => "objects printed as #<...> cannot be read back in",
        UnknownDispatch { character: char, sub: String } => "{character}{sub} is not Lisp syntax",
        UndefinedLabel => "this label has not been defined",
        UnknownCharacter { name: String } => "there is no character with name \"{name}\"",
        BadBit => "only the digits 0 and 1 may follow #*",
        BadRadix => "the radix between # and R must be from 2 to 36",
        NotRational { token: String, radix: usize }
            => "{token} is not a rational number in base {radix}",
        WrongVectorLength { length: usize, given: usize }
            => "a vector of length {length} cannot be made from {given} elements",
        BadLabel => "a new label number must come between # and =",
        DottedVector => "a vector cannot have a dot in it",
        BadComplex { form: Value } => "#C must be followed by a list of two numbers, not {form}",
        ReadEvalDisabled => "#. is not allowed while *READ-EVAL* is NIL",
        SelfLabel => "a label cannot stand for itself alone",
        BadFeature { expression: Value } => "{expression} is not a feature expression",
    }

    EndOfFile {
        UnclosedToken { what: &'static str }
            => "the input ends inside this {what}, which is never closed",
        MissingForm => "the input ends where a form should follow",
        EndOfFile { stream: Value } => "input stream {stream} has reached its end",
        UnclosedParenthesis => "this form is never closed: a closing parenthesis is missing",
        UnclosedParentheses { count: usize }
            => "this form is never closed: {count} closing parentheses are missing",
        UnclosedString => "this string is never closed",
    }

    ParseError {
        NotIntegerSyntax { string: Value, position: usize }
            => "substring {string} does not have integer syntax at position {position}",
    }

    FileError {
        UnloadableFile { name: String, why: String } => "cannot load {name}: {why}",
        MissingSource { name: String } => "A file with name {name} does not exist",
        BadFile { pathname: Value, problem: String } => "File {pathname} {problem}",
    }

    StreamError {
        BadStream { stream: Value, problem: String } => "{stream} {problem}",
    }

    PrintNotReadable {
        NotReadable { object: Value }
            => "{object} cannot be printed readably, as *PRINT-READABLY* asks",
    }

    PackageError {
        DeletedPackage => "the package has been deleted",
        UnknownPackage { name: Value } => "There is no package with name {name}",
        PackageInUse { package: Value } => "{package} is the current package or a standard one",
        PackageExists { name: Value } => "a package with name {name} already exists.",
        KeywordPackageUsed => "KEYWORD can neither use nor be used",
        InaccessibleSymbol { symbol: Value, package: Value }
            => "{symbol} is not accessible in {package}",
        NameConflict { symbol: Value, other: Value, package: Value }
            => "the names of {symbol} and {other} would conflict in {package}",
    }

    Error {
        UndefinedSuperclass { class: Value, parent: Value }
            => "the class {class} inherits from {parent}, which is not yet defined",
        ConflictingSuperclasses { class: Value }
            => "the superclasses of {class} are circular, or in conflicting orders",
        WrongRank { given: usize, plural: &'static str, array: Value, rank: usize }
            => "got {given} subscript{plural}, but {array} has rank {rank}",
        DifferentDimensions { first: Value, second: Value }
            => "{first} and {second} do not have the same dimensions",
        TooManyDimensions { limit: usize } => "an array must have fewer than {limit} dimensions",
        FillPointerOnArray { rank: usize }
            => "only a vector can have a fill pointer, not an array of rank {rank}",
        OffsetWithoutDisplacement => ":DISPLACED-INDEX-OFFSET needs :DISPLACED-TO",
        SeveralInitialContents
            => "it takes only one of :INITIAL-ELEMENT, :INITIAL-CONTENTS and :DISPLACED-TO",
        WrongDisplacementType { element_type: Value, target: Value }
            => "an array with elements of type {element_type} cannot be displaced to {target}",
        DisplacementTooLarge { size: usize, offset: usize, room: usize }
            => "{size} elements at offset {offset} do not fit in an array of {room}",
        WrongContentsLength { contents: Value, given: usize, dimension: usize }
            => "the initial contents {contents} have {given} elements, but the dimension \
                is {dimension}",
        RankChanged { array: Value, rank: usize }
            => "the rank of {array} cannot be changed to {rank}",
        ElementTypeChanged { array: Value, specifier: Value }
            => "the element type of {array} cannot be changed to {specifier}",
        NoFillPointerToAdjust { array: Value } => "{array} has no fill pointer",
        DisplacedToItself => "an array cannot be displaced to itself",
        VectorFull { vector: Value } => "the vector {vector} is full, and is not adjustable",
        VectorEmpty { vector: Value } => "{vector} has length zero",
        NotAClassName { name: Value } => "{name} does not name a class",
        BadSuperclass { parent: Value, class: Value }
            => "{parent} cannot be a superclass of {class}",
        DateTooDistant => "the date is too far in the future",
        BadFileElementType { specifier: Value }
            => "a file can hold characters or integers of a fixed size, but not {specifier}",
        DifferentLengths { keys: Value, data: Value }
            => "the lists {keys} and {data} are not of the same length",
        CircularTree { tree: Value } => "the tree {tree} is circular",
        TestAndTestNot => "it takes :TEST or :TEST-NOT, but not both",
        NotADispatchCharacter { character: Value }
            => "{character} is not a dispatching macro character",
        StructureSlotMadeUnbound { object: Value }
            => "the slots of the structure {object} cannot be unbound",
        BuiltInClassInstance { class: Value }
            => "{class} is a built-in class, which has no instances to make",
        BadStringElementType { specifier: Value }
            => "a string cannot have elements of type {specifier}",
        OutdatedConstructor { name: Value }
            => "this constructor belongs to an earlier definition of {name}",
        NotAStructureName { name: Value } => "{name} is not the name of a structure",
        NotARealType { specifier: Value } => "{specifier} is not a subtype of REAL",
        CircularType { specifier: Value } => "the type {specifier} is defined in terms of itself",
        InvalidType { specifier: Value } => "invalid type specification {specifier}",
        NoNative { name: Value } => "there is no native version of {name}",
        BadDirective {
            directive: String, problem: String, before: String, after: String, marks: String
        }
            => "the directive {directive} {problem}\n  {before}{after}\n  {marks}",
        CircularObject { object: Value } => "a circular object would be printed for ever: {object}",
        Unhandled { text: String } => "{text}",
        TimeLimit => "The time limit ran out",
        Interrupted => "Interrupted",
        MacroWithheld => "a macro of the program's may not be run here",
        FormExited => "the form called EXIT",
        FormPrintedTooMuch => "the form printed more than the output limit",
        FormRanTooLong => "the form ran past the time limit",
        Bug => "courselisp has a bug, which stopped this evaluation",
        InvalidCode { flaw: String } => "courselisp has a bug: it compiled this wrongly, as {flaw}",
    }
}
