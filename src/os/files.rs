//! Reads files that a cloned repository may have made into anything.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Refuses a pipe or a device: a link to `/dev/stdin` would eat the program's input.
pub fn open_plain(path: &Path) -> io::Result<File> {
    let check = |file: std::fs::Metadata| {
        if file.is_file() { Ok(()) } else { Err(io::Error::other("not a plain file")) }
    };
    // The check comes before opening too, which alone wakes a FIFO's writer.
    check(path.metadata()?)?;
    let file = open(path)?;
    check(file.metadata()?)?;
    Ok(file)
}

/// A plain text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let file = open_plain(path)?;
    // A file is read by its stated size, since files in `/proc` state none and some never end. It
    // is read by position, since on macOS `/dev/stdin` shares the program's.
    let mut bytes = vec![0; within(file.metadata()?.len(), limit)?];
    let mut filled = 0;
    while filled < bytes.len() {
        match file.read_at(&mut bytes[filled..], filled as u64)? {
            0 => bytes.truncate(filled),
            length => filled += length,
        }
    }
    decode(bytes)
}

/// The first line of a plain file, within `limit` bytes. `None` if it has none that is text.
pub fn read_first_line(path: &Path, limit: u64) -> Option<String> {
    BufReader::new(open_plain(path).ok()?.take(limit)).lines().next()?.ok()
}

/// The last `limit` bytes of a plain file, which may begin within a line.
pub fn read_tail(path: &Path, limit: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (open_plain(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(limit)))?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// For a file that the user has named, such as `/dev/null` or `<(command)`.
pub fn read_any(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    within(bytes.len() as u64, limit)?;
    decode(bytes)
}

/// Makes a FIFO for this user alone. Neither `std` nor, on macOS, `rustix` can.
pub fn make_fifo(path: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: `path` ends in NUL and outlives the call.
    match unsafe { libc::mkfifo(path.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)
}

fn within(size: u64, limit: u64) -> io::Result<usize> {
    if size <= limit {
        Ok(size as usize)
    } else {
        Err(io::Error::other(format!("larger than the limit of {} MiB", limit >> 20)))
    }
}

fn decode(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|_| io::Error::other("not UTF-8 text; save it as UTF-8"))
}
