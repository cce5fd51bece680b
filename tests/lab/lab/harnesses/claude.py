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
        state = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(home.project): {"hasTrustDialogAccepted": home.trusts_project}},
        }
        home.write(".claude.json", state)
        unknown = NEW_EVENTS if is_old(self.name, self.version) else ()
        hooks = home.command_hooks(" ".join(e for e in EVENTS.split() if e not in unknown))
        settings: Json = {"permissions": {"defaultMode": "default"}, "hooks": hooks}
        settings["skipDangerousModePermissionPrompt"] = True
        home.write(".claude/settings.json", settings)
        return {
            "ANTHROPIC_BASE_URL": home.model_url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "IS_SANDBOX": "1",  # or, in a container's root account, it has no mode that never asks
            "CLAUDE_CODE_TMPDIR": str(home.path),
            "CLAUDE_CODE_MAX_RETRIES": "2",  # even a 401 is retried, by default for minutes
        }

    def shell(self, command: str) -> Tool:
        return Tool("Bash", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        return Tool("AskUserQuestion", {"questions": [CHOICE | {"multiSelect": False}]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        task = {"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose"}
        return Tool("Agent", {**task, "run_in_background": background})
