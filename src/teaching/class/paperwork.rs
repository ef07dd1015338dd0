//! The files in which a learning system says more about its download.

use std::collections::BTreeMap;

use chrono::{DateTime, Local, NaiveDateTime};
use yaml_rust2::{Yaml, YamlLoader};

use super::tree::{Content, Entry, GRADESCOPE_INDEX};

/// What is known of the people behind one hand-in.
#[derive(Default)]
pub struct People {
    pub names: Vec<String>,
    /// Student numbers and e-mail addresses.
    pub ids: Vec<String>,
    /// When they handed it in, on this machine's clock.
    pub time: Option<NaiveDateTime>,
}

/// By the name of the folder.
pub fn gradescope_submitters(index: &Entry) -> Result<BTreeMap<String, People>, String> {
    if let Content::Refused(reason) = &index.content {
        return Err(format!("{GRADESCOPE_INDEX} cannot be read: {reason}"));
    }
    let documents = YamlLoader::load_from_str(&index.text().unwrap_or_default())
        .map_err(|error| format!("{GRADESCOPE_INDEX} cannot be read: {error}"))?;
    let text = |value: &Yaml| {
        let number = value.as_i64().map(|number| number.to_string());
        number.or(value.as_str().map(str::to_owned)).filter(|text| !text.is_empty())
    };
    let entry = |(folder, details): (&Yaml, &Yaml)| {
        let submitters = details[":submitters"].as_vec()?;
        let all = |key: &'static str| {
            submitters.iter().filter_map(move |submitter| text(&submitter[key]))
        };
        let ids = all(":sid").chain(all(":email")).collect();
        let time = details[":created_at"].as_str().and_then(local_time);
        Some((text(folder)?, People { names: all(":name").collect(), ids, time }))
    };
    Ok(documents.iter().filter_map(Yaml::as_hash).flatten().filter_map(entry).collect())
}

/// From a time as Ruby writes it in YAML, such as `2026-03-01 23:10:11.123456000 Z`.
fn local_time(text: &str) -> Option<NaiveDateTime> {
    let time = DateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f %#z").ok()?;
    Some(time.with_timezone(&Local).naive_local())
}

/// For each file of a Blackboard attempt, its name in the download and the student's own.
pub fn original_names(receipt: &Entry) -> Vec<(String, String)> {
    let text = receipt.text().unwrap_or_default();
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let pair = |lines: &[&str]| {
        let original = lines[0].strip_prefix("Original filename: ")?;
        let is_plain = !original.contains(['/', '\\']);
        is_plain.then_some((lines[1].strip_prefix("Filename: ")?.to_owned(), original.to_owned()))
    };
    lines.windows(2).filter_map(pair).collect()
}
