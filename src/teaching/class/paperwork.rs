//! The files in which a learning system says more about its download.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::tree::Entry;

/// The file of a Gradescope export that says whose each folder is.
pub const GRADESCOPE_INDEX: &str = "submission_metadata.yml";

/// What is known of the people behind one hand-in.
#[derive(Default)]
pub struct People {
    pub names: Vec<String>,
    /// Student numbers and e-mail addresses.
    pub ids: Vec<String>,
}

/// By the name of the folder.
pub fn gradescope_submitters(index: &Entry) -> Result<BTreeMap<String, People>, String> {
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
        Some((text(folder)?, People { names: all(":name").collect(), ids }))
    };
    Ok(documents.iter().filter_map(Yaml::as_hash).flatten().filter_map(entry).collect())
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
