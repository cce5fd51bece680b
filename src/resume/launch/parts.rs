//! Accounts for each of a harness's arguments, by the lists in its definition.

use super::secrets::{self, WITHHELD};
use crate::harness::{Definition, Resume};

/// A flag or a subcommand with its values, or a word that stands alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub role: Role,
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A flag that carries over.
    Flag,
    /// A subcommand or a directory that carries over, and has to stay before the selector.
    Operand,
    /// The words that chose a conversation.
    Selector,
    /// The prompt, or a flag that has done its work.
    Spent,
    /// A flag that the definition does not know.
    Unknown,
    /// A flag whose value may be a secret.
    Secret,
    /// The end of a list, which reads like a prompt and may be one or the other.
    Doubtful,
}

impl Part {
    pub fn new(role: Role, words: &[impl ToString]) -> Self {
        Self { role, words: words.iter().map(ToString::to_string).collect() }
    }

    pub fn name(&self) -> &str {
        self.words.first().and_then(|word| word.split('=').next()).unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        let attached = self.words.first().and_then(|word| Some(word.split_once('=')?.1));
        attached.into_iter().chain(self.words.iter().skip(1).map(String::as_str))
    }

    /// Whether `NAME` or one `NAME=VALUE` of it fits one of the globs.
    pub fn fits(&self, globs: &[String]) -> bool {
        let name = self.name();
        fits(name, globs) || self.values().any(|value| fits(&format!("{name}={value}"), globs))
    }

    pub fn widens(&self, resume: &Resume) -> bool {
        self.fits(&resume.widening) && !self.fits(&resume.narrowing)
    }

    /// What may be stored and run of it.
    pub fn kept(&self, resume: &Resume) -> Vec<String> {
        match self.role {
            Role::Flag | Role::Operand => self.words.clone(),
            Role::Secret if has(&resume.keys, self.name()) => {
                vec![self.name().to_owned(), WITHHELD.to_owned()]
            }
            _ => Vec::new(),
        }
    }
}

pub fn fits(text: &str, globs: &[String]) -> bool {
    let is_match = |glob: &String| glob::Pattern::new(glob).is_ok_and(|glob| glob.matches(text));
    globs.iter().any(|glob| glob == text || glob.contains(['*', '?', '[']) && is_match(glob))
}

/// Each word is in exactly one part, once joined short flags are set apart.
pub fn parts(arguments: &[String], definition: &Definition, resume: &Resume) -> Vec<Part> {
    let grammar = Grammar { definition, resume };
    let words = grammar.set_apart(arguments);
    let (mut parts, mut rest) = (Vec::<Part>::new(), &words[..]);
    let mut has_operand = false;
    while let Some((word, after)) = rest.split_first() {
        if word == "--" {
            let is_directory = resume.operand_is_directory && after.len() == 1;
            parts.push(Part::new(Role::Spent, if is_directory { &rest[..1] } else { rest }));
            parts.extend(is_directory.then(|| Part::new(Role::Operand, after)));
            break;
        }
        let is_subcommand = !is_flag(word) && !has_operand && grammar.role(word).is_some();
        has_operand |= !is_flag(word);
        if !is_flag(word) && !is_subcommand {
            let is_directory = resume.operand_is_directory;
            let role = if is_directory { Role::Operand } else { Role::Spent };
            // Codex's `resume` takes its id after its flags too.
            match parts.iter_mut().find(|part| grammar.awaits_value(part)) {
                Some(selector) if !word.contains(char::is_whitespace) => {
                    selector.words.push(word.clone());
                }
                _ => parts.push(Part::new(role, &[word])),
            }
            rest = after;
            continue;
        }
        let count = grammar.count_values(word, after);
        parts.extend(grammar.judge(&rest[..=count]));
        rest = &after[count..];
    }
    parts
}

struct Grammar<'a> {
    definition: &'a Definition,
    resume: &'a Resume,
}

impl Grammar<'_> {
    fn role(&self, name: &str) -> Option<Role> {
        let Self { definition, resume } = self;
        let own = resume.arguments.iter().take(1).chain(resume.picker.first());
        let is_own = own.flat_map(|word| word.split('=').next()).any(|word| word == name);
        let is_in = |lists: &[&Vec<String>]| lists.iter().any(|list| has(list, name));
        if is_own || name == "--continue" || is_in(&[&resume.selectors, &resume.forks]) {
            Some(Role::Selector)
        } else if is_in(&[&resume.keys]) {
            Some(Role::Secret)
        } else if is_in(&[&resume.switches, &resume.options, &resume.lists]) {
            Some(if is_flag(name) { Role::Flag } else { Role::Operand })
        } else {
            is_in(&[&resume.once, &definition.arguments.prompt]).then_some(Role::Spent)
        }
    }

    fn takes_value(&self, name: &str) -> bool {
        let (known, resume) = (&self.definition.arguments, self.resume);
        let opens = resume.arguments.first().and_then(|word| word.split('=').next());
        let lists = [&resume.options, &resume.keys, &known.with_value, &known.prompt, &known.name];
        !has(&resume.switches, name)
            && (opens == Some(name) || lists.iter().any(|list| has(list, name)))
    }

    fn awaits_value(&self, part: &Part) -> bool {
        let name = part.name();
        part.role == Role::Selector
            && part.words.len() == 1
            && !is_flag(name)
            && self.takes_value(name)
    }

    fn count_values(&self, flag: &str, after: &[String]) -> usize {
        let operands = after.iter().take_while(|word| !is_flag(word)).count();
        // A switch may be turned off by the next word.
        let is_answered = after.first().is_some_and(|word| word == "true" || word == "false");
        if flag.contains('=') {
            0
        } else if has(&self.resume.lists, flag) {
            operands
        } else {
            operands.min(usize::from(self.takes_value(flag) || is_answered))
        }
    }

    /// `words` are a flag and its values.
    fn judge(&self, words: &[String]) -> Vec<Part> {
        let mut part = Part::new(Role::Unknown, words);
        part.role = self.role(part.name()).unwrap_or(Role::Unknown);
        let is_kept = matches!(part.role, Role::Flag | Role::Operand);
        if is_kept && part.values().any(secrets::is_secret_value) {
            part.role = Role::Secret;
        }
        let is_doubtful = part.role == Role::Flag && words.len() > 2;
        let prompt = part.words.pop_if(|last| is_doubtful && reads_like_prompt(last));
        let prompt = prompt.map(|prompt| Part::new(Role::Doubtful, &[prompt]));
        [part].into_iter().chain(prompt).collect()
    }

    /// Turns `-ys` into `-y -s`, and `-mbig` into `-m big`, where each letter is known.
    fn set_apart(&self, arguments: &[String]) -> Vec<String> {
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        let apart = |word: &String| self.short_flags(word).unwrap_or_else(|| vec![word.clone()]);
        arguments[..end].iter().flat_map(apart).chain(arguments[end..].to_vec()).collect()
    }

    fn short_flags(&self, word: &str) -> Option<Vec<String>> {
        let is_whole = self.role(word.split('=').next()?).is_some();
        let letters = word.strip_prefix('-').filter(|_| is_flag(word) && !is_whole)?;
        let mut flags = Vec::new();
        for (at, letter) in letters.char_indices() {
            let flag = format!("-{letter}");
            self.role(&flag)?;
            let value = &letters[at + letter.len_utf8()..];
            let has_value = self.takes_value(&flag) || has(&self.resume.lists, &flag);
            flags.push(flag);
            if has_value && !value.is_empty() {
                flags.push(value.strip_prefix('=').unwrap_or(value).to_owned());
                break;
            }
        }
        Some(flags)
    }
}

/// Text may begin with a dash too, as a list in a system prompt does.
fn is_flag(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    word.len() > 1 && word.starts_with('-') && !name.contains(char::is_whitespace)
}

/// Neither a path nor a pattern such as `Bash(git log *)` does.
fn reads_like_prompt(word: &str) -> bool {
    let is_pattern = |first: &str| first.contains(['(', '/', ',']);
    let mut words = word.split_whitespace();
    words.next().is_some_and(|first| !is_pattern(first))
        && words.filter(|word| word.starts_with(char::is_lowercase)).count() >= 1
}

fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::Catalog;

    fn of(harness: &str, arguments: &[String]) -> (Vec<Part>, &'static Resume) {
        let definition = Catalog::built_in().named(harness).unwrap();
        let resume = definition.resume.as_ref().unwrap();
        (parts(arguments, definition, resume), resume)
    }

    #[test]
    fn flags_stay_prompts_and_selectors_go_and_the_rest_is_missing() {
        for (line, kept, missing) in [
            ("claude --model opus fix --ide", "--model opus --ide", ""),
            ("claude -r old --model=opus -w mend -- --verbose", "--model=opus", ""),
            ("claude -c 'Fix it' --debug", "--debug", ""),
            ("claude --add-dir a 'My Docs' 'Fix it now'", "--add-dir a 'My Docs'", "Doubtful"),
            ("claude --tools A 'B(git log *),C' D", "--tools A 'B(git log *),C' D", ""),
            ("claude --system-prompt '- Be brief'", "--system-prompt '- Be brief'", ""),
            (r#"claude --settings '{"env":{"A":"b"}}' --settings {}"#, "--settings {}", "Secret"),
            ("claude --novel value -Zhush", "", "Unknown Unknown"),
            ("codex resume --last -Capi -c token_limit=90", "-C api -c token_limit=90", ""),
            ("codex -c x.bearer_token=hush -c p.env_key=MY_KEY", "-c p.env_key=MY_KEY", "Secret"),
            ("gemini -ys -e one two --yolo false", "-y -s -e one --yolo false", ""),
            ("qwen --openai-api-key k -i hello -y", "--openai-api-key withheld -y", "Secret"),
            ("opencode ../web -c --prompt hello", "../web", ""),
            ("hermes -p work chat --yolo", "-p work chat --yolo", ""),
        ] {
            let words = shlex::split(line).unwrap();
            let (parts, resume) = of(&words[0], &words[1..]);
            let found: Vec<_> = parts.iter().flat_map(|part| part.kept(resume)).collect();
            assert_eq!(found, shlex::split(kept).unwrap(), "{line}");
            let roles = parts.iter().map(|part| part.role);
            let roles =
                roles.filter(|it| matches!(it, Role::Unknown | Role::Secret | Role::Doubtful));
            let roles: Vec<_> = roles.map(|role| format!("{role:?}")).collect();
            assert_eq!(roles.join(" "), missing, "{line}");
        }
    }

    #[test]
    fn every_flag_that_a_definition_marks_is_one_that_it_keeps() {
        for definition in Catalog::built_in().agents() {
            let Some(resume) = &definition.resume else { continue };
            let modes = resume.modes.iter().flat_map(|(_, mode)| &mode.flags);
            let marks = resume.widening.iter().chain(&resume.narrowing).chain(&resume.model_flags);
            for name in marks.chain(modes).flat_map(|mark| mark.split('=').next()) {
                let kept = [&resume.switches, &resume.options, &resume.lists, &resume.variables];
                let is_kept = kept.into_iter().flatten().any(|it| fits(it, &[name.to_owned()]));
                assert!(is_kept, "{}: {name}", definition.name);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn no_word_vanishes(
            harness in "claude|codex|gemini|opencode",
            arguments in prop::collection::vec(
                "--|-|-c|--model|--add-dir|--resume|--yolo|--new|--model=a|resume|true|a|é b c|",
                0..9,
            ),
        ) {
            let (mut found, mut given): (Vec<_>, _) =
                (of(&harness, &arguments).0.into_iter().flat_map(|it| it.words).collect(), arguments);
            found.sort();
            given.sort();
            prop_assert_eq!(found, given);
        }
    }
}
