//! A file's contents, as the page keeps them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::text::reader::decode::decode;

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string | Uint8Array<ArrayBuffer>"))]
pub enum Contents {
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    Binary { base64: String },
}

impl Contents {
    /// Plain text if it is text, however that was saved.
    pub fn of_saved_file(bytes: &[u8]) -> Contents {
        let text = decode(bytes).ok().filter(|text| !text.contains('\0'));
        text.map_or_else(|| Contents::binary(bytes), Contents::Text)
    }

    pub fn binary(bytes: &[u8]) -> Contents {
        Contents::Binary { base64: BASE64_STANDARD.encode(bytes) }
    }
}

#[cfg(target_family = "wasm")]
impl Contents {
    pub fn exactly(bytes: &[u8]) -> Contents {
        str::from_utf8(bytes)
            .map_or_else(|_| Contents::binary(bytes), |text| Contents::Text(text.into()))
    }

    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Contents::Text(text) => text.into(),
            Contents::Binary { base64 } => BASE64_STANDARD.decode(base64).unwrap_or_default(),
        }
    }
}
