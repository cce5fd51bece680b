//! Terminals that show no title until they are told to, and where a notification would go.

use super::Finding;
use crate::os::{self, variable};
use crate::settings::{NoticeProtocol, Notifications};
use crate::supervisor::Charset;
use crate::terminals::Location;
use crate::{focus, live};

pub fn check() -> Vec<Finding> {
    let [term, program] = ["TERM", "TERM_PROGRAM"].map(|name| variable(name).unwrap_or_default());
    let mut findings = vec![match live::charset() {
        Charset::Mute => Finding::Problem(
            format!("TERM={term} has no title, so ray-wrap writes none"),
            "use a terminal emulator, or follow the agents with `ray-wrap status --watch`".into(),
        ),
        _ => Finding::Fine(format!("TERM={term} {program}")),
    }];
    let advice = Location::own().marked().filter_map(|it| it.title_advice).collect::<Vec<_>>();
    findings.extend(advice.into_iter().map(|(text, fix)| Finding::Advice(text.into(), fix.into())));
    findings
}

pub fn check_notifications(settings: &Notifications) -> Finding {
    if !settings.enabled {
        return Finding::Note("off; `enabled = true` under [notifications] turns them on".into());
    }
    let own = Location::own();
    let outer = focus::outermost(&own);
    let auto = outer.map_or_else(|| own.protocol_without_terminal(), |outer| outer.protocol());
    let has_notify_send = os::on_path("notify-send".as_ref()).next().is_some();
    match settings.protocol.or(auto) {
        NoticeProtocol::Desktop if os::is_like_macos() => Finding::Advice(
            "the bell, and a banner that shows only if Script Editor may notify".into(),
            "run `display notification \"test\"` in Script Editor, and allow it when asked".into(),
        ),
        NoticeProtocol::Desktop if !has_notify_send => Finding::Advice(
            "only the bell, since notify-send is missing".into(),
            "install libnotify (libnotify-bin on Debian)".into(),
        ),
        NoticeProtocol::Desktop => Finding::Fine("a banner on the desktop".into()),
        NoticeProtocol::Bell | NoticeProtocol::Auto => Finding::Fine("the terminal's bell".into()),
        NoticeProtocol::None if settings.command.is_none() => Finding::Advice(
            "on, but with no protocol and no command".into(),
            "set `protocol = \"auto\"`, or a `command`".into(),
        ),
        NoticeProtocol::None => Finding::Fine("only your command".into()),
        NoticeProtocol::Osc9 | NoticeProtocol::Osc99 | NoticeProtocol::Osc777 => {
            Finding::Fine("the terminal's own banner".into())
        }
    }
}
