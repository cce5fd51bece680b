//! The real binary, on real PTYs and a real tmux. One test program, so that it links once.

mod support;

mod commands;
mod places;

mod harnesses;
mod pty;
mod tmux;
