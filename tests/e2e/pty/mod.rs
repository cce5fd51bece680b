//! The program and the shell cannot tell that the wrapper is there, whatever goes wrong.

mod bulk;
mod ending;
mod environment_faults;
mod everyday;
mod inheritance;
mod job_control;
mod keys;
mod lookup;
pub mod probe;
mod redirection;
pub mod shell;
mod signals;
mod size;
mod terminal_faults;
