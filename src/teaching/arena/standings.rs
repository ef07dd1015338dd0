//! Adds up the games: each entrant's score and how sure it is, and who beat whom.

use super::entrant::Entrant;
use super::game::{Effort, Record, commonest};
use super::page::{Measured, Page};
use super::statistics::Score;
use crate::teaching::batch::count_of;
use crate::teaching::batch::table::{Style, Table, printable};

/// With more entrants than this, a table of each against each is too wide to read.
const MOST_COLUMNS: usize = 24;
const PAIRS_HEADING: &str = "How sure each pair's result is";

#[derive(Default)]
struct Tally<'a> {
    wins: usize,
    draws: usize,
    losses: usize,
    forfeits: Vec<&'a String>,
    effort: Effort,
}

impl<'a> Tally<'a> {
    /// The games of `entrant` against those opponents that `is_counted` accepts.
    fn of(entrant: usize, records: &'a [Record], is_counted: impl Fn(usize) -> bool) -> Tally<'a> {
        let mut tally = Tally::default();
        for record in records {
            let side = record.sides.iter().position(|&player| player == entrant);
            let Some(side) = side.filter(|side| is_counted(record.sides[1 - side])) else {
                continue;
            };
            tally.effort += record.efforts[side];
            match record.winner {
                None => tally.draws += 1,
                Some(winner) if winner == side => tally.wins += 1,
                Some(_) => {
                    tally.losses += 1;
                    tally.forfeits.extend(&record.forfeit);
                }
            }
        }
        tally
    }

    fn games(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    /// A draw is half a win.
    fn score(&self) -> Score {
        Score::new(self.wins as f64 + self.draws as f64 / 2.0, self.games())
    }
}

pub struct Standings<'a> {
    entrants: &'a [Entrant],
    records: &'a [Record],
    /// Each entrant's index and games, from the highest score.
    ranking: Vec<(usize, Tally<'a>)>,
}

impl<'a> Standings<'a> {
    pub fn new(entrants: &'a [Entrant], records: &'a [Record]) -> Standings<'a> {
        let tally = |entrant| (entrant, Tally::of(entrant, records, |_| true));
        let mut ranking: Vec<_> = (0..entrants.len()).map(tally).collect();
        ranking.sort_by(|(_, a), (_, b)| b.score().share.total_cmp(&a.score().share));
        Standings { entrants, records, ranking }
    }

    pub fn to_text(&self) -> String {
        let pairs = self.pairs().map(|pairs| {
            format!(
                "\nThe score of each row against each column:\n{}\n{PAIRS_HEADING}:\n{}",
                self.head_to_head().to_text(),
                pairs.to_text()
            )
        });
        self.table(Style::Reading).to_text() + &pairs.unwrap_or_default() + &self.forfeits()
    }

    pub fn table(&self, style: Style) -> Table {
        let last = match style {
            Style::Figures => "score_low,score_high,evaluations_per_move,ms_per_move",
            Style::Reading => "95% interval,evals/move,ms/move",
        };
        let row = |(index, tally): &(usize, Tally)| {
            let counts =
                [tally.games(), tally.wins, tally.draws, tally.losses, tally.forfeits.len()];
            let mut row = self.entrants[*index].cells(style).to_vec();
            row.extend(counts.map(|count| count.to_string()));
            row.extend(tally.score().cells(style));
            row.extend(tally.effort.cells());
            row
        };
        let heading = format!("entrant,depth,games,wins,draws,losses,forfeits,score,{last}");
        Table::headed(&heading, self.ranking.iter().map(row))
    }

    pub fn page(&self, method: String) -> Page<'a> {
        let measured = |(index, tally): &(usize, Tally)| Measured {
            entrant: &self.entrants[*index],
            score: tally.score(),
            evaluations_per_move: tally.effort.evaluations_per_move(),
        };
        let pairs = self.pairs().map(|pairs| (PAIRS_HEADING, pairs));
        Page {
            title: "The arena",
            method,
            measure: "points won",
            results: self.ranking.iter().map(measured).collect(),
            tables: [("Standings", self.table(Style::Reading))].into_iter().chain(pairs).collect(),
        }
    }

    /// Each pair that met, unless there are too many to read.
    fn pairs(&self) -> Option<Table> {
        let row = |first: usize, second: usize| {
            let tally = Tally::of(first, self.records, |other| other == second);
            let score = (tally.games() > 0).then(|| tally.score())?;
            let verdict = match score {
                Score { low, .. } if low > 0.5 => "the first is better",
                Score { high, .. } if high < 0.5 => "the second is better",
                _ => "no clear difference",
            };
            let labels = [first, second].map(|index| self.entrants[index].label());
            Some([&labels[..], &score.cells(Style::Reading), &[verdict.into()]].concat())
        };
        let rows = self.ranking.iter().enumerate().flat_map(|(rank, (first, _))| {
            self.ranking[rank + 1..].iter().filter_map(move |(second, _)| row(*first, *second))
        });
        let heading = "first,second,score,95% interval,verdict";
        (self.ranking.len() <= MOST_COLUMNS).then(|| Table::headed(heading, rows))
    }

    fn head_to_head(&self) -> Table {
        let letter = |rank: usize| format!("#{}", rank + 1);
        let mut rows =
            vec![[String::new()].into_iter().chain((0..self.ranking.len()).map(letter)).collect()];
        for (rank, &(entrant, _)) in self.ranking.iter().enumerate() {
            let against = |&(opponent, _): &(usize, Tally)| {
                let tally = Tally::of(entrant, self.records, |other| other == opponent);
                if tally.games() == 0 {
                    "-".to_owned()
                } else {
                    format!("{:.0}%", 100.0 * tally.score().share)
                }
            };
            let label = format!("{} {}", letter(rank), self.entrants[entrant].label());
            rows.push([label].into_iter().chain(self.ranking.iter().map(against)).collect());
        }
        Table(rows)
    }

    fn forfeits(&self) -> String {
        let mut text = String::new();
        for (index, tally) in &self.ranking {
            let label = self.entrants[*index].label();
            for (reason, count) in commonest(tally.forfeits.clone()) {
                text += &format!("{label} forfeited {}: {reason}\n", count_of(count, "game"));
            }
        }
        if text.is_empty() { text } else { format!("\n{}", printable(&text)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::arena::entrant::Program;

    #[test]
    fn a_draw_is_half_a_win_and_a_forfeit_is_a_loss() {
        let game = |sides, winner, forfeit: Option<&str>| Record {
            sides,
            winner,
            forfeit: forfeit.map(String::from),
            ..Record::default()
        };
        let records = [
            game([0, 1], Some(1), None),
            game([1, 0], Some(0), None),
            game([0, 1], None, None),
            game([1, 0], Some(1), Some("it called exit")),
        ];
        let entrants =
            Entrant::all(vec![Program::new("a.lisp".into(), "a.lisp".into(), Vec::new())], &[3]);
        let standings = Standings::new(&entrants, &records);
        assert_eq!(
            standings.table(Style::Figures).0[1][..8],
            ["a.lisp", "3", "4", "2", "1", "1", "1", "0.6250"]
        );
        assert!(
            standings.to_text().ends_with("a.lisp at depth 3 forfeited 1 game: it called exit\n")
        );
    }
}
