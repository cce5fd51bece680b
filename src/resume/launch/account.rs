//! The variables that choose a harness's account, provider and directory of sessions.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::parts::{Part, fits};
use super::secrets::{WITHHELD, looks_secret, named_variable};
use crate::harness::{Definition, Resume};

pub type Variables = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// Globs for the variables that were looked at. Each that is in neither map was unset.
    names: Vec<String>,
    pub variables: Variables,
    /// The salted digest of each secret one.
    digests: Variables,
    salt: String,
}

/// How a shell's variables have to change, and the secrets that it does not hold.
#[derive(Default)]
pub struct Changes {
    /// A variable with no value is to be unset.
    pub variables: BTreeMap<String, Option<String>>,
    pub withheld: Vec<String>,
}

impl Account {
    pub fn of(
        definition: &Definition,
        resume: &Resume,
        flags: &[Part],
        environment: &Variables,
    ) -> Self {
        let files = &definition.session;
        let moving = files.transcripts_by.iter().map(|(name, _)| name);
        let moving = moving
            .filter(|name| !name.starts_with('-'))
            .chain(files.moved_by.as_deref())
            .chain(["HOME"]);
        let plain: Vec<String> =
            moving.map(str::to_owned).chain(resume.variables.clone()).collect();
        let is_set = |name: &str| environment.get(name).is_some_and(|value| !value.is_empty());
        let needed =
            resume.secrets_with.iter().filter(|(name, _)| is_set(name)).flat_map(|(_, it)| it);
        let named =
            flags.iter().filter_map(|flag| named_variable(flag.name(), flag.values().next()?));
        let secrets = resume.secrets.iter().chain(needed).map(String::as_str).chain(named);
        let random = || RandomState::new().hash_one(());
        let mut account = Self {
            names: plain.iter().cloned().chain(secrets.map(str::to_owned)).collect(),
            salt: format!("{:016x}{:016x}", random(), random()),
            ..Self::default()
        };
        for (name, value) in environment.iter().filter(|(name, _)| fits(name, &account.names)) {
            // An empty key is how people turn one off.
            if value.is_empty() || fits(name, &plain) && !looks_secret(value) {
                account.variables.insert(name.clone(), value.clone());
            } else {
                account.digests.insert(name.clone(), digest(&account.salt, value));
            }
        }
        account
    }

    pub fn changes(&self, environment: &Variables) -> Changes {
        let mut changes = Changes::default();
        for name in environment.keys().filter(|name| fits(name, &self.names)) {
            if !self.variables.contains_key(name) && !self.digests.contains_key(name) {
                changes.variables.insert(name.clone(), None);
            }
        }
        for (name, value) in &self.variables {
            if environment.get(name) != Some(value) {
                changes.variables.insert(name.clone(), Some(value.clone()));
            }
        }
        for (name, stored) in &self.digests {
            if environment.get(name).is_none_or(|value| digest(&self.salt, value) != *stored) {
                changes.variables.insert(name.clone(), Some(WITHHELD.to_owned()));
                changes.withheld.push(name.clone());
            }
        }
        changes
    }
}

pub fn environment() -> Variables {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
}

fn digest(salt: &str, value: &str) -> String {
    let bytes = Sha256::new().chain_update(salt).chain_update(value).finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
