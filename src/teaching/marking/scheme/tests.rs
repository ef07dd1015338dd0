use std::path::Path;

use super::folder::Assignment;
use super::{Paper, Scheme};

fn read(text: &str, has_roles: bool) -> Result<Scheme, String> {
    let assignment = Assignment::in_memory("s", Path::new("s.transcript"), text, Vec::new())?;
    Scheme::of(Assignment { has_roles, ..assignment })
}

#[test]
fn parts_share_out_the_examples_after_the_set_up() {
    let text = ";;; submit q1.lisp, q2.lisp\n;;; Submit your work on time.\n> 0\n\
                ;;; part a: b: 1 mark\n> 1\n;;; part of the reason: none\n> 2\n\
                [4]> ;;; Part c: 2.5 Marks\n3\n3";
    let stored = read(text, false).unwrap();
    for scheme in [&read(&stored.papers[0].text, true).unwrap(), &stored] {
        let names: Vec<_> = scheme.parts().map(|part| &part.name).collect();
        assert_eq!((names, scheme.max_score()), (vec![&"a: b".into(), &"c".into()], 3.5));
        assert_eq!(scheme.submitted(), ["q1.lisp", "q2.lisp"]);
        let steps = [None, Some(0), Some(1)].map(|part| scheme.papers[0].steps_of(part));
        assert_eq!(steps, [0..1, 1..3, 3..4]);
    }
}

#[test]
fn the_prose_of_a_stored_scheme_stays_prose() {
    let text = ";;; submit a\n;;; part a: 1 mark\n> 1\n;;; model answer uses reduce\n\
                ;;; Model solution\n;;; model is in q1.lisp\n;;; agree with the handout: (f 1)\n\
                ;;; forbid students to use sort\n;;; forbid the loop\n;;; forbid recursion\n\
                ;;; include a header\n;;; include q1.lisp\n;;; trial run: easy\n\
                ;;; over the model's head\n;;; no marks without comments\n\
                ;;; @author unknown\n;;; Hint: think\n;;; only car cdr\n> 2";
    let stored = read(text, false).unwrap();
    for Scheme { papers, .. } in [read(&stored.papers[0].text, true).unwrap(), stored] {
        let [Paper { model, steps, parts, trials, .. }] = &papers[..] else { panic!() };
        assert!(model.is_empty() && trials.is_empty() && steps.len() == 2);
        assert!(parts[0].bans.is_empty() && parts[0].lent.is_empty() && steps[1].hint.is_none());
    }
}

#[test]
fn joined_schemes_keep_their_order_and_tell_their_parts_apart() {
    let text = ";;; @include q2\n;;; @include hanoi\n;;; @part goal: 2 marks, by hand";
    let scheme = read(text, true).unwrap();
    let names: Vec<_> = scheme.parts().map(|part| part.name.as_str()).collect();
    assert_eq!((names[0], names[6], names[11]), ("create-word-list", "goal", "s goal"));
    assert_eq!(scheme.max_score(), 27.0);
}

#[test]
fn a_faulty_stored_scheme_is_refused_with_its_line() {
    for (text, message) in [
        (";;; part a: 1 mark\n> 1", "@submit"),
        (";;; submit a\n> 1", "@part"),
        (";;; submit a\n;;; part a 2 marks\n> 1", ":2: write this as `;;; part"),
        (";;; submit a\n;;; part a: -2 marks\n> 1", ":2: write this as"),
        (";;; submit a\n;;; part a: 2 marks, secret\n> 1", ":2: write this as"),
        (";;; submit a\n> 1\n;;; part a: 2 marks", ":3: the part a has no examples"),
        (";;; part a: 1 mark\n;;; part a: 1 mark", ":2: there is already"),
        (";;; supply q1.lisp", ":1: cannot supply"),
        (";;; supply minimax.lisp\n;;; submit minimax.lisp", ":2: minimax.lisp cannot be both"),
        ("> 1\n1\n;; part a: 1 mark", ":3: start this line with three"),
        ("; supply words.txt", ":1: start this line with three"),
        (";;; forbid: reverse", ":1: write `forbid` with no colon"),
        (";;; model lost.lisp", ":1: cannot read the model"),
        (";;; include lost.transcript", ":1: lost.transcript"),
        (";;; part a: 1 mark\n;;; agree 5: (f 1)", ":2: `agree` needs"),
        (";;; part a: 1 mark\n;;; agree 5: (f 1", ":2: write this as `;;; agree"),
        (";;; part a: 1 mark\n;;; agree 5 (f 1)", ":2: write this as `;;; agree"),
        (";;; agree 5: (f 1)", ":1: this line belongs after"),
        (";;; part a: 1 mark, by hand\n> 1", ":2: a is marked by hand"),
    ] {
        let error = read(text, false).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn no_slip_in_a_directive_is_a_silent_comment() {
    for (line, message) in [
        (";;; @frobid reverse", "did you mean @forbid?"),
        (";;; @forbid: reverse", "write this as `;;; @forbid"),
        (";;; @forbid revrse", "revrse is not a function"),
        (";;; forbid reverse", "starts with `;;; @`"),
        (";;; Only car cdr", "starts with `;;; @`"),
        (";;; judge 5: (f 1) with evenp", "starts with `;;; @`"),
        (";; @hint Think", "three semicolons"),
        ("@needs a", "three semicolons"),
        (";;; @needs b", "no earlier part"),
        (";;; @judge 5: (f 1)", "with PREDICATE"),
        (";;; @at most 5", "after a `;;; @measure`"),
        (";;; @due tomorrow", "2026-03-01"),
        (";;; @supply words.txt", "put words.txt in handout/"),
        (";;; @over the model's f", "does not define f"),
        (";;; @hint Think", "no example after it"),
    ] {
        let text = format!(";;; @submit a\n;;; @part a: 1 mark\n> 1\n{line}");
        let error = read(&text, true).err().unwrap_or_else(|| panic!("{line}"));
        assert!(error.contains(":4: ") && error.contains(message), "{error}");
    }
}
