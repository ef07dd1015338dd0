//! What a rating shows: the scores, which of them really differ, and the simplest mistakes.

use super::Answer;
use super::positions::{PHASES, POSITIONS, Position};
use crate::teaching::arena::entrant::Entrant;
use crate::teaching::arena::game::{Effort, commonest};
use crate::teaching::arena::page::{Measured, Page};
use crate::teaching::arena::referee::SIDES;
use crate::teaching::arena::statistics::{self, SIGNIFICANCE, Score};
use crate::teaching::batch::count_of;
use crate::teaching::batch::table::{Style, Table, printable};

/// Beyond this many entrants, each is compared only with the next, and one mistake is shown.
const MOST_IN_DETAIL: usize = 12;
const MOST_MISTAKES: usize = 3;
const PAIRS_HEADING: &str = "Do they differ? The positions that only one of each pair gets right";

struct Rated<'a> {
    entrant: &'a Entrant,
    answers: &'a [Answer],
    /// For each position: 1 or 0, or the random mover's chance.
    points: Vec<f64>,
    effort: Effort,
}

impl<'a> Rated<'a> {
    fn new((entrant, answers): (&'a Entrant, &'a Vec<Answer>)) -> Rated<'a> {
        let point = |(index, position): (usize, &Position)| match answers.get(index) {
            Some(answer) => answer
                .as_ref()
                .is_ok_and(|chosen| position.keeps_result(position.open_columns()[chosen.index]))
                .into(),
            None => position.chance_at_random(),
        };
        let mut effort = Effort::default();
        answers.iter().flatten().for_each(|made| effort += Effort::of(made));
        Rated {
            entrant,
            answers,
            points: POSITIONS.iter().enumerate().map(point).collect(),
            effort,
        }
    }

    fn score(&self) -> Score {
        self.score_in(|_| true)
    }

    fn score_in(&self, is_counted: impl Fn(&Position) -> bool) -> Score {
        let counted =
            POSITIONS.iter().zip(&self.points).filter(|(position, _)| is_counted(position));
        let points: Vec<f64> = counted.map(|(_, points)| *points).collect();
        Score::new(points.iter().sum(), points.len())
    }

    fn failures(&self) -> Vec<&String> {
        self.answers.iter().filter_map(|answer| answer.as_ref().err()).collect()
    }

    /// In how many positions this entrant is right and the other is not.
    fn lead_over(&self, other: &Rated) -> usize {
        self.points.iter().zip(&other.points).filter(|(points, others)| points > others).count()
    }

    /// The wrong moves, from the one whose fault shows soonest.
    fn mistakes(&self, most: usize) -> Vec<Mistake> {
        let chosen = POSITIONS.iter().zip(self.answers);
        let mut wrong: Vec<_> = chosen
            .filter_map(|(position, answer)| {
                Some((position, position.open_columns()[answer.as_ref().ok()?.index]))
            })
            .filter(|(position, column)| !position.keeps_result(*column))
            .collect();
        wrong.sort_by_key(|(position, column)| {
            (position.depth_to_refute(*column), position.moves.0.len())
        });
        let depth = self.entrant.depth().unwrap_or_default();
        let describe = |(position, column): (&Position, u8)| {
            let best = position.best_column();
            let (side, fates) = (
                SIDES[position.moves.side_to_move()],
                [column, best].map(|played| position.fate(played)),
            );
            let remark =
                format!("{side} plays {column}, which {}. Column {best} {}.", fates[0], fates[1]);
            Mistake { depth, remark, form: position.why_form() }
        };
        wrong.into_iter().take(most).map(describe).collect()
    }
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mistake {
    depth: u8,
    remark: String,
    /// The call of `why` that explains it.
    form: String,
}

pub struct Rating<'a> {
    /// One program's entrants are in order of depth, and several programs' from the best.
    rated: Vec<Rated<'a>>,
}

impl<'a> Rating<'a> {
    pub fn new(entrants: &'a [Entrant], answers: &'a [Vec<Answer>]) -> Rating<'a> {
        let mut rated: Vec<Rated> = entrants.iter().zip(answers).map(Rated::new).collect();
        if entrants[1..].iter().any(|entrant| entrant.name != entrants[1].name) {
            rated.sort_by(|a, b| b.score().share.total_cmp(&a.score().share));
        }
        Rating { rated }
    }

    fn method() -> String {
        format!(
            "{} in which the choice matters. A move is right if it keeps the true result.",
            count_of(POSITIONS.len(), "position")
        )
    }

    pub fn to_text(&self) -> String {
        let pairs = self.pairs().map(|pairs| format!("\n{PAIRS_HEADING}:\n{}", pairs.to_text()));
        let scores = format!("{}\n\n{}", Rating::method(), self.table(Style::Reading).to_text());
        printable(&[scores, pairs.unwrap_or_default(), self.mistakes(), self.failures()].concat())
    }

    pub fn table(&self, style: Style) -> Table {
        let heading = match style {
            Style::Figures => {
                "entrant,depth,score,score_low,score_high,opening,middle,end,positions,failures,\
                 evaluations_per_move,ms_per_move"
            }
            Style::Reading => {
                "entrant,depth,score,95% interval,opening,middle,end,failures,evals/move,ms/move"
            }
        };
        let row = |rated: &Rated| {
            let in_phase = |phase| rated.score_in(|position| position.phase() == phase);
            let mut row = rated.entrant.cells(style).to_vec();
            row.extend(rated.score().cells(style));
            row.extend((0..PHASES.len()).map(|phase| in_phase(phase).cells(style).remove(0)));
            row.extend((style == Style::Figures).then(|| POSITIONS.len().to_string()));
            row.push(rated.failures().len().to_string());
            row.extend(rated.effort.cells());
            row
        };
        Table::headed(heading, self.rated.iter().map(row))
    }

    pub fn page(&self) -> Page<'a> {
        let measured = |rated: &Rated<'a>| Measured {
            entrant: rated.entrant,
            score: rated.score(),
            evaluations_per_move: rated.effort.evaluations_per_move(),
        };
        let pairs = self.pairs().map(|pairs| (PAIRS_HEADING, pairs));
        Page {
            title: "A rating against perfect play",
            method: Rating::method(),
            measure: "right moves",
            results: self.rated.iter().map(measured).collect(),
            tables: [("Scores", self.table(Style::Reading))].into_iter().chain(pairs).collect(),
        }
    }

    fn searchers(&self) -> Vec<&Rated<'a>> {
        self.rated.iter().filter(|rated| rated.entrant.search.is_some()).collect()
    }

    fn pairs(&self) -> Option<Table> {
        let searchers = self.searchers();
        let reach = if searchers.len() > MOST_IN_DETAIL { 1 } else { MOST_IN_DETAIL };
        let mut pairs = Vec::new();
        for (index, first) in searchers.iter().enumerate() {
            pairs.extend(searchers[index + 1..].iter().take(reach).map(|second| (*first, *second)));
        }
        let chance =
            |(a, b): &(&Rated, &Rated)| statistics::sign_test(a.lead_over(b), b.lead_over(a));
        let chances = statistics::corrected(&pairs.iter().map(chance).collect::<Vec<_>>());
        let row = |((first, second), chance): (&(&Rated, &Rated), f64)| {
            let leads = [first.lead_over(second), second.lead_over(first)];
            let verdict = match chance < SIGNIFICANCE {
                true if leads[0] > leads[1] => "the first is better",
                true => "the second is better",
                false => "no clear difference",
            };
            let chance = if chance < 0.001 { "<0.001".into() } else { format!("{chance:.3}") };
            let mut row = vec![first.entrant.label(), second.entrant.label()];
            row.extend(leads.map(|lead| lead.to_string()));
            row.extend([chance, verdict.into()]);
            row
        };
        let heading = "first,second,only first,only second,p,verdict";
        (!pairs.is_empty()).then(|| Table::headed(heading, pairs.iter().zip(chances).map(row)))
    }

    #[cfg(target_family = "wasm")]
    pub fn simplest_mistakes(&self) -> Vec<Mistake> {
        self.searchers().into_iter().flat_map(|rated| rated.mistakes(1)).collect()
    }

    /// Lisp, with the words as comments, so that any of it can be pasted at the prompt.
    fn mistakes(&self) -> String {
        let searchers = self.searchers();
        let most = if searchers.len() > MOST_IN_DETAIL { 1 } else { MOST_MISTAKES };
        let mut text = String::new();
        for rated in searchers {
            let mistakes = rated.mistakes(most);
            if let Some(Mistake { depth, .. }) = mistakes.first() {
                let label = rated.entrant.label().replace('\n', " ");
                text += &format!("\n(setq *max-depth* {depth})   ; {label}\n");
            }
            text.extend(
                mistakes.iter().map(|mistake| format!(";; {}\n{}\n", mistake.remark, mistake.form)),
            );
        }
        let heading = "\nThe simplest mistakes. Load minimax, connect-4, the entrant and explain, \
                       and paste one:\n";
        if text.is_empty() { text } else { heading.to_owned() + &text }
    }

    pub fn failures(&self) -> String {
        let mut text = String::new();
        for rated in &self.rated {
            for (reason, count) in commonest(rated.failures()) {
                let (label, count) = (rated.entrant.label(), count_of(count, "position"));
                text += &format!("{label} lost {count}: {reason}\n");
                let fails = |(_, answer): &(_, &Answer)| answer.as_ref().err() == Some(reason);
                let boards = POSITIONS.iter().zip(rated.answers).filter(fails);
                let first = boards
                    .map(|(position, _)| position)
                    .min_by_key(|position| position.moves.0.len());
                text.extend(first.map(|position| format!("  such as {}\n", position.why_form())));
            }
        }
        if text.is_empty() { text } else { format!("\n{text}") }
    }
}
