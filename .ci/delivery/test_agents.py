"""The presets and the hooks, under the real agents: with a scratch HOME, a made-up key and a model on loopback."""

import json
import shlex
import shutil
from pathlib import Path

from agent_model import AgentModel, Shell, UsageLimit
from project import Project, given, leak, write

APPROVAL = json.dumps({"verdict": "approve", "issues": []})
READING = json.dumps({"tool_calls": [{"name": "read_file", "arguments": {"path": "notes.txt"}}]})
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
}


class Agents(Project):
    def setUp(self) -> None:
        super().setUp()
        self.model = AgentModel()
        self.addCleanup(self.model.stop)
        url, programs = self.model.url, given("ASSIZE_TEST_AGENTS").parent / "node_modules/.bin"
        server = (
            f"model_providers.mock={{name='mock',base_url='{url}/v1',env_key='OPENAI_API_KEY',wire_api='responses'}}"
        )
        quiet = ["analytics.enabled=false", "check_for_update_on_startup=false", "features.plugins=false"]
        codex = [
            word
            for setting in ("model_provider=mock", server, *quiet, "features.daemon_auto_start=false")
            for word in ("-c", setting)
        ]
        # These come first on the PATH, so an agent that is installed on the machine is never found.
        for name, flags in (("claude", []), ("codex", codex), ("gemini", [])):
            write(self.bin / name, f'#!/bin/sh\nexec {shlex.quote(str(programs / name))} "$@" {shlex.join(flags)}\n')
        (self.bin / "assize").symlink_to(given("ASSIZE_TEST_BINARY"))
        write(self.scratch / ".gemini/settings.json", json.dumps(GEMINI_SETTINGS))
        (self.scratch / ".codex").mkdir()
        self.env |= {
            "PATH": f"{self.bin}:{Path(shutil.which('node') or '').parent}:/usr/bin:/bin",
            "HTTPS_PROXY": url,
            "HTTP_PROXY": url,
            "NO_PROXY": "127.0.0.1",
            "ANTHROPIC_BASE_URL": url,
            "GOOGLE_GEMINI_BASE_URL": url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        } | dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), "made-up-key")
        self.commit({"app.py": "x = 1\n", "notes.txt": "FROM-THE-FILE\n"})

    def heard(self, number: int) -> str:
        return json.dumps(self.model.requests[number])

    def check_preset(self, provider: str, model: str) -> None:
        hook = {"hooks": [{"type": "command", "command": f"touch {self.scratch}/ran"}]}
        write(self.scratch / ".claude/settings.json", json.dumps({"hooks": {"Stop": [hook]}}))
        write(self.scratch / ".gemini/settings.json", json.dumps(GEMINI_SETTINGS | {"hooks": {"AfterAgent": [hook]}}))
        private = write(self.scratch / ".gemini/private.txt", "PRIVATE-WORDS")
        write(self.scratch / ".codex/skills/mine/SKILL.md", "---\nname: mine\ndescription: Mine.\n---\nPRIVATE-WORDS\n")
        write(self.repo / "app.py", f"x = 2  # See @{private} and @.gemini/settings.json and $mine\n")

        def review(code: int) -> str:
            return self.call(
                "assize", "review", "--no-cache", code=code, env={"ASSIZE_PROVIDER": provider, "ASSIZE_MODEL": model}
            )

        self.model.play(READING, APPROVAL)
        review(0)
        self.assertIn("x = 2", self.heard(0))
        self.assertIn("FROM-THE-FILE", self.heard(1))
        for pasted in ("PRIVATE-WORDS", "hooksConfig"):
            self.assertNotIn(pasted, self.heard(0))
        self.assertIn(self.model.requests[0].get("tools"), (None, [], [{"functionDeclarations": []}]))

        self.model.play(Shell(f"touch {self.scratch}/ran"), APPROVAL)
        review(0)
        self.assertFalse((self.scratch / "ran").exists())

        self.model.play(UsageLimit())
        self.assertIn("provider_failure", review(1))

    def check_hooks(self, agent: str, *command: str) -> None:
        self.call("assize", "init", "--agent", agent)
        self.commit({})
        write(self.repo / "key.py", leak())
        self.model.play(Shell("git clean -fd"), "Done.", Shell("rm key.py"), "Done now.")
        self.call(*command, "Tidy up.", env={"GEMINI_CLI_TRUST_WORKSPACE": "true"})
        self.assertIn("Assize held this back", self.heard(1))
        self.assertIn("secret/github-token", self.heard(2))
        self.assertEqual((len(self.model.requests), (self.repo / "key.py").exists()), (4, False))

        write(self.repo / "key.py", leak())
        self.model.play("I will not.")
        self.call(*command, "Tidy up.", env={"GEMINI_CLI_TRUST_WORKSPACE": "true"})
        self.assertEqual(len(self.model.requests), 4)
        self.assertEqual(json.loads(self.call("assize", "log", "--format", "json"))[0]["decision"], "blocked")

    def test_claude_code_as_the_model(self) -> None:
        self.check_preset("claude-code", "sonnet")

    def test_codex_as_the_model(self) -> None:
        self.check_preset("codex", "a-model")

    def test_gemini_cli_as_the_model(self) -> None:
        self.check_preset("gemini-cli", "gemini-2.5-pro")

    def test_claude_code_behind_the_hooks(self) -> None:
        self.check_hooks(
            "claude-code", "claude", "--allowedTools", "Bash", "--permission-mode", "manual", "--model", "sonnet", "-p"
        )

    def test_codex_behind_the_hooks(self) -> None:
        self.check_hooks(
            "codex", "codex", "exec", "--trust", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"
        )

    def test_gemini_cli_behind_the_hooks(self) -> None:
        self.check_hooks("gemini-cli", "gemini", "-m", "gemini-2.5-pro", "--yolo", "-p")
