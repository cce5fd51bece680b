//! Whether a reply asks the user something.
//!
//! A reply asks if its last paragraph has a question, or a request such as `Please confirm`. An
//! earlier paragraph counts if it ends in its question, and only choices, code and a little advice
//! follow it.

use crate::screen::Words;
use crate::state::{Evidence, Observation, Source};
use crate::text::{clean, clean_lines};

/// The quotes, brackets and Markdown that may follow the end of a sentence.
const CLOSERS: &str = "\"'”’»›)]}>）」』】*_~";
/// The most paragraphs, and characters in all, of the advice that may follow a question.
const ADVICE_PARAGRAPHS: usize = 2;
const ADVICE_CHARS: usize = 500;

/// What a reply's text, from a hook or from the screen, is evidence of.
pub fn replied(source: Source, rule: &str, text: &str, words: &Words) -> Observation {
    let question = question(text, words);
    let observation =
        Observation::new(source, Evidence::Replied { asks: question.is_some() }, rule);
    match question {
        Some((line, rest)) => observation.saying(clean(line), clean_lines(rest)),
        None => observation.saying(String::new(), clean_lines(text)),
    }
}

struct Paragraph<'a> {
    /// The offset in the reply at which the paragraph begins.
    start: usize,
    lines: Vec<&'a str>,
}

/// The line that asks, and the reply from its paragraph on.
fn question<'a>(reply: &'a str, words: &Words) -> Option<(&'a str, &'a str)> {
    let mut advice: Vec<String> = Vec::new();
    for (later, Paragraph { start, lines }) in paragraphs(reply).into_iter().rev().enumerate() {
        let is_meant = |line: &&&str| {
            later == 0 || ends_in_question(&lines, line, words) && is_for_user(line, &advice, words)
        };
        let asking = lines.iter().rfind(|line| asks(line, words)).filter(is_meant);
        let requesting = || lines.iter().find(|line| advice.is_empty() && requests(line, words));
        if let Some(line) = asking.or_else(requesting) {
            return Some((line.trim(), reply[start..].trim_end()));
        }
        // A new section is no advice on a question before it.
        if lines[0].starts_with('#') {
            return None;
        }
        // A line that leads into a list or into code belongs to those.
        if !is_item(lines[0], words) && !words.ends_request(without_closers(lines[0])) {
            advice.push(lines.join(" "));
        }
        if advice.len() > ADVICE_PARAGRAPHS || advice.concat().chars().count() > ADVICE_CHARS {
            return None;
        }
    }
    None
}

/// The paragraphs outside blocks of code. An empty line in a block ends none.
fn paragraphs(reply: &str) -> Vec<Paragraph<'_>> {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    // A reply whose start was cut off may begin inside a block.
    let mut is_code = reply.lines().filter(|line| is_fence(line)).count() % 2 == 1;
    let (mut all, mut start, mut is_open) = (Vec::<Paragraph>::new(), 0, false);
    for line in reply.split_inclusive('\n') {
        is_code ^= is_fence(line);
        let is_text = !is_code
            && !is_fence(line)
            && (line.contains(char::is_alphanumeric) || line.contains('?'));
        match all.last_mut() {
            _ if !is_text => {}
            Some(open) if is_open => open.lines.push(line.trim_end()),
            _ => all.push(Paragraph { start, lines: vec![line.trim_end()] }),
        }
        start += line.len();
        is_open = is_text;
    }
    all
}

/// Whether the question in this line is left open: it ends its item, or it ends the paragraph but
/// for a list or the words that lead into one.
fn ends_in_question(lines: &[&str], line: &str, words: &Words) -> bool {
    let ends = |line: &str| words.ends_request(without_closers(line));
    if is_item(line, words) {
        let next = lines.iter().skip_while(|&&other| other != line).nth(1);
        return ends(line) && next.is_none_or(|next| is_item(next, words));
    }
    let from_line = lines.iter().skip_while(|&&other| other != line);
    from_line.take_while(|line| !is_item(line, words)).last().is_some_and(|last| ends(last))
}

/// Whether a question is put to the user, given the paragraphs of advice that follow it.
fn is_for_user(line: &str, advice: &[String], words: &Words) -> bool {
    let is_addressed = words.addressing.is_in(&line.to_lowercase());
    let asked =
        sentences(line, words).filter(|it| words.question_marks.ends(without_closers(it))).last();
    let is_rhetorical =
        words.rhetorical.begins(asked.unwrap_or(line)) || line.starts_with('#') && !is_addressed;
    !is_rhetorical
        && (advice.is_empty() || is_addressed || advice.iter().any(|it| words.advice.begins(it)))
}

/// Whether a sentence of the line begins as a request for an answer does. An item of a list is a
/// step for the user to take, and no request.
fn requests(line: &str, words: &Words) -> bool {
    !is_item(line, words) && sentences(line, words).any(|sentence| words.requests.begins(sentence))
}

fn sentences<'a>(line: &'a str, words: &Words) -> impl Iterator<Item = &'a str> {
    line.split_inclusive(|c: char| c == '—' || words.ends_sentence(c.encode_utf8(&mut [0; 4])))
}

fn without_closers(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_whitespace() || CLOSERS.contains(c))
}

/// Whether the line is an item of a list, or a row of a table.
fn is_item(line: &str, words: &Words) -> bool {
    let line = line.trim_start().trim_start_matches("**");
    let Some((marker, _)) = line.split_once(' ') else { return false };
    let label = marker.trim_end_matches("**").trim_start_matches('(').strip_suffix(['.', ')', ':']);
    words.list_markers.has(&marker.to_lowercase())
        || label.is_some_and(|label| label.len() == 1 || label.parse::<u8>().is_ok())
}

/// Whether the line has a question mark that ends a sentence, outside code and URLs.
fn asks(line: &str, words: &Words) -> bool {
    let mut marks = words.question_marks.iter().flat_map(|mark| line.match_indices(mark));
    marks.any(|(at, mark)| {
        let (before, after) = (&line[..at], &line[at + mark.len()..]);
        let word = before.rsplit(' ').next().unwrap_or(before);
        let is_in_code = before.matches('`').count() % 2 == 1 || word.contains("://");
        // A question in quotes within a sentence is someone else's.
        let lead = before.rsplit_once(['"', '“']).filter(|_| after.starts_with(['"', '”']));
        let is_cited = lead.is_some_and(|(lead, _)| lead.contains(char::is_alphabetic));
        let after =
            after.trim_start_matches(|c: char| CLOSERS.contains(c) || matches!(c, '?' | '!'));
        // Code has `read()?` and `a ? b : c`, but French too has a space before the mark.
        let is_operator = word.ends_with("()") && before.contains(['=', '.'])
            || word.is_empty() && (!after.trim().is_empty() || before.trim().is_empty());
        // Chinese and Japanese have no space between sentences.
        let ends_sentence = mark != "?" || !after.starts_with(|c: char| c.is_ascii_graphic());
        // A quoted prompt goes on after its keys, as in `Continue? [y/n] and waits`.
        let keys = after.trim_start();
        let is_quoted = keys.starts_with(['[', '('])
            && keys.contains('/')
            && !without_stop(keys).ends_with([']', ')']);
        // The mark may be one of those keys, as in `[y/n/?]`.
        let is_key = before.ends_with(['/', ',']);
        ends_sentence && !(is_in_code || is_operator || is_quoted || is_cited || is_key)
    })
}

fn without_stop(text: &str) -> &str {
    text.trim_end_matches([' ', '*', '.', ':'])
}

#[cfg(test)]
mod tests {
    fn question(reply: &str) -> Option<(&str, &str)> {
        super::question(reply, &crate::harness::Catalog::built_in().words(None))
    }

    #[test]
    fn a_question_counts_though_choices_advice_or_code_follow_it() {
        for (reply, line) in [
            ("Done.\n\n**Go on?**", "**Go on?**"),
            ("(“Go on?”)", "(“Go on?”)"),
            ("続けますか？はい。", "続けますか？はい。"),
            ("On continue ?", "On continue ?"),
            ("Keep `x`? Say so and I will.", "Keep `x`? Say so and I will."),
            ("Which?\n\n1. Red\n   Warm\n\n2. Blue\n", "Which?"),
            ("Which?\r\n\r\n- Red\r\n- Blue\r\n\r\nLet me know.", "Which?"),
            ("```\nx?\n```\nGood?", "Good?"),
            ("Tabs or spaces?\n\n- Tabs\n- Spaces\n\nI recommend tabs.", "Tabs or spaces?"),
            ("Shall I push?\n\nThe branch is clean.", "Shall I push?"),
            ("Delete it with this?\n\n```sh\nrm a\n\nrm b\n```", "Delete it with this?"),
            ("1. Which bucket?\n2. May I rename it?\n\nThen it can ship.", "2. May I rename it?"),
            ("How should it go on?\n\nThe ways:\n\n| a | b |\n| 1 | 2 |", "How should it go on?"),
            ("Which one?\n\na) Red\n\nb) Blue\n\n10. Green\n\n• Teal", "Which one?"),
            ("Red or blue?\n\nThe two are:\n\n- Red\n- Blue", "Red or blue?"),
            ("**Red or blue?**\n\n1. Red\n2. Blue", "**Red or blue?**"),
            ("Really?!", "Really?!"),
            ("続けますか？OK", "続けますか？OK"),
            ("Shall I call run()?", "Shall I call run()?"),
            ("Is \"main\" the branch?", "Is \"main\" the branch?"),
            ("Go on? (yes/no)", "Go on? (yes/no)"),
            ("Go on? It edits a/b and more", "Go on? It edits a/b and more"),
            ("Go on? (I would) say so", "Go on? (I would) say so"),
            ("It is ready — tell me which to keep", "It is ready — tell me which to keep"),
            ("## Shall I go on?\n\n- Yes\n- No", "## Shall I go on?"),
            ("要我继续吗?还是先停下", "要我继续吗?还是先停下"),
            ("It is ready. Please confirm the name.", "It is ready. Please confirm the name."),
            ("Let me know which you want:\n\n1. Red\n2. Blue", "Let me know which you want:"),
        ] {
            assert_eq!(question(reply).map(|found| found.0), Some(line), "{reply}");
        }
    }

    #[test]
    fn an_earlier_question_or_a_mark_in_code_is_none() {
        for reply in [
            "",
            "Why? The path.\n\nIt is fixed.",
            "Why? Because of the path.\n\n- Fixed it\n- Tested it",
            "Use this:\n```rust\nlet a = 1;\n\nread?\n```",
            "Use `read()?` or `a?` there.",
            "See https://example.com/a?b=1 and https://example.com/?",
            "It calls `is_empty? a` there.",
            "See https://example.com/?",
            "It matches a?b now.",
            "Why did it fail?\n\n- The path\n- The clock",
            "1. Is it fast? It is.\n2. It is small\n\nI recommend it.",
            "1. Is it fast?\n   It is\n\nI recommend it.",
            "Please confirm was the old label.\n\nIt is renamed.",
            &format!("Should I look?\n\n{}", "I looked. ".repeat(60)),
            "It is a ? b : c now.",
            "It prints Continue? [y/n] and waits.",
            "Run it? [y/n/?] n",
            "let text = file.read()?",
            "Add it? (Y)es/(N)o [Yes]: y",
            "**Why did it fail?**\n\nI read the clock twice.",
            "## What is new?\n\n- A flag\n- A test",
            "I added the entry \"How do I log in?\"",
            "Is it fast?\n\nYes, it takes a second.",
            "Should I have asked?\n\n## Summary\n\nIt is fixed.",
            "Should I look?\n\nI looked.\n\nI found it.\n\nIt is fixed.",
            "It is done. Let me know if you want more.",
            "Next steps:\n1. Please confirm the address in your mail",
        ] {
            assert_eq!(question(reply), None, "{reply}");
        }
    }
}
