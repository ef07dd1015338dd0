//! Messages to and from the page, as JSON.

use serde::de::DeserializeOwned;

use super::messages::Event;

// `page/interpreter/machine.ts` has the other side of these.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Waits for a message, and returns its length. That is negative if Stop comes first.
    safe fn wait() -> isize;
    fn take(bytes: *mut u8);
    fn post(bytes: *const u8, length: usize);
    /// Returns true if the page should be given time to catch up.
    fn show(bytes: *const u8, length: usize, is_error: bool) -> bool;
}

/// `None` if the user presses Stop instead.
pub fn receive<T: DeserializeOwned>() -> Option<T> {
    let mut bytes = vec![0; usize::try_from(wait()).ok()?];
    // SAFETY: the message has this length.
    unsafe { take(bytes.as_mut_ptr()) };
    Some(serde_json::from_slice(&bytes).expect("the page keeps to the protocol"))
}

pub fn send(event: Event) {
    let bytes = serde_json::to_vec(&event).expect("every key is a string");
    // SAFETY: the page only reads these bytes.
    unsafe { post(bytes.as_ptr(), bytes.len()) }
}

pub fn print(text: &str, is_error: bool) -> bool {
    // SAFETY: the page only reads these bytes.
    unsafe { show(text.as_ptr(), text.len(), is_error) }
}
