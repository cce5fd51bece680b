//! `harnesses`.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::say;
use crate::config::{Config, definitions_directory};
use crate::os::warn;
use crate::text::spelling;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print this one's definition, with your changes
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut config = Config::default();
    let catalog = config.load_definitions(None);
    config.problems.iter().for_each(|problem| warn(problem.to_string()));
    let listings = catalog.listings();
    if let Some(name) = &arguments.name {
        let name = catalog.named(name).map_or(name, |definition| &definition.name);
        let nearest =
            || spelling::nearest(name, listings.iter().map(|listing| listing.name.as_str()));
        let listing = listings.iter().find(|listing| listing.name == *name);
        say(listing
            .with_context(|| {
                format!("no harness is called `{name}`; did you mean `{}`?", nearest())
            })?
            .text()
            .trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = listings.iter().map(|listing| listing.name.chars().count()).max().unwrap_or(0);
    for listing in listings {
        let Some(definition) = listing.definition() else { continue };
        let origin =
            match (listing.built_in, listing.file.as_ref().filter(|_| listing.flaw().is_none())) {
                (Some(_), Some(file)) => format!("built in, changed by {}", file.path),
                (None, Some(file)) => file.path.clone(),
                (_, None) => "built in".to_owned(),
            };
        let by_name_only = match (definition.read_as_stranger, definition.description.is_empty()) {
            (true, true) => "read as a stranger",
            (true, false) => ", read as a stranger",
            (false, _) => "",
        };
        say(format!(
            "{:width$}  {}{by_name_only} ({origin})",
            listing.name,
            crate::text::clean(&definition.description)
        ))?;
    }
    if let Some(directory) = definitions_directory() {
        say(format!("\nYour own go in {}, as NAME.toml.", directory.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
