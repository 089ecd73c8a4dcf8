"""A bare machine for the frozen app: another folder, no Python on the PATH, a virtual screen, an ordinary user."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
NOBODY = 65534
WINDOWS_ALWAYS_SETS = ("SYSTEMROOT", "TEMP", "PROCESSOR_ARCHITECTURE")


@contextmanager
def screen():
    """The environment that gives a display: a new Xvfb on Linux, the desktop elsewhere."""
    if sys.platform != "linux":
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


class Stage:
    """Runs the programs in `app` with `folder` as the user's home and working folder."""

    def __init__(self, app, folder, display, unprivileged=True):
        self.app, self.folder, self.home = app, folder, folder / "settings"
        folder.mkdir()
        folder.chmod(0o777)
        # Root can write anywhere, so a read-only install would prove nothing.
        root = unprivileged and hasattr(os, "geteuid") and os.geteuid() == 0
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if root else {}
        self.environment = {name: os.environ[name] for name in WINDOWS_ALWAYS_SETS if name in os.environ}
        self.environment |= {"PATH": str(folder / "nothing"), "HOME": str(folder), "USERPROFILE": str(folder)}
        self.environment |= {"PPR_HOME": str(self.home), "LANG": "C.UTF-8", **display}

    def run(self, program, *arguments, **environment):
        command = [shutil.which(program, path=self.app), *map(str, arguments)]
        options = {"cwd": self.folder, "env": self.environment | environment, "timeout": 600, **self.user}
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    def ppr(self, *arguments):
        done = self.run("ppr", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def tour(self, name):
        """Open the window, and return what that function of robot.py found in it."""
        (self.folder / "robot").mkdir(exist_ok=True)
        shutil.copy(Path(__file__).with_name("robot.py"), self.folder / "robot")
        for earlier in self.folder.glob("robot.*"):
            earlier.unlink()
        done = self.run("ppr-gui", ROBOT_TOUR=name, PPR_PLUGIN_PATH=str(self.folder / "robot"))
        error = self.folder / "robot.error"
        assert done.returncode == 0, (error.read_text("utf-8") if error.exists() else "") + done.stderr
        return json.loads((self.folder / "robot.json").read_text())

    @property
    def log(self):
        return (self.home / "logs" / "window.log").read_text("utf-8")
