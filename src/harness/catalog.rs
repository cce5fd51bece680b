//! All definitions, built in or the user's. A look-up parses only the few keys that name each, so
//! their number costs a start next to nothing.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::definition::{Definition, Meaning, Region, SHAPES};
use super::pattern;
use crate::screen::Words;
use crate::text::without_bom;

macro_rules! built_in {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("builtin/", $name, ".toml")))),*] };
}

const BUILT_IN: &[(&str, &str)] = built_in! {
    "claude" "codex" "gemini" "copilot" "opencode" "cursor" "qwen" "grok" "kimi"
    "cline" "kilo" "crush" "aider" "hermes" "pi" "vibe" "amp" "droid"
    "auggie" "goose" "letta" "omp" "qoder" "mastracode" "devin" "kiro" "antigravity"
    "maki" "openhands" "continue" "shell" "viewer" "follower" "remote" "login"
    "any"
};
/// The rules for a program with no definition, which every other inherits.
const ANY: &str = "any";

#[derive(PartialEq)]
pub struct UserFile {
    pub name: String,
    pub path: String,
    pub text: String,
}

/// Why a user's file does not count.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub line: usize,
    pub cause: String,
}

pub struct Listing {
    pub name: String,
    pub built_in: Option<&'static str>,
    pub file: Option<UserFile>,
    /// The definition is boxed, or those that are never parsed would take 100 KB of each process.
    parsed: OnceLock<Box<(Option<Definition>, Option<Flaw>)>>,
    names: OnceLock<Names>,
}

/// The keys by which a definition is found.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    commands: Vec<String>,
    packages: Vec<String>,
    app: Option<String>,
}

pub struct Catalog(Vec<Listing>);

impl Catalog {
    pub fn new(mut files: Vec<UserFile>) -> Self {
        let listing = |name: String, built_in, file| Listing {
            name,
            built_in,
            file,
            parsed: OnceLock::new(),
            names: OnceLock::new(),
        };
        let mut built_in = Vec::new();
        for &(name, text) in BUILT_IN {
            let file = files.iter().position(|file| file.name == name).map(|at| files.remove(at));
            built_in.push(listing(name.to_owned(), Some(text), file));
        }
        // The user's own come first, so that one can claim a command from a built-in one.
        Self(
            files
                .into_iter()
                .map(|file| listing(file.name.clone(), None, Some(file)))
                .chain(built_in)
                .collect(),
        )
    }

    pub fn built_in() -> &'static Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::new(Vec::new()));
        &CATALOG
    }

    /// Whether the catalog was made of just these files.
    pub fn is_of(&self, files: &[UserFile]) -> bool {
        let own = || self.0.iter().filter_map(|listing| listing.file.as_ref());
        own().count() == files.len() && own().all(|file| files.contains(file))
    }

    pub fn listings(&self) -> &[Listing] {
        &self.0
    }

    /// Every harness. This parses all definitions.
    pub fn agents(&self) -> impl Iterator<Item = &Definition> {
        let definitions =
            self.0.iter().filter(|listing| listing.name != ANY).filter_map(Listing::definition);
        definitions.filter(|definition| definition.is_agent())
    }

    /// The definitions that may have a table. To parse them all would double the time of a `signal`.
    pub fn with_table(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        let header = format!("\n[{name}]");
        let may_have = move |listing: &&Listing| {
            listing.file.is_some() || listing.built_in.is_some_and(|text| text.contains(&header))
        };
        self.0.iter().filter(may_have).filter_map(Listing::definition)
    }

    pub fn any(&self) -> Option<&Definition> {
        self.0.iter().find(|listing| listing.name == ANY)?.definition()
    }

    /// The words for any program, with those that this definition adds.
    pub fn words(&self, definition: Option<&Definition>) -> Words {
        let definitions = self.any().into_iter().chain(definition);
        definitions.fold(Words::default(), |words, definition| words.with(&definition.words))
    }

    /// An agent by its name, or any program by one of its commands.
    pub fn named(&self, name: &str) -> Option<&Definition> {
        self.find(|listing| {
            listing.name == name && listing.definition().is_some_and(Definition::is_agent)
                || listing.has_command(name)
        })
    }

    pub fn by_command(&self, command: &str) -> Option<&Definition> {
        self.find(|listing| listing.has_command(command))
    }

    /// The user's own harness for a script such as `zebra.py`. No built-in one counts, since anyone
    /// may have a `claude.py`.
    pub fn by_script(&self, file: &str) -> Option<&Definition> {
        let (stem, _) = file.rsplit_once('.')?;
        self.find(|listing| listing.built_in.is_none() && listing.has_command(stem))
    }

    pub fn by_package(&self, package: &str) -> Option<&Definition> {
        self.find(|listing| listing.names().packages.iter().any(|known| known == package))
    }

    /// The harness with this `app` in its status reports.
    pub fn by_app(&self, app: &str) -> Option<&Definition> {
        self.find(|listing| listing.names().app.as_deref() == Some(app))
    }

    fn find(&self, is_it: impl Fn(&Listing) -> bool) -> Option<&Definition> {
        let listings = self.0.iter().filter(|listing| listing.name != ANY && is_it(listing));
        listings.filter_map(Listing::definition).next()
    }
}

impl Listing {
    /// The definition, without the user's file if that is flawed.
    pub fn definition(&self) -> Option<&Definition> {
        self.parsed().0.as_ref()
    }

    pub fn flaw(&self) -> Option<&Flaw> {
        self.file.as_ref().and_then(|_| self.parsed().1.as_ref())
    }

    /// The built-in text with the user's changes, as one document.
    pub fn text(&self) -> String {
        match (&self.file, self.built_in) {
            (Some(file), Some(text)) if self.flaw().is_none() => {
                let parse = |text: &str| text.parse::<toml::Table>().unwrap_or_default();
                merge(parse(text), parse(without_bom(&file.text)), 0).to_string()
            }
            (Some(file), None) => without_bom(&file.text).to_owned(),
            (_, text) => text.unwrap_or_default().to_owned(),
        }
    }

    fn has_command(&self, command: &str) -> bool {
        let commands = &self.names().commands;
        commands.is_empty() && self.name == command || commands.iter().any(|known| known == command)
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            match (&self.file, self.built_in) {
                // The keys that name a definition come before its first table.
                (None, Some(text)) => {
                    text.split("\n[").next().and_then(|keys| toml::from_str(keys).ok())
                }
                _ => self.definition().map(|whole| Names {
                    commands: whole.commands.clone(),
                    packages: whole.packages.clone(),
                    app: whole.app.clone(),
                }),
            }
            .unwrap_or_default()
        })
    }

    fn parsed(&self) -> &(Option<Definition>, Option<Flaw>) {
        self.parsed.get_or_init(|| {
            let users =
                self.file.as_ref().map(|file| with_changes(self.built_in, without_bom(&file.text)));
            let (definition, flaw) = match users {
                Some(Ok(definition)) => (Some(definition), None),
                other => (
                    self.built_in.and_then(|text| toml::from_str(text).ok()),
                    other.and_then(Result::err),
                ),
            };
            let complete = |mut definition: Definition| {
                if definition.commands.is_empty() {
                    definition.commands.push(self.name.clone());
                }
                Definition { name: self.name.clone(), ..definition }
            };
            Box::new((definition.map(complete), flaw))
        })
    }
}

fn with_changes(built_in: Option<&str>, text: &str) -> Result<Definition, Flaw> {
    let flaw = |offset: usize, cause: &str| Flaw {
        line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
        cause: cause.to_owned(),
    };
    let of_toml =
        |error: toml::de::Error| flaw(error.span().map_or(0, |span| span.start), error.message());
    // The file is parsed alone first, so that an error has its line.
    let spanned = DeTable::parse(text).map_err(of_toml)?;
    toml::from_str::<Definition>(text).map_err(of_toml)?;
    check_patterns(spanned.get_ref(), false).map_err(|(offset, cause)| flaw(offset, &cause))?;

    let base: toml::Table = built_in.unwrap_or_default().parse().map_err(of_toml)?;
    let merged = merge(base.clone(), text.parse().map_err(of_toml)?, 0);
    let users_rules = changed_rules(&base, &merged);
    let flaw_in = |table: &str, name: &str, cause: &str| {
        let rule = spanned.get_ref().get(table).and_then(|rules| rules.get_ref().get(name));
        flaw(rule.map_or(0, |rule| rule.span().start), &format!("`{table}.{name}` {cause}"))
    };
    if let Some(name) = rule_without_meaning(&merged) {
        return Err(flaw_in("screen", name, "needs `means`"));
    }
    // A file that adds a rule for a stranger leaves the rest of its reading as it was.
    let tells_more = ["hook", "arguments", "kind", "read-as-stranger"]
        .iter()
        .any(|&key| merged.contains_key(key));
    let mut definition = Definition { users_rules, ..merged.try_into().map_err(of_toml)? };
    definition.is_only_looks = built_in.is_none() && !tells_more;
    definition.read_as_stranger |= definition.is_only_looks;
    match incomplete_rule(&definition) {
        Some((table, name, cause)) => Err(flaw_in(table, name, cause)),
        None => Ok(definition),
    }
}

/// A screen rule with no `means` would do nothing, whereas a title rule can still take a topic.
fn rule_without_meaning(definition: &toml::Table) -> Option<&str> {
    let mut rules = definition.get("screen")?.as_table()?.iter();
    rules.find(|(_, rule)| rule.get("means").is_none()).map(|(name, _)| name.as_str())
}

/// The title and screen rules that differ from the built-in ones, by such names as `screen.error`.
fn changed_rules(base: &toml::Table, merged: &toml::Table) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for sort in ["title", "screen"] {
        let rules = merged.get(sort).and_then(toml::Value::as_table).into_iter().flatten();
        let changed =
            rules.filter(|&(name, rule)| base.get(sort).and_then(|it| it.get(name)) != Some(rule));
        names.extend(changed.map(|(name, _)| format!("{sort}.{name}")));
    }
    names
}

fn check_patterns(table: &DeTable, all_are_patterns: bool) -> Result<(), (usize, String)> {
    table.iter().try_for_each(|(key, value)| match (key.get_ref().as_ref(), value.get_ref()) {
        ("entry" | "files", _) => Ok(()),
        (key, DeValue::Table(inner)) => check_patterns(inner, key == "when" || key == "states"),
        (key, DeValue::String(source))
            if all_are_patterns
                || [
                    "match",
                    "unless",
                    "input",
                    "not-reply",
                    "open-file",
                    "id-in-path",
                    "aside",
                    "aside-unless",
                    "footer",
                    "spare",
                    "alone",
                ]
                .contains(&key) =>
        {
            pattern::compile(source)
                .map(drop)
                .map_err(|error| (value.span().start, format!("`{key}`: {error}")))
        }
        _ => Ok(()),
    })
}

fn incomplete_rule(definition: &Definition) -> Option<(&'static str, &str, &'static str)> {
    let check = |has_pattern: bool, means: Meaning| match means {
        Meaning::Nothing => None,
        _ if !has_pattern => Some("needs `match`"),
        _ => means.is_only_for_hooks().then_some("has a `means` that only a hook can have"),
    };
    let titles = definition.title.iter().filter_map(|(name, rule)| {
        Some(("title", name, check(rule.r#match.is_some(), rule.means)?))
    });
    let screens = definition.screen.iter().filter_map(|(name, rule)| {
        let problem = match (rule.means, rule.region) {
            (Meaning::Cleared, _) => {
                Some("cannot mean `cleared`, which only a title or a hook can")
            }
            (_, Region::Reply) => None,
            _ => rule.paragraphs.map(|_| "has `paragraphs`, which only the region `reply` has"),
        };
        Some(("screen", name, problem.or(check(rule.r#match.is_some(), rule.means))?))
    });
    let hooks = definition
        .hook
        .iter()
        .filter(|(_, rule)| rule.on.is_empty())
        .map(|(name, _)| ("hook", name, "needs `on`"));
    let is_unknown = |name: &&String| !SHAPES.contains(&name.as_str());
    let shapes = definition.shape.keys().filter(is_unknown);
    let shapes = shapes.map(|name| ("shape", name.as_str(), "is no rule that the manual lists"));
    titles.chain(screens).chain(hooks).chain(shapes).next()
}

/// Merges key by key, down to those of one rule. New rules come first, so that they win. Lists of
/// words add up.
fn merge(mut base: toml::Table, changes: toml::Table, depth: usize) -> toml::Table {
    let mut merged = toml::Table::new();
    for (key, value) in changes {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(old)), toml::Value::Table(new))
                if depth == 0 && key == "words" =>
            {
                add_words(old, new)
            }
            (Some(toml::Value::Table(old)), toml::Value::Table(new)) if depth < 2 => {
                *old = merge(std::mem::take(old), new, depth + 1)
            }
            (Some(old), new) => *old = new,
            (None, new) => drop(merged.insert(key, new)),
        }
    }
    merged.extend(base);
    merged
}

fn add_words(lists: &mut toml::Table, more: toml::Table) {
    for (name, more) in more {
        let list = lists.entry(name).or_insert_with(|| toml::Value::Array(Vec::new()));
        if let (toml::Value::Array(list), toml::Value::Array(mut more)) = (list, more) {
            more.retain(|word| !list.contains(word));
            list.append(&mut more);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_definition_would_pass_as_a_users() {
        for &(name, text) in BUILT_IN {
            if let Err(Flaw { line, cause }) = with_changes(None, text) {
                panic!("{name}.toml:{line}: {cause}");
            }
        }
    }

    #[test]
    fn every_command_leads_to_its_own_definition() {
        let catalog = Catalog::built_in();
        for definition in
            catalog.0.iter().filter(|listing| listing.name != ANY).filter_map(Listing::definition)
        {
            for command in &definition.commands {
                assert_eq!(catalog.named(command).map(|found| &found.name), Some(&definition.name));
            }
        }
    }
}
