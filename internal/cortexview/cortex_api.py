"""The calls of Cortex's module, answered from brainsyncd's trace.

brainsyncd wrote this file because a skill imports cortex_api. Where brainsyncd
cannot be reached, events wait in .cortex_status.json until it reads them.
"""
import collections
import datetime
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys

_STATUS = ".cortex_status.json"


def _forget_bytecode():
    """Python has just cached this module in a folder that git would show."""
    cached = globals().get("__cached__")
    if cached and not sys.dont_write_bytecode:
        try:
            os.remove(cached)
            os.rmdir(os.path.dirname(cached))
        except OSError:
            pass


_forget_bytecode()


def _brainsyncd(*args):
    """Return what the command printed, or None if it could not do it."""
    folders = [os.environ.get("PATH", ""), os.path.expanduser("~/go/bin"), os.path.expanduser("~/.local/bin")]
    program = shutil.which("brainsyncd", path=os.pathsep.join(folders))
    if not program:
        return None
    try:
        done = subprocess.run([program, *args], capture_output=True, encoding="utf-8", timeout=60)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def _read(name):
    try:
        with open(name, encoding="utf-8") as file:
            return file.read()
    except FileNotFoundError:
        return ""


def _status():
    return json.loads(_read(_STATUS) or "{}")


def _now():
    return datetime.datetime.now().isoformat()


def add_cortex_event(event_type, description, metadata=None):
    encoded = json.dumps(metadata or {}, default=str)
    if _brainsyncd("record", "--metadata", encoded, "--", str(event_type), str(description)) is not None:
        return
    folder = os.open(".", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # the file is replaced, so its folder holds the lock
        status = _status()
        event = {"type": event_type, "description": description, "timestamp": _now(), "metadata": json.loads(encoded)}
        status.setdefault("custom_events", []).append(event)
        with open(_STATUS + ".tmp", "w", encoding="utf-8") as file:
            json.dump(status, file, indent=2, default=str)
        os.replace(_STATUS + ".tmp", _STATUS)
    finally:
        os.close(folder)


def _local(stamp):
    """A zoned time of the trace as Cortex writes it: local, without the zone."""
    seconds, fraction, zone = re.match(r"([^.]{19})(?:\.(\d+))?(.*)", stamp).groups("")
    zoned = datetime.datetime.fromisoformat(seconds + "." + fraction.ljust(6, "0")[:6] + zone.replace("Z", "+00:00"))
    return zoned.astimezone().replace(tzinfo=None).isoformat()


def get_cortex_memory(filter_type=None, since=None, limit=None):
    lines = _brainsyncd("log", "--json", "--kind=custom", *(["--type=" + filter_type] if filter_type else []))
    if lines is None:
        events = [e for e in _status().get("custom_events", []) if not filter_type or e["type"] == filter_type]
    else:
        events = [
            {"type": e["type"], "description": e["summary"], "timestamp": _local(e["time"]), "metadata": e.get("metadata", {})}
            for e in map(json.loads, filter(None, lines.split("\n")))
        ]
    if since:
        events = [e for e in events if datetime.datetime.fromisoformat(e["timestamp"]) >= since]
    return events[-limit:] if limit else events


def _by_type(days):
    groups = {}
    for event in get_cortex_memory(since=datetime.datetime.now() - datetime.timedelta(days=days)):
        groups.setdefault(event["type"], []).append(event)
    return groups


def get_pattern_analysis(days=7, threshold=5):
    report = json.loads(_brainsyncd("analyze", "--json", "--dry-run", "--cortex-only", "--days=%d" % days, "--threshold=%d" % threshold) or "{}")
    groups = _by_type(days)
    patterns = {
        found["type"]: {
            "count": found["evidence"]["times"],
            "frequency": found["evidence"]["per_day"],
            "contexts": groups.get(found["type"], [])[-10:],
            "suggested_skill": found["name"],
            "priority": found["priority"],
        }
        for found in report.get("findings", [])
        if found["kind"] == "recorded" and not found.get("lapsed")
    }
    return {"analysis_period_days": days, "threshold": threshold, "patterns_detected": len(patterns), "patterns": patterns, "timestamp": _now()}


def get_current_context():
    groups = _by_type(1)
    recent = sorted((event for group in groups.values() for event in group), key=lambda event: event["timestamp"])
    status = _status().get("session_info", {})
    return {"status": status, "recent_events": recent, "events_by_type": groups, "total_events_24h": len(recent), "timestamp": _now()}


def get_session_summary():
    events = get_cortex_memory()
    return {
        "total_events": len(events),
        "event_counts": dict(collections.Counter(event["type"] for event in events)),
        "git_status": _status().get("session_info", {}).get("git_clean", True),
        "last_event": events[-1] if events else None,
        "timestamp": _now(),
    }


def get_handoff_context():
    return _read(".cortex_handoff.md")


def append_to_cortex_log(content):
    with open(".cortex_log.md", "a", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write("\n" + content + "\n")
