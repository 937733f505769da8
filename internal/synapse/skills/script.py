#!/usr/bin/env python3
"""Run this skill's safe steps in order, and stop at the first that fails.

brainsyncd wrote this file and keeps it current, until you edit the skill.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

# DATA


def git(folder, *args):
    try:
        done = subprocess.run(["git", "-C", folder, *args], capture_output=True, text=True)
    except OSError:
        return ""
    return done.stdout.strip()


def project_root():
    """The project's root in the worktree that the caller stands in."""
    root = os.path.abspath(os.path.join(os.path.dirname(__file__), TO_ROOT))
    here = git(".", "rev-parse", "--show-toplevel")
    if "worktree " + here in git(root, "worktree", "list", "--porcelain").splitlines():
        return os.path.join(here, git(root, "rev-parse", "--show-prefix"))
    return root


def brainsyncd(root, *args, **options):
    """Call brainsyncd if it is installed; the skill works without it."""
    folders = [os.environ.get("PATH", ""), os.path.expanduser("~/go/bin"), os.path.expanduser("~/.local/bin")]
    program = shutil.which("brainsyncd", path=os.pathsep.join(folders))
    try:
        return bool(program) and subprocess.run([program, *args], cwd=root, timeout=10, **options).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def run(step, root, values):
    """Run one step without a shell, and return its exit status."""
    words = []
    for word in shlex.split(step["command"]):
        if word.startswith("<") and word.endswith(">") and word[1:-1] in values:
            words += values[word[1:-1]]
        else:
            words.append(re.sub(r"<([^<>]+)>", lambda m: " ".join(values.get(m[1], [m[0]])), word))
    print("==>", shlex.join(words), flush=True)
    folder = os.path.join(root, step["dir"])
    env = dict(os.environ, PWD=os.path.normpath(folder), GIT_PAGER="cat")
    while re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    try:
        return subprocess.run(words, cwd=folder, env=env, stdin=subprocess.DEVNULL).returncode
    except OSError as error:
        print(error, file=sys.stderr)
        return 127


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, example in VARIABLES.items():
        parser.add_argument("--" + name, dest=name, nargs="+", required=True, help="such as " + example.replace("%", "%%"))
    values = vars(parser.parse_args())
    for name, words in values.items():
        if any(word.startswith("-") for word in words):
            parser.error("--%s takes a value, not an option" % name)
    root = project_root()
    if LOOKUP and not brainsyncd(root, *LOOKUP):
        print("brainsyncd gave no current list; SKILL.md holds the last one.", flush=True)
    status, result = 0, {"outcome": "ok"}
    for step in STEPS:
        status = run(step, root, values)
        if status:
            print("FAILED with status %d: %s" % (status, step["command"]), file=sys.stderr)
            result = {"outcome": "failed", "step": step["command"]}
            break
    if RECORD:
        brainsyncd(root, "record", RECORD, SKILL, "--metadata", json.dumps(result), capture_output=True)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
