//! Finds the words of an error.

use crate::text::clean;

/// An error is often the provider's JSON, with the words inside.
pub fn innermost_message(text: &str) -> String {
    let value = text.rsplit_once("\"message\":").and_then(|(_, rest)| {
        serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok()
    });
    value.map_or_else(|| text.to_owned(), |words| clean(&words))
}
