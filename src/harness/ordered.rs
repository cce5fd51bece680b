//! A table of a definition whose order matters, since the first rule that fits wins.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The most rules of each sort, which bounds the time that a look at the screen can take.
const RULE_LIMIT: usize = 40;

/// Rules by name, in the file's order.
#[derive(Debug)]
pub struct Rules<R>(pub Vec<(String, R)>);

impl<R> Default for Rules<R> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<R> Rules<R> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &R)> + Clone {
        self.0.iter().map(|(name, rule)| (name.as_str(), rule))
    }
}

impl<'de, R: Deserialize<'de>> Deserialize<'de> for Rules<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder<R>(PhantomData<R>);

        impl<'de, R: Deserialize<'de>> Visitor<'de> for InOrder<R> {
            type Value = Rules<R>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table of rules")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Rules<R>, A::Error> {
                let mut rules = Vec::new();
                while let Some(rule) = map.next_entry()? {
                    if rules.len() == RULE_LIMIT {
                        return Err(serde::de::Error::custom(format!(
                            "more than the limit of {RULE_LIMIT} rules"
                        )));
                    }
                    rules.push(rule);
                }
                Ok(Rules(rules))
            }
        }
        deserializer.deserialize_map(InOrder(PhantomData))
    }
}
