//! Gives each agent an id: its name, or `api.1` and `api.2` where several share the name.
//!
//! Whoever lists the agents hands out the numbers and keeps them in one file, so a wrapper needs to
//! know of no other. Nothing is kept while all names differ.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Entry, Runtime};
use crate::os::log::OrLog;

const FILE: &str = "numbers";
const SIZE_LIMIT: u64 = 4 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Holder {
    key: String,
    /// A program's exit state has another key than its run, but the same terminal.
    tty: Option<String>,
    number: u32,
}

/// The holders of numbers, by the agents' name.
type Numbers = BTreeMap<String, Vec<Holder>>;

impl Runtime {
    /// Sets the id of each row. The rows must be all that there are.
    pub(super) fn identify(&self, rows: &mut [Entry]) {
        let Ok(directory) = self.open() else { return };
        let read = || -> Numbers {
            let json = directory.read(FILE, SIZE_LIMIT);
            json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
        };
        let old = read();
        if assign(&old, rows) == old {
            return;
        }
        let _lock = self.lock();
        let mut new = assign(&read(), rows);
        // An agent that has started since the rows were listed may have its number already.
        for (name, holders) in read() {
            let is_known = |it: &Holder| old.values().flatten().any(|old| old.key == it.key);
            let is_listed = |it: &Holder| rows.iter().any(|row| row.row_key() == it.key);
            for holder in holders.into_iter().filter(|it| !is_known(it) && !is_listed(it)) {
                new.entry(name.clone()).or_default().push(holder);
            }
        }
        if new.is_empty() {
            directory.remove(FILE);
        } else {
            let json = serde_json::to_vec(&new).unwrap_or_default();
            directory.write(FILE, &json).or_log("keep the agents' numbers");
        }
    }

    /// The id of an agent's row, or of the row for one of its far windows.
    pub fn id_of(&self, entry: &Entry, window: Option<u32>) -> Option<String> {
        let key = entry.key();
        let is_it = |row: &Entry| {
            row.window == window && (row.key() == key || row.shown_by.as_ref() == Some(&key))
        };
        self.agents().into_iter().find(is_it).map(|row| row.id())
    }
}

fn assign(old: &Numbers, rows: &mut [Entry]) -> Numbers {
    let mut namesakes: BTreeMap<String, Vec<&mut Entry>> = BTreeMap::new();
    for row in rows {
        namesakes.entry(row.name()).or_default().push(row);
    }
    let names: HashSet<String> = namesakes.keys().cloned().collect();
    let mut new = Numbers::new();
    for (name, mut rows) in namesakes {
        rows.sort_by_cached_key(|row| (row.wrapper, row.row_key()));
        let mut free = old.get(&name).cloned().unwrap_or_default();
        let highest = free.iter().map(|holder| holder.number).max().unwrap_or(0);
        let mut taken = HashSet::new();
        free.retain(|holder| holder.number > 0 && taken.insert(holder.number));
        let mut claim = |is_its: &dyn Fn(&Holder) -> bool| {
            Some(free.swap_remove(free.iter().position(is_its)?).number)
        };
        let keys: Vec<String> = rows.iter().map(|row| row.row_key()).collect();
        let mut numbers: Vec<Option<u32>> =
            keys.iter().map(|key| claim(&|holder| holder.key == *key)).collect();
        for (row, number) in rows.iter().zip(&mut numbers).filter(|(row, _)| row.has_exited()) {
            *number = number.or_else(|| claim(&|it| it.tty.is_some() && it.tty == row.tty));
        }
        // No number is used twice until all of that name have gone.
        let mut last = if numbers.iter().any(Option::is_some) { highest } else { 0 };
        let (mut holders, is_alone) = (Vec::new(), rows.len() == 1);
        for ((row, key), number) in rows.iter_mut().zip(keys).zip(numbers) {
            // An idle shell is not listed, and so takes no number from an agent.
            if number.is_none() && row.summary.is_idle_shell() {
                row.id = Some((row.handle(), 0));
                continue;
            }
            let number = number.unwrap_or_else(|| {
                let is_no_name =
                    |number: &u32| is_alone || !names.contains(&format!("{name}.{number}"));
                last = (last.saturating_add(1)..=u32::MAX).find(is_no_name).unwrap_or(u32::MAX);
                last
            });
            row.id = Some((format!("{name}.{number}"), number));
            holders.push(Holder { key, tty: row.tty.clone(), number });
        }
        holders.sort_by_key(|holder| holder.number);
        // An agent may have been renamed to another's id, whose name comes earlier in the order.
        let is_an_id = name.rsplit_once('.').is_some_and(|(stem, number)| {
            new.get(stem).is_some_and(|all| all.iter().any(|it| it.number.to_string() == number))
        });
        match holders.as_slice() {
            [] => {}
            // The first of its name needs no number while it is alone.
            [only] if only.number == 1 && !is_an_id => {
                let row = rows.iter_mut().find(|row| row.row_key() == only.key);
                row.into_iter().for_each(|row| row.id = Some((name.clone(), 1)));
            }
            _ => _ = new.insert(name, holders),
        }
    }
    new
}
