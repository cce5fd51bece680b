//! Agents in other tabs, multiplexers and machines.

#[cfg(target_os = "linux")]
mod desktop;
mod remote;
mod stand_ins;
mod tabs;
