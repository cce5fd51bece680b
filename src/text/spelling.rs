//! Suggestions for mistyped names.

/// The known name that takes the fewest edits to reach from `word`.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    // The comparison is quadratic, and no real mistake is this long.
    let word: String = word.chars().take(64).collect();
    known.into_iter().min_by_key(|known| strsim::osa_distance(&word, known)).unwrap_or_default()
}
