//! What programs print.

use std::fmt::Write;

const SIZE: usize = 4 << 20;
const WORDS: [&str; 7] = ["parse", "the", "terminal", "of", "a", "window", "quickly"];

fn fill(mut piece: impl FnMut(usize, &mut String)) -> Vec<u8> {
    let mut text = String::new();
    let mut count = 0;
    while text.len() < SIZE {
        piece(count, &mut text);
        count += 1;
    }
    text.into_bytes()
}

/// Lines of about 75 characters, as from a build.
pub fn plain() -> Vec<u8> {
    fill(|line, text| {
        let words: Vec<&str> = (0..14).map(|n| WORDS[(line + n * n) % WORDS.len()]).collect();
        writeln!(text, "{line:6} {}", words.join(" ")).unwrap();
    })
}

/// Whole screens in which every word has its own colour, each with a spinner in its title.
pub fn frames() -> Vec<u8> {
    fill(|frame, text| {
        let spinner = ['⠋', '⠙', '⠹', '⠸'][frame % 4];
        write!(text, "\x1b]0;{spinner} Tidy the parser\x07\x1b[?2026h\x1b[?25l").unwrap();
        for row in 1..=24 {
            write!(text, "\x1b[{row};1H\x1b[2K").unwrap();
            for n in 0..10 {
                let (colour, word) = ((frame + row * n) % 256, WORDS[(row + n) % WORDS.len()]);
                write!(text, "\x1b[38;5;{colour}m{word}\x1b[0m ").unwrap();
            }
        }
        text.push_str("\x1b[?25h\x1b[?2026l");
    })
}

/// The output of all recorded harness sessions.
pub fn recordings() -> Vec<u8> {
    let directory = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/harnesses"));
    let files =
        directory.unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let output = |line: &str| {
        let (_, code, data) = serde_json::from_str::<(f64, String, String)>(line).ok()?;
        (code == "o").then_some(data)
    };
    files
        .flat_map(|file| file.lines().filter_map(output).collect::<String>().into_bytes())
        .collect()
}

pub const STATE_CHANGES: usize = 100_000;

pub fn state_changes() -> Vec<u8> {
    let report = |n: usize| format!("\x1b]7501;state={}\x07", ["working", "blocked"][n % 2]);
    (0..STATE_CHANGES).map(report).collect::<String>().into_bytes()
}
