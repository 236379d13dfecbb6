"""A program for the arena. Each time that it starts, it reads from the folder that it is given how to behave."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
manner = (folder / "manner").read_text()


def note(pid):
    with (folder / "pids").open("a") as file:
        print(pid, file=file)


def leave_an_orphan():
    """A grandchild in a session of its own, whose parent has gone, and who holds our output open."""
    if os.fork() == 0:
        note(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
        os._exit(0)
    os.wait()


note(os.getpid())
leave_an_orphan()
for number, line in enumerate(sys.stdin):
    with (folder / "questions").open("a") as file:
        file.write(line)
    answer = json.dumps({"action": json.loads(line)["legal_actions"][0]})
    if manner == "dies" or (manner, number) == ("plays once", 1):
        sys.exit(3)
    while manner in ("floods", "endless"):
        sys.stdout.write(answer + "\n" if manner == "floods" else "x" * 1000)
    if manner == "chatters":
        sys.stderr.write("\x1b[2J" + "x" * 3_000_000)
    if (manner, number) == ("hangs once", 2):
        (folder / "manner").write_text("plays")
        time.sleep(600)
    if (manner, number) == ("slow to start", 0):
        time.sleep(1.5)
    print(manner.removeprefix("says ") if manner.startswith("says ") else answer, flush=True)
