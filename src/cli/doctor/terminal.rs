//! Terminals that show no title, or not until they are told to.

use super::Finding;
use crate::live;
use crate::os::variable;
use crate::supervisor::Charset;

pub fn check() -> Vec<Finding> {
    let [term, program, emulator] = ["TERM", "TERM_PROGRAM", "TERMINAL_EMULATOR"]
        .map(|name| variable(name).unwrap_or_default());
    let mut findings = vec![match live::charset() {
        Charset::Mute => Finding::Problem(
            format!("TERM={term} has no title, so ray-wrap writes none"),
            "use a terminal emulator, or follow the agents with `ray-wrap status --watch`".into(),
        ),
        _ => Finding::Fine(format!("TERM={term} {program}")),
    }];
    let advice = [
        (
            program == "vscode" || variable("VSCODE_INJECTION").is_some(),
            "VS Code names a tab after its process, unless the title is that of an agent it knows",
            r#"set "terminal.integrated.tabs.title": "${sequence}" in its settings"#,
        ),
        (
            variable("KONSOLE_VERSION").is_some(),
            "Konsole shows a program's title only where the tab's format asks for it",
            "put %w in the tab title format of your profile",
        ),
        (
            emulator.contains("JetBrains"),
            "JetBrains terminals ignore titles by default",
            "turn on terminal.show.application.title in Advanced Settings",
        ),
        (
            live::charset() == Charset::Ascii,
            "GNU screen gets ASCII titles, as a window's hardstatus",
            "put %h in its hardstatus string or caption if you do not see them",
        ),
    ];
    let applying = advice.into_iter().filter(|(applies, ..)| *applies);
    findings.extend(applying.map(|(_, text, fix)| Finding::Advice(text.into(), fix.into())));
    findings
}
