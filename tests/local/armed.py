"""A checkout whose config, attributes and hooks name a program wherever git takes one."""

import subprocess

HOOKS = """applypatch-msg commit-msg fsmonitor-watchman post-applypatch post-checkout post-commit
post-index-change post-merge post-receive post-rewrite post-update pre-applypatch pre-auto-gc pre-commit
pre-merge-commit pre-push pre-rebase pre-receive prepare-commit-msg proc-receive push-to-checkout
reference-transaction sendemail-validate update"""
PROGRAM_KEYS = """core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy
core.alternateRefsCommand sequence.editor diff.external diff.trap.command diff.trap.textconv filter.trap.clean
filter.trap.smudge filter.lasting.process merge.trap.driver gpg.program gpg.ssh.program gpg.x509.program
gpg.ssh.defaultKeyCommand interactive.diffFilter difftool.trap.cmd mergetool.trap.cmd trailer.trap.cmd
uploadpack.packObjectsHook gc.recentObjectsHook remote.origin.receivepack remote.folder.uploadpack"""
SHELL_KEYS = ("credential.helper", "submodule.lib.update")
GIT_COMMANDS = "cat-file config diff-tree fetch for-each-ref log ls-files ls-tree rev-list rev-parse show"
ATTRIBUTES = "* filter=trap diff=trap merge=trap\n*.in filter=lasting\n"


class Armed:
    """Each program only notes that it ran."""

    def __init__(self, work, traps):
        self.work, self._traps = work, traps
        traps.mkdir()
        self._sign_the_tip()
        self._write_config()
        (work / ".git/info").mkdir(exist_ok=True)
        (work / ".git/info/attributes").write_text(ATTRIBUTES)
        (work / ".git/hooks").mkdir(exist_ok=True)
        for hook in HOOKS.split():
            (work / ".git/hooks" / hook).symlink_to(self._program(f"hook.{hook}"))

    @property
    def ran(self):
        return {path.stem for path in self._traps.glob("*.ran")}

    def git(self, *arguments, stdin=b""):
        done = subprocess.run(["git", "-C", self.work, *arguments], input=stdin, capture_output=True)
        return done.stdout

    def lose(self, name):
        """Delete an object, as a partial clone lacks it, so that git wants to fetch it."""
        sha = self.git("rev-parse", name).decode().strip()
        (self.work / ".git/objects" / sha[:2] / sha[2:]).unlink()

    def _program(self, name):
        program = self._traps / name
        program.write_text(f'#!/bin/sh\n: > "{program}.ran"\nexit 1\n')
        program.chmod(0o755)
        return program

    def _sign_the_tip(self):
        header, _, message = self.git("cat-file", "commit", "HEAD").partition(b"\n\n")
        signature = b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
        signed = self.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=header + signature + message)
        self.git("update-ref", "HEAD", signed.strip())

    def _write_config(self):
        """It all stands in an included file, which a look at .git/config alone would miss."""
        settings = {key: self._program(key) for key in PROGRAM_KEYS.split()}
        settings |= {key: f"!{self._program(key)}" for key in SHELL_KEYS}
        for command in GIT_COMMANDS.split():
            settings[f"alias.{command}"] = f"!{self._program('alias')}"
            settings[f"pager.{command}"] = self._program("pager")
        remotes = {"ext": f"ext::{self._program('ext')}", "ssh": "ssh://127.0.0.1:1/x", "folder": self._traps}
        for name, url in remotes.items():
            settings |= {f"remote.{name}.url": url, f"remote.{name}.promisor": "true"}
        for key in ("log.showSignature", "commit.gpgSign", "submodule.recurse", "uploadpack.allowFilter"):
            settings[key] = "true"
        settings |= {"protocol.allow": "always", "protocol.ext.allow": "always", "gc.auto": "1"}
        settings |= {"format.pretty": "%H %G?", "uploadpack.allowAnySHA1InWant": "true"}
        for key, value in settings.items():
            self.git("config", "--file", ".git/armed", key, str(value))
        self.git("config", "includeIf.onbranch:**.path", "armed")
