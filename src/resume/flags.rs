//! Which of a launch's flags carry over. Only those that the definition lists do, so neither a
//! prompt nor an unknown flag's secret is ever stored.

use crate::harness::Resume;

/// In the key of a `key=value`, these mean that the value may be a secret.
const SECRET_WORDS: [&str; 8] =
    ["key", "token", "secret", "password", "credential", "header", "env", "instructions"];

#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub kept: Vec<String>,
    /// The names of the others, for the user to know.
    pub dropped: Vec<String>,
}

pub fn sort(arguments: &[String], resume: &Resume) -> Flags {
    let selectors =
        resume.arguments.iter().chain(&resume.picker).flat_map(|word| word.split('=').next());
    let is_selector = |name: &str| selectors.clone().chain(["--continue"]).any(|word| word == name);
    let (mut flags, mut rest) = (Flags::default(), arguments);
    while let Some((word, after)) = rest.split_first().filter(|(word, _)| *word != "--") {
        let (name, attached) =
            word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
        let is_in = |list: &[String]| list.iter().any(|known| known == name);
        let operands = after.iter().take_while(|word| !word.starts_with('-'));
        // Prose after a list is a prompt, unless it is a pattern such as `Bash(git log:*)`.
        let is_item = |(at, word): &(usize, &String)| {
            *at == 0
                || !word.contains(char::is_whitespace)
                || word.ends_with(')') && !word.contains(" (")
        };
        let count = match attached {
            None if is_in(&resume.options) => operands.take(1).count(),
            None if is_in(&resume.lists) => operands.enumerate().take_while(is_item).count(),
            _ => 0,
        };
        let values = after[..count].iter().map(String::as_str).chain(attached);
        let is_known =
            [&resume.switches, &resume.options, &resume.lists].into_iter().any(|list| is_in(list));
        if is_known && !values.clone().any(may_be_secret) {
            flags.kept.extend_from_slice(&rest[..=count]);
        } else if name.starts_with("--")
            && !is_selector(name)
            && !name.contains(char::is_whitespace)
        {
            // Not a short one, which may have its value attached.
            flags.dropped.push(name.to_owned());
        }
        rest = &after[count..];
    }
    flags
}

/// Inline JSON, a URL with a login or a query, or a setting whose name says so.
fn may_be_secret(value: &str) -> bool {
    let key = value.split_once('=').map(|(key, _)| key.to_lowercase()).unwrap_or_default();
    let mut parts = key.split(|c: char| !c.is_alphanumeric());
    value.contains('{')
        || value.contains("://") && value.contains(['@', '?'])
        || parts
            .any(|part| SECRET_WORDS.iter().any(|word| part.ends_with(word) || part == "headers"))
}

#[cfg(test)]
mod tests {
    use crate::harness::Catalog;

    #[test]
    fn listed_flags_stay_and_prompts_selectors_and_secrets_go() {
        for (harness, arguments, kept) in [
            (
                "claude",
                "--model opus fix --dangerously-skip-permissions",
                "--model opus --dangerously-skip-permissions",
            ),
            ("claude", "--resume old --model=opus -- --verbose", "--model=opus"),
            ("claude", "--add-dir a b 'Fix it (now)'", "--add-dir a b"),
            ("claude", "--tools Edit 'Bash(git log:*)'", "--tools Edit 'Bash(git log:*)'"),
            (
                "claude",
                r#"--settings '{"env":{"A":"b"}}' --settings mine.json"#,
                "--settings mine.json",
            ),
            (
                "codex",
                "resume --last -c model_max_tokens=9 -c x.bearer_token=1",
                "-c model_max_tokens=9",
            ),
            ("qwen", "--openai-api-key k --openai-base-url https://a:b@c -i hello -y", "-y"),
        ] {
            let resume = Catalog::built_in().named(harness).unwrap().resume.as_ref().unwrap();
            let flags = super::sort(&shlex::split(arguments).unwrap(), resume);
            assert_eq!(flags.kept, shlex::split(kept).unwrap(), "{arguments}");
        }
    }
}
