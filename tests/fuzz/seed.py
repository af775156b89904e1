#!/usr/bin/env python3
"""Fills corpus/ with the repository's own charts, XState files and saved failures."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def tracked(*patterns):
    names = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    return [ROOT / name for name in names.splitlines()]


def seed(target, text):
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha1(text.encode()).hexdigest()).write_text(text)


def charts_in(source):
    for call in re.finditer(r"statechart! *\{", source):
        depth = 1
        for brace in re.finditer("[{}]", source[call.end() :]):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                yield re.sub(" +", " ", source[call.end() :][: brace.start()])
                break


machines = {}
for file in tracked("*.json"):
    try:
        value = json.loads(file.read_text())
    except ValueError:
        continue
    if not isinstance(value, dict):
        continue
    compact = lambda value: json.dumps(value, separators=(",", ":"))
    for run in value["runs"] if "chartcheck-suite" in value else [value]:
        if "format" in run and "start" in run:
            seed("fixture", compact(run))
    machine = value["chart"] if isinstance(value.get("chart"), dict) else value
    if "states" in machine:
        machines.setdefault(file.name, []).append(compact(machine))
        seed("xstate", compact(machine))

for file in tracked("*.rs", "*.md"):
    for chart in charts_in(file.read_text()):
        imported = re.search(r' from "([^"]*)"\s*(?:\{(.*)\})?', chart, re.S)
        if not imported:
            seed("chart", chart)
        elif imported[2]:
            for machine in machines.get(Path(imported[1]).name, []):
                seed("xstate", f"{machine}\0{imported[2]}")
