from ..apis import AnthropicMessages
from ..script import Json, Tool
from ..versions import is_old
from .base import CHOICE, Harness, Home

KEY = "dummy-key-for-the-mock-model"
# The worktree and display hooks are left out: they take over behaviour rather than report it.
EVENTS = """Setup SessionStart SessionEnd UserPromptSubmit UserPromptExpansion PreToolUse
    PermissionRequest PermissionDenied PostToolUse PostToolUseFailure PostToolBatch Notification
    Stop StopFailure Interrupt SubagentStart SubagentStop TaskCreated TaskCompleted TeammateIdle
    PreCompact PostCompact PreModelSwitch PostModelSwitch Elicitation ElicitationResult
    ConfigChange InstructionsLoaded CwdChanged DirectoryAdded"""
# A version that does not know an event opens a warning dialog.
NEW_EVENTS = ("Interrupt", "PreModelSwitch", "PostModelSwitch", "DirectoryAdded")


class Claude(Harness):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    api = AnthropicMessages
    approve_all = ("--dangerously-skip-permissions",)

    ready = "for shortcuts|shift.tab to cycle"
    busy = "esc to interrupt"
    approval = r"Do you want to proceed\?"
    trust_dialog = "trust this folder"

    trust_keys = ("\x1b[B", "\r")

    def configure(self, home: Home) -> dict[str, str]:
        # These are the answers to the questions of a first start.
        state = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(home.project): {"hasTrustDialogAccepted": home.trusts_project}},
        }
        home.write(".claude.json", state)
        settings: Json = {
            # In auto mode, the default, a second model approves tools, and no dialog comes.
            "permissions": {"defaultMode": "default"},
            # This is the answer to the warning before the mode that approves every tool.
            "skipDangerousModePermissionPrompt": True,
        }
        home.write(".claude/settings.json", settings)
        return {
            "ANTHROPIC_BASE_URL": home.model_url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            # A container's root account otherwise has no mode that approves every tool.
            "IS_SANDBOX": "1",
            "CLAUDE_CODE_TMPDIR": str(home.path),
            # Even a 401 is retried, by default for minutes.
            "CLAUDE_CODE_MAX_RETRIES": "2",
        }

    def log_hooks(self, home: Home) -> None:
        unknown = NEW_EVENTS if is_old(self.name, self.version) else ()
        for event in EVENTS.split():
            if event not in unknown:
                home.add_hook(".claude/settings.json", event)

    def shell(self, command: str) -> Tool:
        return Tool("Bash", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        return Tool("AskUserQuestion", {"questions": [CHOICE | {"multiSelect": False}]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        task = {"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose"}
        return Tool("Agent", {**task, "run_in_background": background})
