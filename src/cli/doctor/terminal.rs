//! Terminals that show no title, or not until they are told to.

use super::Finding;
use crate::live;
use crate::os::variable;
use crate::supervisor::Charset;
use crate::terminals::Location;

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
