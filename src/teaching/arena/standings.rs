//! Adds up the games: each entrant's score and how sure it is, and who beat whom.

use std::collections::BTreeMap;

use super::entrant::Entrant;
use super::game::{Effort, Record};
use crate::teaching::batch::count_of;
use crate::teaching::batch::table::Table;

/// The normal deviate for 95% confidence.
const Z: f64 = 1.96;
/// How many reasons for forfeits are shown for each entrant.
const MOST_REASONS: usize = 3;
/// With more entrants than this, a table of each against each is too wide to read.
const MOST_COLUMNS: usize = 24;

#[derive(Default)]
struct Tally {
    wins: usize,
    draws: usize,
    losses: usize,
    forfeits: BTreeMap<String, usize>,
    effort: Effort,
}

impl Tally {
    /// The games of `entrant` against those opponents that `is_counted` accepts.
    fn of(entrant: usize, records: &[Record], is_counted: impl Fn(usize) -> bool) -> Tally {
        let mut tally = Tally::default();
        for record in records {
            let side = record.sides.iter().position(|&own| own == entrant);
            let Some(side) = side.filter(|side| is_counted(record.sides[1 - side])) else {
                continue;
            };
            tally.effort += record.efforts[side];
            match record.winner {
                None => tally.draws += 1,
                Some(winner) if winner == side => tally.wins += 1,
                Some(_) => {
                    tally.losses += 1;
                    if let Some(reason) = &record.forfeit {
                        *tally.forfeits.entry(reason.clone()).or_default() += 1;
                    }
                }
            }
        }
        tally
    }

    fn games(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    /// From 0 to 1, with a draw as half a win.
    fn score(&self) -> f64 {
        (self.wins as f64 + self.draws as f64 / 2.0) / self.games() as f64
    }

    fn per_move(&self, total: f64) -> f64 {
        total / self.effort.moves.max(1) as f64
    }
}

/// Wilson's interval for a proportion. It holds near 0 and 1, and draws only make it cautious.
fn confidence_interval(score: f64, games: usize) -> (f64, f64) {
    let weight = Z * Z / games as f64;
    let centre = score + weight / 2.0;
    let spread = (weight * score * (1.0 - score) + weight * weight / 4.0).sqrt();
    (((centre - spread) / (1.0 + weight)).max(0.0), ((centre + spread) / (1.0 + weight)).min(1.0))
}

pub struct Standings<'a> {
    entrants: &'a [Entrant],
    records: &'a [Record],
    /// Each entrant's index and games, from the highest score.
    ranking: Vec<(usize, Tally)>,
}

impl<'a> Standings<'a> {
    pub fn new(entrants: &'a [Entrant], records: &'a [Record]) -> Standings<'a> {
        let tally = |entrant| (entrant, Tally::of(entrant, records, |_| true));
        let mut ranking: Vec<_> = (0..entrants.len()).map(tally).collect();
        ranking.sort_by(|(_, a), (_, b)| b.score().total_cmp(&a.score()));
        Standings { entrants, records, ranking }
    }

    /// The results as bare figures, for a spreadsheet.
    pub fn figures(&self) -> Table {
        let heading = "entrant depth games wins draws losses forfeits score score_low score_high \
                       evaluations_per_move ms_per_move";
        self.table(heading.split(' '), "", |score, (low, high)| {
            [score, low, high].map(|share| format!("{share:.4}")).to_vec()
        })
    }

    pub fn to_text(&self) -> String {
        let heading =
            "entrant,depth,games,wins,draws,losses,forfeits,score,95% interval,evals/move,ms/move";
        let results = self.table(heading.split(','), "-", |score, (low, high)| {
            vec![
                format!("{:.1}%", 100.0 * score),
                format!("{:.0}-{:.0}%", 100.0 * low, 100.0 * high),
            ]
        });
        let pairs = (self.ranking.len() <= MOST_COLUMNS).then(|| self.head_to_head().to_text());
        let pairs =
            pairs.map(|table| format!("\nThe score of each row against each column:\n{table}"));
        results.to_text() + &pairs.unwrap_or_default() + &self.forfeits()
    }

    fn table<'h>(
        &self,
        heading: impl Iterator<Item = &'h str>,
        no_depth: &str,
        show_score: impl Fn(f64, (f64, f64)) -> Vec<String>,
    ) -> Table {
        let mut rows = vec![heading.map(String::from).collect()];
        for (index, tally) in &self.ranking {
            let Entrant { name, search } = &self.entrants[*index];
            let depth = search.as_ref().map_or(no_depth.into(), |search| search.depth.to_string());
            let counts = [
                tally.games(),
                tally.wins,
                tally.draws,
                tally.losses,
                tally.forfeits.values().sum(),
            ];
            let mut row = vec![name.clone(), depth];
            row.extend(counts.map(|count| count.to_string()));
            row.extend(show_score(
                tally.score(),
                confidence_interval(tally.score(), tally.games()),
            ));
            row.push(format!("{:.0}", tally.per_move(tally.effort.evaluations as f64)));
            row.push(format!("{:.2}", tally.per_move(tally.effort.time.as_secs_f64() * 1000.0)));
            rows.push(row);
        }
        Table(rows)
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
                    format!("{:.0}%", 100.0 * tally.score())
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
            let mut reasons: Vec<(&String, &usize)> = tally.forfeits.iter().collect();
            reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            for (reason, &count) in reasons.into_iter().take(MOST_REASONS) {
                text += &format!("{label} forfeited {}: {reason}\n", count_of(count, "game"));
            }
        }
        if text.is_empty() { text } else { format!("\n{text}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::arena::entrant::Program;

    #[test]
    fn the_interval_is_wilsons() {
        let rounded = |(low, high): (f64, f64)| format!("{low:.3} {high:.3}");
        assert_eq!(rounded(confidence_interval(0.5, 100)), "0.404 0.596");
        assert_eq!(rounded(confidence_interval(1.0, 10)), "0.722 1.000");
    }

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
        let entrants = Entrant::all(vec![Program::bundled("a.lisp".into())], &[3]);
        let standings = Standings::new(&entrants, &records);
        assert_eq!(
            standings.figures().0[1][..8],
            ["a.lisp", "3", "4", "2", "1", "1", "1", "0.6250"]
        );
        assert!(
            standings.to_text().ends_with("a.lisp at depth 3 forfeited 1 game: it called exit\n")
        );
    }
}
