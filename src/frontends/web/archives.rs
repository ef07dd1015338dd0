//! Files on their way into the page, and out of it.

use std::io::{Cursor, Write};

use chrono::{Datelike, TimeDelta, Timelike};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use super::messages::{Answer, Folder};
use crate::host::{Clock, SystemClock};
use crate::teaching::class::tree::{self, Content};
use crate::teaching::edition::contents::Contents;

/// The files in an upload, and why any were refused. The folders around them all are left off.
pub fn unpack(name: &str, contents: Contents) -> Result<Answer, String> {
    let mut entries =
        tree::unpack(name, contents.into_bytes()).map_err(|error| error.to_string())?;
    entries.retain(|entry| entry.content != Content::Folder);
    while let Some((top, _)) = entries.first().and_then(|entry| entry.path.split_once('/')) {
        let top = format!("{top}/");
        if !entries.iter().all(|entry| entry.path.starts_with(&top)) {
            break;
        }
        entries.iter_mut().for_each(|entry| entry.path.replace_range(..top.len(), ""));
    }
    let (mut files, mut refusals) = (Folder::new(), Vec::new());
    for entry in entries {
        match entry.content {
            Content::File(bytes) => files.push((entry.path, Contents::of_saved_file(&bytes))),
            Content::Refused(why) => refusals.push(format!("{}: {why}", entry.path)),
            Content::Folder | Content::Document => {}
        }
    }
    Ok(Answer::Unpack { files, refusals })
}

pub fn zip(files: Folder) -> ZipResult<Contents> {
    let options = SimpleFileOptions::default().last_modified_time(local_time().unwrap_or_default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, options)?;
        zip.write_all(&contents.into_bytes())?;
    }
    Ok(Contents::binary(&zip.finish()?.into_inner()))
}

fn local_time() -> Option<DateTime> {
    let clock = SystemClock::default();
    let now = clock.now() + TimeDelta::seconds(clock.offset_at(clock.now()));
    let [month, day, hour, minute] =
        [now.month(), now.day(), now.hour(), now.minute()].map(|field| field as u8);
    DateTime::from_date_and_time(now.year() as u16, month, day, hour, minute, 0).ok()
}
