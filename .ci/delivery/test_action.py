"""How the action gets its binary, and what it does with its inputs."""

import json

from project import write
from runner import ARCHIVE, RELEASE, Runner, archive, launcher
from server import Reply

SUMS = f"{RELEASE}/SHA256SUMS"


class Action(Runner):
    def use(self, inputs: dict[str, str] | None = None, code: int = 0) -> str:
        model = {"model": "mock", "base-url": f"{self.server.url}/v1"}
        steps = [
            {"uses": "actions/checkout@v5"},
            {"id": "it", "uses": "maker/assize@pinned", "with": model | (inputs or {})},
            {"if": "always()", "run": "echo 'exit code [${{ steps.it.outputs.exit-code }}]'"},
        ]
        workflow = {"on": "pull_request_target", "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}}}
        return self.act(json.dumps(workflow), "pull_request_target", {"pull_request": self.pull}, code)

    def refuses(self, words: str, inputs: dict[str, str] | None = None) -> None:
        said = self.use(inputs, code=1)
        self.assertIn(words, said)
        self.assertIn("| exit code [2]", said)
        self.assertEqual(self.builds(), 0)
        self.assertFalse((self.scratch / "ran").exists())

    def test_it_downloads_its_release_without_a_token(self) -> None:
        self.assertIn("| exit code [0]", self.use())
        self.assertEqual((self.builds(), self.statuses()), (0, ["pending", "success"]))
        self.assertEqual([request.has_token for request in self.server.sent("GET", RELEASE)], [False, False])
        self.assertNotIn("ASSIZE_VERIFIER_MODEL", (self.scratch / "ran").read_text())

    def test_the_models_inputs_reach_assize(self) -> None:
        self.use({"verifier-model": "second", "fallback-models": "third", "reasoning-effort": "low"})
        expected = {"ASSIZE_VERIFIER_MODEL=second", "ASSIZE_FALLBACK_MODELS=third", "ASSIZE_REASONING_EFFORT=low"}
        self.assertLessEqual(expected, set((self.scratch / "ran").read_text().split()))

    def test_either_hash_can_be_pinned(self) -> None:
        for pin in self.pins:
            self.assertIn("Installed release", self.use({"sha256": pin.upper(), "install-only": "true"}))
        self.assertEqual(self.server.sent("GET", "/api/"), [])

    def test_a_wrong_pin_is_refused(self) -> None:
        self.refuses("hash of neither", {"sha256": "a" * 64})
        self.refuses("64 hexadecimal digits", {"sha256": "abc"})

    def test_an_archive_with_another_hash_is_refused(self) -> None:
        self.server.pages["/storage/archive"] = Reply(archive(launcher() + b"# altered\n"))
        self.refuses("but SHA256SUMS says")

    def test_a_broken_server_is_not_taken_for_a_missing_release(self) -> None:
        del self.server.pages[f"{RELEASE}/{ARCHIVE}"]
        self.refuses("the server does not have it")
        self.server.pages[SUMS] = Reply(b"<html>Sign in</html>")
        self.refuses("sign-in page")
        self.server.pages[SUMS] = Reply(b"", 503)
        self.refuses("answered 503")

    def test_plain_http_needs_a_pin_away_from_the_forge(self) -> None:
        elsewhere = self.server.url.replace("127.0.0.1", "localhost") + RELEASE.rsplit("/", 1)[0]
        self.refuses("plain http", {"releases-url": elsewhere})
        self.assertIn("Installed release", self.use({"releases-url": elsewhere, "sha256": self.pins[0]}))

    def test_without_a_release_it_builds_once(self) -> None:
        del self.server.pages[SUMS]
        self.refuses("asks for a release", {"sha256": self.pins[0]})
        said = self.use()
        self.assertIn("there is no public release", said)
        self.assertIn("read the cache but not write it", said)
        self.use()
        self.assertEqual((self.builds(), self.statuses()[-1]), (1, "success"))

    def test_a_later_commit_does_not_run_the_releases_binary(self) -> None:
        write(self.action / "crates/main.rs", "fn main() { mended() }\n")
        self.refuses("another source", {"sha256": self.pins[0]})
        self.assertIn("another source", self.use())
        self.assertEqual((self.builds(), self.server.sent("GET", ARCHIVE)), (1, []))

    def test_gitea_never_guesses_where_the_releases_are(self) -> None:
        self.use({"forge": "gitea", "install-only": "true"})
        self.assertEqual((self.builds(), self.server.requests), (1, []))

    def test_a_failed_build_is_refused(self) -> None:
        write(self.bin / "cargo", "#!/bin/sh\nexit 101\n")
        self.refuses("Cannot build Assize", {"releases-url": "none"})

    def test_a_forks_code_runs_without_the_token(self) -> None:
        check = "{engine: command, name: own, options: {command: [sh, check.sh]}}"
        script = "! env | grep -q mock-token\n"
        self.base = self.commit({".assize/config.yml": f"quality_gates: {{scanners: [{check}]}}\n", "check.sh": script})
        self.change("a = 2\n", source=2)
        self.assertIn("| exit code [0]", self.use())
