//! `tmux-refresh`, which only ray-wrap and its tmux hooks call.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::channel::{Runtime, Server};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    socket: String,
    pid: i32,
    runtime: PathBuf,
}

pub fn run(Arguments { socket, pid, runtime }: Arguments) -> Result<ExitCode> {
    crate::tmux::refresh(&Runtime::create_at(runtime)?, &Server::at(socket, pid))?;
    Ok(ExitCode::SUCCESS)
}
