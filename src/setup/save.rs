//! Saves a user's settings file without losing anything of it: an edit made meanwhile, its
//! owner, its mode, its attributes or its links.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags};
use tempfile::NamedTempFile;

use super::FILE_LIMIT;
use crate::os;

const LINK_LIMIT: usize = 40;

#[derive(PartialEq)]
pub enum Saved {
    Yes,
    /// The file no longer held `before`, and is as its other writer left it.
    Overtaken,
}

/// `None` stands for no file.
pub fn save(path: &Path, before: Option<&str>, after: Option<&str>) -> io::Result<Saved> {
    // Dotfile managers keep it as a link, possibly to a file that does not exist yet.
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let target = std::iter::successors(Some(path.to_owned()), follow)
        .take(LINK_LIMIT)
        .last()
        .unwrap_or_default();
    let Some(before) = before else { return create(&target, after.unwrap_or_default()) };
    let old = match target.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Saved::Overtaken),
        found => found?,
    };
    // Root could write it all the same, and anyone could rename over it.
    if old.mode() & 0o200 == 0 {
        return Err(io::Error::other("it is read-only"));
    }
    let file = File::options().write(true).open(&target)?;
    let Some(after) = after else { return remove(&target, before) };
    match twin(&target, &file, &old, after).and_then(|twin| exchange(twin, &target, before)) {
        Some(saved) => Ok(saved),
        None if holds(&target, before) => {
            overwrite(&file, before.len(), after.as_bytes()).map(|()| Saved::Yes)
        }
        None => Ok(Saved::Overtaken),
    }
}

fn holds(path: &Path, text: &str) -> bool {
    os::read_text(path, FILE_LIMIT).is_ok_and(|found| found == text)
}

fn beside(target: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(target.parent().unwrap_or(Path::new(".")))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Under `sudo`, what is new belongs to whoever owns the directory above it.
fn create(target: &Path, text: &str) -> io::Result<Saved> {
    let missing: Vec<&Path> = target.ancestors().take_while(|path| !path.exists()).collect();
    let owner = target.ancestors().nth(missing.len()).and_then(|path| path.metadata().ok());
    std::fs::create_dir_all(target.parent().unwrap_or(Path::new(".")))?;
    match beside(target, text)?.persist_noclobber(target) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
            return Ok(Saved::Overtaken);
        }
        persisted => drop(persisted?),
    }
    if let Some(owner) = owner.filter(|_| rustix::process::geteuid().is_root()) {
        for path in missing {
            let _ = std::os::unix::fs::lchown(path, Some(owner.uid()), Some(owner.gid()));
        }
    }
    Ok(Saved::Yes)
}

fn remove(target: &Path, before: &str) -> io::Result<Saved> {
    if holds(target, before) {
        std::fs::remove_file(target).map(|()| Saved::Yes)
    } else {
        Ok(Saved::Overtaken)
    }
}

/// A new file that is like the old one in all but its text, if there can be one.
fn twin(target: &Path, file: &File, old: &Metadata, text: &str) -> Option<NamedTempFile> {
    let has_attributes =
        rustix::fs::flistxattr(file, &mut [0_u8; 0][..]).is_ok_and(|size| size > 0);
    let twin = (old.nlink() == 1 && !has_attributes).then(|| beside(target, text))?.ok()?;
    fchown(twin.as_file(), Some(old.uid()), Some(old.gid())).ok()?;
    twin.as_file().set_permissions(old.permissions()).ok()?;
    Some(twin)
}

/// A swap is whole or nothing, and shows afterwards what it has replaced. `None` where there is
/// none, as for a file that is mounted into a container.
fn exchange(twin: NamedTempFile, target: &Path, before: &str) -> Option<Saved> {
    let swap =
        || rustix::fs::renameat_with(CWD, twin.path(), CWD, target, RenameFlags::EXCHANGE).ok();
    if !holds(target, before) {
        return Some(Saved::Overtaken);
    }
    swap()?;
    if holds(twin.path(), before) {
        return Some(Saved::Yes);
    }
    if swap().is_none() {
        let _ = twin.keep();
    }
    Some(Saved::Overtaken)
}

/// The part that is new goes first, so that a full disk leaves the old text whole.
fn overwrite(file: &File, old_length: usize, text: &[u8]) -> io::Result<()> {
    let (head, tail) = text.split_at(old_length.min(text.len()));
    file.write_all_at(tail, head.len() as u64)
        .inspect_err(|_| drop(file.set_len(old_length as u64)))?;
    file.write_all_at(head, 0)?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}
