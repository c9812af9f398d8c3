"""Run code in a process that records its network calls."""

import os
import subprocess
import sys

# The hook refuses each call as well, so nothing leaves the machine if a test fails. OpenVINO's
# telemetry would send from a child process, so starting one counts too.
BEFORE = """
import sys
calls = []
def record(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "urllib.Request",
                 "subprocess.Popen", "os.fork", "os.posix_spawn", "_posixsubprocess.fork_exec"):
        calls.append((event, arguments))
        raise PermissionError(event)
sys.addaudithook(record)
"""
AFTER = """
calls = [call for call in calls if "uname" not in str(call)]
print(calls, "openvino" in sys.modules, "torch" in sys.modules)
"""


def run_recorded(code, *arguments, **variables):
    """It must use OpenVINO, with no connection and no torch."""
    unset = ("OPENVINO_TELEMETRY_OPTOUT", "CI", "GITHUB_ACTIONS")
    env = {name: value for name, value in os.environ.items() if name not in unset} | variables
    command = [sys.executable, "-c", BEFORE + code + AFTER, *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.stdout.endswith("[] True False\n"), done.stdout + done.stderr
    return done.stdout
