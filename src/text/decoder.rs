//! Turns a stream of UTF-8 into text, where a read may end in the middle of a character.

#[derive(Default)]
pub struct Decoder {
    /// The start of a character that the next bytes may complete.
    partial: Vec<u8>,
}

impl Decoder {
    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn decode(&mut self, bytes: &[u8]) -> String {
        let mut whole = [&self.partial, bytes].concat();
        let tail = whole.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.partial = whole.split_off(whole.len() - tail);
        String::from_utf8_lossy(&whole).into_owned()
    }
}
