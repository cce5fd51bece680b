//! Tells which words of a command line may be secrets. Such a word is never stored.

use std::path::Path;

/// What a program is given in place of a secret that cannot be had. With none at all it would
/// fall back on another, such as the user's login, and send that to the old address.
pub const WITHHELD: &str = "withheld";

/// A name that has one of these words, or a word that ends in one, is a secret's.
const ENDINGS: [&str; 8] =
    ["key", "token", "secret", "password", "passwd", "passphrase", "credential", "credentials"];
const WORDS: [&str; 10] =
    ["auth", "authorization", "bearer", "cookie", "dsn", "header", "headers", "pass", "pat", "pw"];
/// In inline settings, these hold what another program is given, which may be anything.
const HANDED_ON: [&str; 3] = ["env", "args", "command"];
/// A run of letters and digits this long is no word, and no model's name.
const TOKEN_LENGTH: usize = 20;

/// Whether a variable, a setting or a flag of this name keeps a secret in this value.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    let value = value.trim_matches(['"', '\'']);
    let is_count =
        value.parse::<u64>().is_ok() && !words(name).last().is_some_and(|it| has_secret_word(&it));
    let is_harmless = is_count
        || named_variable(name, value).is_some()
        || ["", "0", "1", "true", "false"].contains(&value)
        || is_path(value) && Path::new(value).exists();
    let is_nested = name.contains('.') && words(name).any(|word| HANDED_ON.contains(&&*word));
    (has_secret_word(name) || is_nested) && !is_harmless || looks_secret(value)
}

/// The variable that a flag or a setting names in place of a key, as Codex's `env_key` does.
pub fn named_variable<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let (name, value) = as_setting(value).unwrap_or((name, value));
    let (last, value) = (name.rsplit('.').next()?, value.trim_matches(['"', '\'']));
    let is_name = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    (is_name && words(last).any(|word| word == "env")).then_some(value)
}

/// Whether a flag's value may be or hold a secret.
pub fn is_secret_value(value: &str) -> bool {
    match as_setting(value) {
        Some((name, value)) => is_secret_setting(name, value),
        None => looks_secret(value),
    }
}

/// Returns a launcher's words with `WITHHELD` for each secret, and the names of those.
/// `is_listed` tells the variables that the harness's definition calls secret.
pub fn withhold(
    launcher: &[String],
    is_listed: impl Fn(&str) -> bool,
) -> (Vec<String>, Vec<String>) {
    let is_secret = |name: &str, value: &str| is_listed(name) || is_secret_setting(name, value);
    let (mut kept, mut names) = (Vec::new(), Vec::new());
    for (at, word) in launcher.iter().enumerate() {
        let earlier = |back: usize| at.checked_sub(back).map_or("", |at| launcher[at].as_str());
        let is_named_before = !word.starts_with('-')
            && (earlier(1).starts_with("--") && !earlier(1).contains('=')
                || earlier(2) == "--setenv");
        // A flag may have a whole setting for its value, as `--env=NAME=VALUE` has.
        let (name, start) = match as_setting(word) {
            Some((flag, value)) => match as_setting(value)
                .filter(|_| flag.starts_with('-') && !has_secret_word(flag))
            {
                Some((name, value)) if is_secret(name, value) => {
                    (name, flag.len() + name.len() + 2)
                }
                _ if is_secret(flag, value) => (flag, flag.len() + 1),
                _ => ("", word.len()),
            },
            None if is_named_before && is_secret(earlier(1), word) => (earlier(1), 0),
            None if at > 0 && looks_secret(word) => (launcher[0].as_str(), 0),
            None => ("", word.len()),
        };
        match name {
            "" => kept.push(word.clone()),
            _ => {
                kept.push(format!("{}{WITHHELD}", &word[..start]));
                names.push(name.to_owned());
            }
        }
    }
    (kept, names)
}

/// Splits `NAME=VALUE`.
pub fn as_setting(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.\"".contains(c))
    };
    // Base64 ends in `=`.
    word.split_once('=').filter(|(name, _)| is_name(name.trim_end()) && !has_token(name))
}

/// A token, a URL with a login or a query, or settings or prose that speak of a secret.
pub fn looks_secret(value: &str) -> bool {
    let has_login_or_query = value.split("://").skip(1).any(|rest| {
        let url = rest.split_whitespace().next().unwrap_or_default();
        let host = url.split('/').next().unwrap_or_default();
        host.contains('@') && !host.starts_with("git@") || url.contains('?')
    });
    let is_structure = value.contains('{') || value.trim_start().starts_with('[');
    let hands_on = || words(value).any(|word| HANDED_ON.contains(&&*word));
    has_login_or_query
        || is_structure && (hands_on() || has_secret_word(value))
        || !is_path(value) && (has_token(value) || gives_secret(value))
}

/// Prose such as "make the tests pass" has a secret's word, and gives no value for it.
fn gives_secret(prose: &str) -> bool {
    let words: Vec<&str> = prose.split_whitespace().collect();
    let gives = |pair: &[&str]| {
        let is_flag = pair[0].starts_with("--");
        has_secret_word(pair[0])
            && (is_flag || pair[0].ends_with(':') || ["is", "="].contains(&pair[1]))
    };
    let is_one = |word: &&str| {
        word.starts_with("sk-") || as_setting(word).is_some_and(|(name, _)| has_secret_word(name))
    };
    words.windows(2).any(gives) || words.iter().any(is_one)
}

fn has_secret_word(text: &str) -> bool {
    words(text)
        .any(|word| WORDS.contains(&&*word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

fn has_token(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= TOKEN_LENGTH
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    })
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase)
}

fn is_path(value: &str) -> bool {
    ["/", "./", "../"].iter().any(|start| value.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_a_secret_only_if_it_gives_one() {
        for prose in ["Make the tests pass", "Bash(gh auth status)", "See https://a.b now, ok?"] {
            assert!(!is_secret_value(prose), "{prose}");
        }
        for prose in ["The password is hush", "Use token: hush", "Run with API_KEY=hush", "sk-hush"]
        {
            assert!(is_secret_value(prose), "{prose}");
        }
    }

    #[test]
    fn a_launcher_keeps_all_but_its_secrets() {
        let kept = |line: &str| {
            let words = shlex::split(line).unwrap();
            withhold(&words, |name| name == "LISTED").0.join(" ")
        };
        for line in [
            "npx --package=@anthropic-ai/claude-code",
            "uvx --from git+ssh://git@host/a.git@v1 --with pkg==1.2",
            "env -u API_KEY NODE_ENV=test MAX_THINKING_TOKENS=9 URL=http://127.0.0.1:1/v1",
            "bwrap --unsetenv API_KEY --ro-bind /nix/store/0c3a9x7k2m4n6p8q1r5s7t9v-a /a",
            "docker run --env API_KEY -e GH_TOKEN image",
        ] {
            assert_eq!(kept(line), line);
        }
        for line in [
            "env GH_PAT=% DB_PASS=% PGPASSWORD=% LISTED=%",
            "bwrap --setenv MY_APIKEY % --setenv LISTED % --bind / /",
            "docker run --env=API_KEY=% -e TOKEN=% image",
            "vault --token % --password=% exec",
        ] {
            assert_eq!(kept(&line.replace('%', "hush")), line.replace('%', WITHHELD));
        }
        for secret in ["https://me:hush@host", "http://host/?k=hush", "ghp_16C7e42F292c6912E7710c8"]
        {
            assert_eq!(kept(&format!("run -x {secret} A={secret}")), "run -x withheld A=withheld");
        }
    }
}
