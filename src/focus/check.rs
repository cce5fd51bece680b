//! What `doctor` says of `next`.

use anyhow::{Context, Result, ensure};

use super::travel::{RAISERS, UNKNOWN};
use super::ways::{Call, require, run};
use super::{clients, kitty, zellij};
use crate::settings::Focus;
use crate::terminals::{Kind, Location, Way};

/// What `next` can do for an agent in the caller's own terminal, or why it cannot.
pub fn check(settings: &Focus) -> Result<String> {
    let (mut location, mut panes) = (Location::own(), String::new());
    for _ in 0..clients::DEPTH {
        let multiplexer = location.tabbed_terminal().filter(|it| it.kind == Kind::Multiplexer);
        let Some(multiplexer) = multiplexer else { break };
        match multiplexer.go {
            Way::Zellij => zellij::check(&location)?,
            _ => require(&[multiplexer.name])?,
        }
        panes += &format!("{} panes, and ", multiplexer.name);
        let Some(client) = clients::client(multiplexer, &location) else { break };
        location = client;
    }
    match settings.command.as_ref().and_then(|command| command.first()) {
        Some(program) => {
            require(&[program.as_str()]).map(|()| format!("{panes}wherever {program} goes"))
        }
        None => match check_emulator(&location) {
            Ok(name) => Ok(format!("{panes}the tabs and windows of {name}")),
            Err(error) => Err(error.context(format!("`next` reaches {panes}no tab here"))),
        },
    }
}

/// The terminal's name, unless something is known to be in the way.
fn check_emulator(location: &Location) -> Result<&'static str> {
    let terminal = location.tabbed_terminal().filter(|it| it.kind == Kind::Emulator);
    let terminal = terminal.context(UNKNOWN)?;
    let call = Call::to(terminal, location);
    let is_allowed = match terminal.go {
        Way::Needless => true,
        Way::Kitty => kitty::is_open(location),
        Way::AppleScript(..) => require(&["osascript"]).is_ok(),
        // A D-Bus object that is there can describe itself.
        Way::Command(words @ ["dbus-send", ..]) => {
            let object = words.iter().skip(1).take(4).map(|word| call.fill(word));
            let description = run(location
                .command("dbus-send")
                .args(object)
                .arg("org.freedesktop.DBus.Introspectable.Introspect"));
            description.is_ok_and(|description| description.contains("<interface"))
        }
        Way::Command([program, ..]) => require(&[&location.program(program)]).is_ok(),
        _ => false,
    };
    ensure!(is_allowed, call.refusal(terminal.go));
    if !terminal.raises && location.get("WINDOWID").is_some() {
        require(&RAISERS.map(|[program, _]| program))?;
    }
    Ok(terminal.name)
}
