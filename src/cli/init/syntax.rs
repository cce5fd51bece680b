//! Finds the simple commands in shell code, so that `init` edits only what it has parsed.
//!
//! Quoted text, comments, here-documents, patterns, tests and substitutions hold no command here.

use super::Shell;

/// Substitutions that are nested deeper are not parsed, which bounds the stack.
const DEPTH_LIMIT: usize = 32;
/// Words after which a command begins.
const KEYWORDS: [&str; 10] =
    ["if", "then", "else", "elif", "while", "until", "do", "{", "!", "time"];
const FISH_KEYWORDS: [&str; 9] = ["if", "else", "while", "begin", "and", "or", "not", "!", "time"];

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// The name of the function whose definition began last before this command.
    pub function: String,
}

pub struct Word {
    /// The offset in the source at which the word begins.
    pub at: usize,
    /// The word without its quotes. Expansions stay as they are written.
    pub text: String,
}

pub struct Script {
    pub commands: Vec<Command>,
    /// False if the parser had to give up, as at a quote that never closes.
    pub is_whole: bool,
}

pub fn parse(source: &str, shell: Shell) -> Script {
    let is_fish = matches!(shell, Shell::Fish);
    let mut parser = Parser { source: source.as_bytes(), at: 0, is_fish, depth: 0 };
    let mut commands = Vec::new();
    let is_whole = parser.list(&mut commands).is_some() && parser.peek().is_none();
    Script { commands, is_whole }
}

/// Each method returns `None` where the source makes no sense to it.
struct Parser<'a> {
    source: &'a [u8],
    at: usize,
    is_fish: bool,
    depth: usize,
}

impl Parser<'_> {
    /// Reads up to the end of the source, or to a `)` that it has not opened.
    fn list(&mut self, commands: &mut Vec<Command>) -> Option<()> {
        let (mut words, mut function) = (Vec::<Word>::new(), String::new());
        let (mut subshells, mut here_documents) = (0, Vec::new());
        loop {
            self.skip_blanks();
            let byte = self.peek();
            let ends_command = matches!(byte, None | Some(b'\n' | b';' | b'|' | b'&' | b')'));
            if ends_command && !self.is_at("&>") && !words.is_empty() {
                let words = std::mem::take(&mut words);
                commands.push(Command { words, function: function.clone() });
            }
            match byte {
                None => return (subshells == 0).then_some(()),
                Some(b')') if subshells == 0 => return Some(()),
                _ if self.take(")") => subshells -= 1,
                _ if self.take("\n") => {
                    here_documents.drain(..).try_for_each(|end: String| self.skip_lines(&end))?
                }
                _ if !self.is_fish && [";;&", ";;", ";&", ";|"].iter().any(|it| self.take(it)) => {
                    self.skip_pattern()?
                }
                Some(b'<' | b'>') if !self.is_at("<(") && !self.is_at(">(") => {
                    here_documents.extend(self.redirection()?)
                }
                _ if ends_command => self.at += 1,
                _ if !self.is_fish && self.take("()") => {
                    function = words.pop().map_or(function, |name| name.text);
                    words.clear();
                }
                Some(b'(') if words.is_empty() && !self.is_fish && !self.is_at("((") => {
                    self.at += 1;
                    subshells += 1;
                }
                _ => {
                    let word = self.word()?;
                    let keywords = if self.is_fish { &FISH_KEYWORDS[..] } else { &KEYWORDS };
                    match str::from_utf8(self.source.get(word.at..self.at)?).ok()? {
                        _ if !words.is_empty() => words.push(word),
                        "function" if !self.is_fish => function = self.next_word()?.text,
                        "function" => {
                            function = self.next_word()?.text;
                            words.push(word);
                        }
                        "case" if !self.is_fish => {
                            self.next_word()?;
                            self.next_word().filter(|word| word.text == "in")?;
                            self.skip_pattern()?;
                        }
                        "[[" => self.skip_test()?,
                        written if keywords.contains(&written) => {}
                        _ => words.push(word),
                    }
                }
            }
        }
    }

    /// Returns the word that ends a here-document, if the redirection begins one.
    fn redirection(&mut self) -> Option<Option<String>> {
        let is_here_document = !self.take("<<<") && (self.take("<<-") || self.take("<<"));
        while self.peek().is_some_and(|byte| b"<>&|".contains(&byte)) {
            self.at += 1;
        }
        let target = self.next_word()?;
        Some(is_here_document.then_some(target.text))
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        self.word()
    }

    fn word(&mut self) -> Option<Word> {
        let (at, mut text) = (self.at, Vec::new());
        while let Some(byte) = self.peek() {
            let is_header = !self.is_fish && self.is_at("()") && !text.ends_with(b"=");
            let is_process = self.is_at("<(") || self.is_at(">(");
            if is_header || b" \t\r\n;&|<>)".contains(&byte) && !is_process {
                break;
            }
            self.piece(&mut text)?;
        }
        Some(Word { at, text: String::from_utf8_lossy(&text).into_owned() })
    }

    /// Reads a character, a quoted string or an expansion.
    fn piece(&mut self, text: &mut Vec<u8>) -> Option<()> {
        if self.take("\\") {
            text.extend(self.next().filter(|&byte| byte != b'\n'));
        } else if self.take("'") {
            self.quoted(b'\'', self.is_fish, text)?;
        } else if !self.is_fish && self.take("$'") {
            self.quoted(b'\'', true, text)?;
        } else if self.take("\"") {
            self.quoted(b'"', true, text)?;
        } else {
            self.expansion_or_byte(false, text)?;
        }
        Some(())
    }

    fn quoted(&mut self, quote: u8, has_escapes: bool, text: &mut Vec<u8>) -> Option<()> {
        while self.peek()? != quote {
            if has_escapes && self.take("\\") {
                text.push(self.next()?);
            } else if quote == b'"' {
                self.expansion_or_byte(true, text)?;
            } else {
                text.push(self.next()?);
            }
        }
        self.next().map(drop)
    }

    fn expansion_or_byte(&mut self, is_quoted: bool, text: &mut Vec<u8>) -> Option<()> {
        let start = self.at;
        self.depth = Some(self.depth + 1).filter(|&depth| depth < DEPTH_LIMIT)?;
        let opens_commands = !self.is_at("$((") && self.take("$(")
            || !is_quoted && (self.take("<(") || self.take(">(") || self.is_fish && self.take("("));
        if opens_commands {
            self.list(&mut Vec::new())?;
            self.take(")").then_some(())?;
        } else if self.take("$(") || !is_quoted && self.take("(") {
            self.skip_past(")")?;
        } else if !self.is_fish && self.take("${") {
            self.skip_past("}")?;
        } else if !self.is_fish && self.take("`") {
            self.quoted(b'`', true, &mut Vec::new())?;
        } else {
            self.next()?;
        }
        self.depth -= 1;
        text.extend_from_slice(&self.source[start..self.at]);
        Some(())
    }

    fn skip_past(&mut self, end: &str) -> Option<()> {
        while !self.take(end) {
            self.piece(&mut Vec::new())?;
        }
        Some(())
    }

    /// Skips the rest of a `[[ … ]]`, in which a class such as `[[:blank:]]` ends nothing.
    fn skip_test(&mut self) -> Option<()> {
        while ![" ]]", "\t]]", "\n]]"].iter().any(|end| self.take(end)) {
            self.piece(&mut Vec::new())?;
        }
        Some(())
    }

    /// Skips the pattern before the next branch of a `case`, if there is one more.
    fn skip_pattern(&mut self) -> Option<()> {
        self.skip_blanks();
        while self.take("\n") {
            self.skip_blanks();
        }
        if self.take("esac") {
            return Some(());
        }
        self.take("(");
        self.skip_past(")")
    }

    fn skip_lines(&mut self, last: &str) -> Option<()> {
        loop {
            let line = self.source[self.at..].split_inclusive(|&byte| byte == b'\n').next()?;
            self.at += line.len();
            let tabs = line.iter().take_while(|&&byte| byte == b'\t').count();
            if line[tabs..].strip_suffix(b"\n").unwrap_or(&line[tabs..]) == last.as_bytes() {
                return Some(());
            }
        }
    }

    /// Skips a comment too, up to the end of its line.
    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "\\\n"].iter().any(|blank| self.take(blank)) {}
        if self.is_at("#") {
            self.at += self.source[self.at..].iter().take_while(|&&byte| byte != b'\n').count();
        }
    }

    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn is_at(&self, text: &str) -> bool {
        self.source[self.at..].starts_with(text.as_bytes())
    }

    fn take(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_words(source: &str, shell: Shell) -> String {
        let script = parse(source, shell);
        assert!(script.is_whole, "{source}");
        let firsts: Vec<&str> = script.commands.iter().map(|it| &*it.words[0].text).collect();
        firsts.join(" ")
    }

    #[test]
    fn only_commands_are_found() {
        for (source, found) in [
            ("a; b && c | d & e\nf", "a b c d e f"),
            (r#"a "x; y" 'x; y' x\;y $'\'; y' # x; y"#, "a"),
            (r#"a $(x; y) "$(x ")"; y)" `x; y` ${x:-;y} <(x; y) $((1 << 2)); b"#, "a b"),
            ("a <<-'END' | b\nx\n\tEND\nc <<<x; d 2>&1 &>x", "a b c d"),
            ("case $1 in\n x | y) a ;;\n (x) b ;& *) c;; esac; d", "a b c d"),
            ("if [[ x && y =~ ^(x|[[:blank:]])$ ]]; then (a; b); else ! c; fi", "a b c fi"),
            ("f() { a; }; function g { b; }; v=(x y) w=(); c", "a } b } v=(x y) c"),
        ] {
            assert_eq!(first_words(source, Shell::Bash), found, "{source}");
        }
        let fish = r"function f --wraps 'x\'; y'; a (x; y); and b; end";
        assert_eq!(first_words(fish, Shell::Fish), "function a b end");
    }

    #[test]
    fn what_never_closes_is_not_whole() {
        for source in ["a 'b", "a $(b", "(a", "a)", "a <<END\nb", "[[ a", &"$(".repeat(9999)] {
            assert!(!parse(source, Shell::Bash).is_whole, "{source}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn any_text_is_parsed_to_an_end(source in r#"([ \n;&|<>(){}$'"`\\#=aé]|case|in|\[\[|\]\]|function)*"#) {
            for shell in [Shell::Bash, Shell::Fish] {
                let commands = parse(&source, shell).commands;
                let mut words = commands.iter().flat_map(|command| &command.words);
                assert!(words.all(|word| source.is_char_boundary(word.at)));
            }
        }
    }
}
