//! From the download to the gradebook: marks by hand, worksheets, feedback and similarity.

use std::fs;

use crate::helpers::class::{scheme, zipped};
use crate::helpers::workspace::{Workspace, project_file, project_path};

const RIGHT: &str = "(defun double (n) (* 2 n))";
const HALF: &str = "(defun double (n) 8)";
const DOUBLE: &str = ";;; part double: 3 marks\n> (double 4)\n8\n> (double 5)\n10";

fn with_download(parts: &str, files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("s.transcript", scheme(parts)).write("class.zip", zipped(files));
    workspace
}

fn moodle_class(names: &[(&str, &str)]) -> Workspace {
    let paths: Vec<_> =
        names.iter().map(|(name, _)| format!("{name}_assignsubmission_file/work.lisp")).collect();
    let files: Vec<_> =
        paths.iter().zip(names).map(|(path, (_, text))| (path.as_str(), *text)).collect();
    with_download(&format!("{DOUBLE}\n;;; part style: 4 marks, by hand"), &files)
}

#[test]
fn a_new_sheet_is_blank_and_a_blank_is_not_a_zero() {
    let workspace = moodle_class(&[("=Student_11", RIGHT), ("=Student_12", HALF)]);
    let marks = workspace.mark("s.transcript class.zip --manual hand.csv");
    assert_eq!(
        workspace.read("hand.csv"),
        "submission,id,style,style comment\n'=Student,11,,\n'=Student,12,,\n"
    );
    assert_eq!(marks[0], (3.0, "id 11; not yet marked: style".into()));
    assert_eq!(workspace.read_csv("marks.csv")[1][4], "");
    workspace.write("hand.csv", workspace.read("hand.csv").replace("12,,", "12,0,Untidy"));
    let marks = workspace.mark("s.transcript class.zip --manual hand.csv");
    assert_eq!((marks[0].1.contains("not yet"), &marks[1]), (true, &(1.5, "id 12".into())));
}

#[test]
fn a_sheet_that_a_spreadsheet_has_saved_is_read_and_only_added_to() {
    let workspace = moodle_class(&[
        ("Zoe\u{301}_11", HALF),
        ("Student Two_12", "1"),
        ("Student Late_13", RIGHT),
    ]);
    let sample = fs::read_to_string(project_path("tests/samples/marks-by-hand.csv")).unwrap();
    workspace.write("hand.csv", &sample);
    let said =
        workspace.expect(0, "mark s.transcript class.zip --manual hand.csv --feedback f").stderr;
    assert!(said.contains("Student Gone has no hand-in"), "{said}");
    assert_eq!(workspace.read("hand.csv"), sample + ";Student Late;;;13;;\r\n");
    let marks = workspace.mark("s.transcript class.zip --manual hand.csv");
    assert_eq!(marks.iter().map(|(score, _)| *score).collect::<Vec<_>>(), [3.0, 1.0, 4.0]);
    assert!(marks[1].1.contains("double: changed by hand from 0 to 1"));
    assert!(workspace.read("f/Zoé.txt").contains("style: 2.5 / 4\n    Comment: Tidy; well named"));
    assert!(workspace.read("marks.csv").starts_with('\u{feff}'));
}

#[test]
fn a_sheet_that_cannot_be_meant_stops_the_run() {
    let workspace = moodle_class(&[("A_11", RIGHT), ("B_12", RIGHT), ("B_13", RIGHT)]);
    for (sheet, complaint) in [
        ("submission,style\nA,5", "row 2, A, style: `5` is not a mark from 0 to 4"),
        ("submission,style\nA,02-May", "is not a mark"),
        ("submission,style\nA,2,5", "row 2 has more cells"),
        ("submission,style\nA,1\nA,2", "rows 2 and 3"),
        ("submission,style\nB,1", "needs an id"),
        ("submission,style,Style\n", "two columns"),
        ("name,mark\nA,1", "no column called `submission`"),
    ] {
        let said = workspace
            .write("hand.csv", sheet)
            .expect(2, "mark s.transcript class.zip --manual hand.csv")
            .stderr;
        assert!(said.contains(complaint) && workspace.read("hand.csv") == sheet, "{said}");
    }
    workspace.expect(2, "mark s.transcript class.zip --manual hand.csv --csv hand.csv");
}

/// `sheet` has `@` in each cell that must get one of `marks`. Returns what was said.
#[track_caller]
fn assert_fills(workspace: &Workspace, options: &str, sheet: &str, marks: &[&str]) -> String {
    workspace.write("in.csv", sheet.replace('@', ""));
    let command =
        format!("mark s.transcript class.zip --worksheet in.csv out.csv --feedback f.zip{options}");
    let said = workspace.expect(0, &command).stdout;
    let filled = marks.iter().fold(sheet.to_owned(), |sheet, mark| sheet.replacen('@', mark, 1));
    assert_eq!(workspace.read("out.csv"), filled);
    said
}

fn feedback_names(workspace: &Workspace) -> Vec<String> {
    let zip = zip::ZipArchive::new(fs::File::open(workspace.path("f.zip")).unwrap()).unwrap();
    zip.file_names().map(|name| name.unwrap().into_owned()).collect()
}

#[test]
fn moodle_is_matched_by_participant_or_group_in_any_language() {
    let files = [
        ("Same Name_11_assignsubmission_file/work.lisp", RIGHT),
        ("Same Name_12_assignsubmission_file_work.lisp", HALF),
        ("Team A_13_assignsubmission_file/work.lisp", RIGHT),
        ("Unknown_99_assignsubmission_file/work.lisp", RIGHT),
    ];
    let workspace = with_download(DOUBLE, &files);
    let english = "\u{feff}Identifier,\"Full name\",Group,Grade,\"Maximum Grade\"\r\n\
                   \"Participant 12\",Same Name,,@,3.00\r\n\"Participant 11\",Same Name,,@,3.00\r\n\
                   \"Participant 13\",Absent,,1.00,3.00\r\n\
                   \"Participant 14\",Member,Team A,@,3.00\r\n";
    let said = assert_fills(&workspace, "", english, &["1.5", "3", "3"]);
    assert!(
        said.contains("Absent (row 4): left alone") && said.contains("Unknown: no row"),
        "{said}"
    );
    assert_eq!(feedback_names(&workspace)[1], "Same Name_12_assignsubmission_file/feedback.txt");
    let german = "ID;Name;Bewertung;Bestwertung\nTeilnehmer/in12;Same Name;@;3,00\n";
    assert_fills(&workspace, "", german, &["1,5"]);
}

#[test]
fn canvas_is_matched_by_id_and_needs_the_right_column() {
    let files =
        [("onestudent_LATE_11_501_work-1.lisp", HALF), ("twostudent_12_502_work.lisp", RIGHT)];
    let workspace = with_download(DOUBLE, &files);
    let sheet = "Student,ID,Section,Essay (7),Q1 (8),Current Score\n,,,,Manual Posting,\n\
                 \"    Points Possible\",,,10.00,3.00,(read only)\n\
                 \"One, Student\",11,A,9,@,90\n\"Two, Student\",12,A,,EX,\n";
    assert!(assert_fills(&workspace, " --column q1", sheet, &["1.5"]).contains("excused"));
    assert_eq!(feedback_names(&workspace)[0], "onestudent_LATE_11_501_feedback.txt");
    let refusal = |options| {
        workspace
            .expect(2, &format!("mark s.transcript class.zip --worksheet in.csv no.csv{options}"))
            .stderr
    };
    assert!(refusal("").contains("--column: Essay (7); Q1 (8)"));
    assert!(refusal(" --column Essay").contains("out of 10, but the scheme is out of 3"));
    assert!(!workspace.path("no.csv").exists());
}

#[test]
fn blackboard_is_matched_by_user_name_and_its_receipts_name_the_files() {
    let start = "Task_s001_attempt_2026-01-31-09-00-00";
    let receipt =
        format!("Files:\n\tOriginal filename: my tools.lisp\n\tFilename: {start}_my20tools.lisp\n");
    let names = [".txt", "_my20tools.lisp", "_work.lisp"].map(|end| format!("{start}{end}"));
    let files = [(&*names[0], &*receipt), (&names[1], RIGHT), (&names[2], "(load \"my tools\")")];
    let sheet = "\"Last Name\",\"Username\",\"Total [Total Pts: up to 3 Score] |1\",\
                 \"Task [Total Pts: 3 Score] |2\"\n\
                 \"One\",\"S001\",\"\",\"@\"\n";
    assert_fills(&with_download(DOUBLE, &files), "", sheet, &["3"]);
}

#[test]
fn brightspace_is_matched_by_name_unless_two_share_it() {
    let folder = "1-7 - Student One - Oct 2, 2026 1105 AM";
    let files = [
        ("1-7 - Student One - Sep 29, 2026 926 PM/work.lisp", RIGHT),
        (&format!("{folder}/work.lisp"), HALF),
        ("1-7 - Student One - Oct 3, 2026 900 AM/report.pdf", ""),
        ("2-7 - Same Name - Oct 2, 2026 1105 AM/work.lisp", RIGHT),
    ];
    let workspace = with_download(DOUBLE, &files);
    let sheet = "OrgDefinedId,Last Name,First Name,Q1 Points Grade <Numeric MaxPoints:3>,\
                 End-of-Line Indicator\n\
                 #001,One,Student,@,#\n#002,Name,Same,,#\n#003,Name,Same,,#\n";
    assert!(assert_fills(&workspace, "", sheet, &["1.5"]).contains("another row has this name"));
    assert!(feedback_names(&workspace).contains(&format!("{folder}/feedback.txt")));
}

#[test]
fn a_gradescope_export_is_matched_by_student_number_and_the_unmarked_are_left_alone() {
    let index =
        "submission_1:\n  :submitters:\n  - :name: A\n    :sid: '007'\n  - :name: B\n    :sid: 8\n";
    let files =
        [("export/submission_1/work.lisp", RIGHT), ("export/submission_metadata.yml", index)];
    let workspace = with_download(&format!("{DOUBLE}\n;;; part style: 1 mark, by hand"), &files);
    let sheet = "Student,ID,SIS User ID,Q1 (8)\nX,1,007,@\nY,2,8,@\n";
    assert!(assert_fills(&workspace, "", sheet, &["", ""]).contains("not yet marked: style"));
    workspace.write("hand.csv", "submission,style\n\"A, B\",1\n");
    assert_fills(&workspace, " --manual hand.csv", sheet, &["4", "4"]);
}

#[test]
fn a_disguised_copy_comes_first_and_what_everyone_has_counts_for_nothing() {
    let workspace = Workspace::new();
    let (starter, model) =
        (project_file("lisp/assignments/q2/handout/q2.lisp"), project_file("lisp/q2.lisp"));
    let usual = "(defun filter (a b) (remove-if (lambda (w) (member w b :test #'equal)) a))";
    let programs = ["queens", "deriv", "unify", "tak", "text", "matrices"];
    let programs = programs.map(|name| project_file(&format!("benches/programs/{name}.lisp")));
    for (index, text) in programs.iter().enumerate() {
        workspace.write(
            &format!("class/{index}/q2.lisp"),
            format!("{starter}{usual}\n#|\n|#{}", text.replace("\n(", "\n'(")),
        );
    }
    let mut forms: Vec<String> =
        programs[2].split("\n(").skip(1).map(|form| format!("'({form}\n; mine\n")).collect();
    forms.reverse();
    let copy =
        forms.concat().replace("bindings", "env").replace("(first ", "(car ").replace("\n  ", "\n");
    workspace
        .write("class/copy/q2.lisp", copy)
        .write("class/model/q2.lisp", model.replace("word", "term"));
    workspace.expect(0, "mark q2 class --similarity pairs.csv --html page.html");
    let rows = workspace.read_csv("pairs.csv");
    let mut top: Vec<String> = rows[..3].iter().map(|row| row[..2].join(" ")).collect();
    top.sort();
    assert_eq!(top, ["2 copy", "first second", "model (bundled model)"]);
    let figures: Vec<f64> = rows[1..].iter().map(|row| row[2].parse().unwrap()).collect();
    assert!(figures[1] > 0.8 && figures[2..].iter().all(|figure| *figure < 0.3), "{rows:?}");
    assert!(workspace.read("page.html").contains("<mark>"));
}

#[test]
fn the_page_shows_the_work_as_text_with_its_findings() {
    let work =
        ";;; Name: </blockquote><script>alert(1)</script>\n(defun double (n unused)\n(* 2 n))
                (defmacro m () (open \"made\" :direction :output)) (m)";
    let workspace = moodle_class(&[("\"><script>_11", work)]);
    workspace.expect(0, "mark s.transcript class.zip --html page.html");
    let page = workspace.read("page.html");
    assert_eq!(page.matches("<script").count(), 0);
    for phrase in [";;; Name: &lt;/blockquote&gt;", "UNUSED", "--fmt would change"] {
        assert!(page.contains(phrase), "{phrase}");
    }
    assert!(!workspace.path("made").exists());
}

const MOODLE: &str =
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)";

#[test]
fn a_teams_mark_goes_to_its_members_alone() {
    let folder = |name| format!("{name}_assignsubmission_file/work.lisp");
    let (first, second) = (folder("Lab 1 Team 2_7"), folder("Lab 2 Team 1_8"));
    let workspace = with_download(DOUBLE, &[(&first, RIGHT), (&second, HALF)]);
    let sheet = "ID;Name;Status;Gruppe;Bewertung;Bestwertung\n\
                 Teilnehmer/in7;Student One;Abgegeben;Lab 2 Team 1;@;3,00\n\
                 Teilnehmer/in9;Student Two;Abgegeben;Lab 1 Team 2;@;3,00\n";
    assert_fills(&workspace, "", sheet, &["1,5", "3"]);
    assert_eq!(feedback_names(&workspace)[0], "Lab 1 Team 2.txt");
    let without_teams = "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Student One,,3\n";
    assert!(assert_fills(&workspace, "", without_teams, &[]).contains("that of Lab 1 Team 2"));
}

#[test]
fn a_gradebook_is_read_however_it_was_saved_and_what_is_replaced_is_listed() {
    let files = [("one_101_5_report.pdf", ""), ("one_101_6_work.lisp", RIGHT)];
    let workspace = with_download(DOUBLE, &files);
    for sheet in [
        "sep=;\nStudent;ID;Week (6)\n Points Possible;;3\nOne, Student;101;@\n",
        "Marks, autumn\n\nstudent\tid\tWeek (6)\npoints possible\t\t3\nOne\t101.0\t@\n",
        "Week (6),ID,LastName,FirstName\n3,,Points Possible,\n@,101,One,Student\n",
    ] {
        assert_fills(&workspace, "", sheet, &["3"]);
    }
    assert_eq!(feedback_names(&workspace), ["one_101_6_feedback.txt"]);
    let sheet = "Student,ID,Week (6)\nPoints Possible,,100\nOne,101,@\n";
    assert_fills(&workspace, " --scale", sheet, &["100"]);
    workspace.write("in.csv", sheet.replace('@', "85"));
    let said =
        workspace.expect(0, "mark s.transcript class.zip --worksheet in.csv out.csv --scale");
    assert!(said.stdout.contains("100 replaces the gradebook's 85"), "{}", said.stdout);
}

#[test]
fn lateness_is_taken_from_the_download_less_any_extension() {
    let attempt = |who, time| format!("task_{who}_attempt_2026-03-{time}_work.lisp");
    let times =
        [("a", "01-23-59-30"), ("b", "02-00-00-01"), ("c", "04-09-00-00"), ("d", "04-09-00-00")];
    let names = times.map(|(who, time)| attempt(who, time));
    let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), RIGHT)));
    let workspace = with_download(DOUBLE, &files);
    let policy = ";;; @due 2026-03-01 23:59\n;;; @late 10% a day\n";
    workspace.write("s.transcript", scheme(DOUBLE).replace(";;; ", ";;; @") + "\n" + policy);
    workspace.write("more.csv", "submission,days\nD,2\n");
    let marks = workspace.mark("s.transcript class.zip --extensions more.csv");
    assert_eq!(Vec::from_iter(marks.iter().map(|(score, _)| *score)), [3.0, 2.7, 2.1, 2.7]);
    assert_eq!(marks[2].1, "late by 2 days 9 hours, which costs 0.9");
    workspace.write("more.csv", "submission,days\ne,2\n");
    workspace.expect(2, "mark s.transcript class.zip --extensions more.csv");
}

#[test]
fn moodles_late_work_and_drafts_are_listed() {
    let workspace = moodle_class(&[("A_1", RIGHT), ("B_2", RIGHT), ("C_3", RIGHT)]);
    let directives = scheme(DOUBLE).replace(";;; ", ";;; @");
    workspace.write("s.transcript", directives + "\n;;; @late 50% a day");
    let rows = [
        "Participant 1,A,Submitted for grading,,@,3.00,-",
        "Participant 2,B,Submitted for grading - 3 hours 2 mins late,,@,3.00,-",
        "Participant 3,C,Draft (not submitted),,@,3.00,-",
    ];
    let sheet = format!("{MOODLE}\n{}\n", rows.join("\n"));
    let said = assert_fills(&workspace, "", &sheet, &["3", "1.5", "3"]);
    assert!(
        said.contains("C (row 4): given 3, with the status `Draft") && !said.contains("A (row")
    );
}
