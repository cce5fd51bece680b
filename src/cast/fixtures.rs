//! Every recording under `fixtures/` draws the same screen with and without the wrapper.

use std::path::{Path, PathBuf};

use super::Reader;
use super::reader::Line;

use crate::state::Time;
use crate::stream::Filter;
use crate::supervisor::{Findings, Outlet, Supervisor};

const OUR_NAME: &str = "our-title";

pub fn recordings() -> Vec<PathBuf> {
    let list = |path: &Path| path.read_dir().into_iter().flatten().map(|file| file.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let paths: Vec<PathBuf> =
        ["harnesses", "programs"].iter().flat_map(|name| list(&root.join(name))).collect();
    assert!(!paths.is_empty(), "no recordings under {}", root.display());
    paths
}

/// The screen's size, and all the output.
fn read(path: &Path) -> ((usize, usize), Vec<u8>) {
    let file = std::fs::read_to_string(path).unwrap();
    let header: serde_json::Value = serde_json::from_str(file.lines().next().unwrap()).unwrap();
    let size = |key: &str| header[key].as_u64().unwrap() as usize;
    let (_, mut reader) = Reader::open(file.as_bytes()).unwrap();
    let mut output = Vec::new();
    while let Some((_, event)) = reader.event().unwrap() {
        if let Line::Output(text) = event {
            output.extend(text.into_bytes());
        }
    }
    ((size("width"), size("height")), output)
}

/// Each whole screen that an independent emulator has drawn just before it is cleared or left,
/// and the last.
fn screens((columns, rows): (usize, usize), bytes: &[u8]) -> Vec<String> {
    let mut terminal = avt::Terminal::new(columns, rows).unwrap();
    let text = String::from_utf8_lossy(bytes);
    let wipes = ["\x1b[2J", "\x1b[?1049l"];
    let text =
        wipes.iter().fold(text.into_owned(), |text, wipe| text.replace(wipe, &format!("\0{wipe}")));
    let draw = |part: &str| {
        terminal.feed(part);
        terminal.screen().visible_rows().map(|row| row.text()).collect::<String>()
    };
    let mut screens: Vec<String> = text.split('\0').map(draw).collect();
    screens.push(terminal.dump());
    screens
}

fn titles(bytes: &[u8]) -> Vec<String> {
    struct Titles(Vec<String>);
    impl vte::Perform for Titles {
        fn osc_dispatch(&mut self, fields: &[&[u8]], _: bool) {
            if let [b"0" | b"1" | b"2", text @ ..] = fields {
                self.0.push(String::from_utf8_lossy(&text.concat()).into_owned());
            }
        }
    }
    let mut titles = Titles(Vec::new());
    vte::Parser::<1024>::default().advance(&mut titles, bytes);
    titles.0
}

fn cut<'a>(mut bytes: &'a [u8], sizes: &'a [usize]) -> impl Iterator<Item = &'a [u8]> {
    sizes.iter().cycle().map_while(move |&size| {
        bytes.split_off(..size.min(bytes.len())).filter(|chunk| !chunk.is_empty())
    })
}

fn filtered<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let (mut filter, mut out) = (Filter::default(), Vec::new());
    chunks.for_each(|chunk| filter.feed(chunk, &mut out, &mut |_| {}));
    filter.finish(&mut out);
    out
}

/// With the wrapper's own title written at the first chance in every chunk.
fn wrapped<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let findings = Findings { title: OUR_NAME.to_owned(), ..Findings::default() };
    let mut supervisor = Supervisor::new(findings, Outlet::default(), Time::ZERO);
    let mut out = Vec::new();
    for (now, chunk) in (0..).map(Time::from_millis).zip(chunks) {
        supervisor.take_terminal(now);
        supervisor.output(chunk, now, &mut out, &mut Vec::new());
        supervisor.settle(now, Some(&mut out));
    }
    out
}

#[test]
fn the_screen_is_the_same_and_no_title_gets_through() {
    // Mostly a few bytes, so that reads end inside every kind of sequence.
    let sizes: Vec<usize> =
        (0..997).map(|n| 1 + n * n * n % if n % 2 == 0 { 7 } else { 293 }).collect();
    for path in recordings() {
        let (size, output) = read(&path);
        let (whole, ours) = (filtered([&output[..]].into_iter()), wrapped(cut(&output, &sizes)));
        assert!(whole == filtered(cut(&output, &sizes)), "{path:?}");
        assert!(titles(&whole).is_empty(), "{path:?}");
        assert!(titles(&ours).iter().all(|title| title == OUR_NAME), "{path:?}");
        assert!(!titles(&ours).is_empty(), "{path:?}");
        let bare = screens(size, &output);
        assert!(screens(size, &whole) == bare, "{path:?}");
        assert!(screens(size, &ours) == bare, "{path:?}");
    }
}
