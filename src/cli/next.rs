//! `next`.

use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::channel::Runtime;

pub fn run() -> Result<ExitCode> {
    let went = Runtime::existing().map(|runtime| crate::tmux::next(&runtime)).transpose()?;
    ensure!(went == Some(true), "nothing is waiting for you in tmux");
    Ok(ExitCode::SUCCESS)
}
