//! OpenCode. A JavaScript plugin hands its events to `ray-wrap hook`.

use serde_json::{Map, Value, json};

use super::hooks::HookContent;
use super::{Arguments, Harness, HookCommand, HookFile, Injection, OneRun, Payload};
use crate::state::{DialogKind, Glyph, KeyHabits, Signal};
use crate::title::clean;

const INLINE_CONFIG: &str = "OPENCODE_CONFIG_CONTENT";

pub const HARNESS: Harness = Harness {
    name: "opencode",
    commands: &["opencode", ".opencode"],
    packages: &["opencode-ai"],
    app: Some("opencode"),
    own_title: "OpenCode",
    arguments: Arguments {
        batch: &["run"],
        utilities: &[
            "completion",
            "acp",
            "mcp",
            "debug",
            "providers",
            "auth",
            "agent",
            "upgrade",
            "uninstall",
            "web",
            "models",
            "stats",
            "export",
            "import",
            "github",
            "session",
            "plugin",
            "db",
        ],
        daemon: Some("serve"),
        without_daemon: &[],
        with_value: &["-m", "--model", "-s", "--session", "--prompt", "--agent"],
        session_name: &[],
    },
    read_title,
    means_progress: false,
    read_hook,
    transcript: None,
    keys: KeyHabits { answer_dialogs: false, digit_needs_mark: false, escapes_to_interrupt: 0 },
    startup_dialogs: &[],
    marks: &[],
    hook_file: HookFile {
        moved_by: ("XDG_CONFIG_HOME", "opencode/plugins/ray-wrap.js"),
        below_home: ".config/opencode/plugins/ray-wrap.js",
        content: HookContent::Script(plugin),
        afterwards: "If it is your first plugin, OpenCode's next start waits for an npm install.",
    },
    one_run: Some(one_run),
    instruct: None,
    unset: &[],
};

fn plugin(command: &HookCommand) -> String {
    include_str!("opencode.js").replace("[/* command */]", &json!(command.words()).to_string())
}

fn read_title(title: &str) -> (Option<Glyph>, &str) {
    (None, title.strip_prefix("OC | ").unwrap_or(title))
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    let id = |key: &str| payload.text(key).to_owned();
    Some(match event {
        "chat.message" => payload.prompt()?,
        "text.complete" => Signal::Replied { question: payload.question("/text") },
        "session.status" => match payload.text("/properties/status/type") {
            "busy" | "retry" => Signal::Busy,
            "idle" => Signal::Settled,
            _ => return None,
        },
        "session.idle" => Signal::Settled,
        "session.error" => match payload.text("/properties/error/name") {
            "MessageAbortedError" => Signal::Interrupted,
            _ => {
                let text = ["/properties/error/data/message", "/properties/error/name"];
                Signal::Failed { message: clean(payload.any(&text)) }
            }
        },
        "permission.asked" | "question.asked" => Signal::Dialog {
            kind: DialogKind::Named(id("/properties/id")),
            message: clean(payload.any(&[
                "/properties/questions/0/question",
                "/properties/patterns/0",
                "/properties/permission",
            ])),
        },
        "permission.replied" | "question.replied" | "question.rejected" => Signal::Answered {
            id: id("/properties/requestID"),
            refused: event == "question.rejected" || payload.text("/properties/reply") == "reject",
        },
        _ => return None,
    })
}

/// A plugin named in the inline config adds to the user's, and unlike one in a config
/// directory does not make the start wait for npm.
fn one_run(run: &OneRun) -> Option<Injection> {
    let mut config: Map<String, Value> = match (run.variable)(INLINE_CONFIG) {
        Some(users) => serde_json::from_str(&users).ok()?,
        None => Map::new(),
    };
    let plugins = config.entry("plugin").or_insert(json!([])).as_array_mut()?;
    plugins.retain(|path| !path.as_str().is_some_and(|path| path.contains(run.runtime_directory)));
    plugins.push(format!("{}/ray-wrap.js", run.directory).into());
    Some(Injection {
        files: vec![("ray-wrap.js", plugin(&run.command))],
        variables: vec![(INLINE_CONFIG, Value::Object(config).to_string())],
        arguments: Vec::new(),
    })
}
