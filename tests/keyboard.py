"""LibreOffice on a screen of its own, typed into with real keystrokes.

Only keystrokes meet AutoComplete, AutoCorrect and the guessing of dates.
"""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.office import Office

# Each of these would open a dialog that takes the keys. How typing is treated is left as it comes.
QUIET = [
    ("Office.Common/Misc", "ShowTipOfTheDay", "false"),
    ("Office.Common/Misc", "FirstRun", "false"),
    ("Office.Common/Save/Document", "WarnAlienFormat", "false"),
    ("Setup/Product", "ooSetupLastVersion", "99.9"),
]
PATIENCE = 180
TAB, ENTER = "\t", "\r"


def wait_for(what, condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


@contextmanager
def running(command, **options):
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def screen(xvfb):
    """The name of a display that was free."""
    command = [xvfb, "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with running([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        number = server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"


@dataclass(frozen=True)
class Keyboard:
    office: Office
    xdotool: str
    display: str

    def type_in(self, path, keys, locale="en-US"):
        """Open a workbook, press the keys from cell A1 on, and save it.

        Move only with TAB and ENTER: LibreOffice acts on a shortcut late, when it is busy.
        """
        path = Path(path)
        self.office.set_up([*QUIET, ("Setup/L10N", "ooSetupSystemLocale", locale)])
        lock, before = path.with_name(f".~lock.{path.name}#"), path.read_bytes()
        command = self.office.command("--nologo", path)
        with running(command, env=self._environment):
            search = ["search", "--onlyvisible", "--name", f"{path.name} .* Calc"]
            window = wait_for("the window", lambda: self._send(*search).split())[0]
            self._send("windowfocus", "--sync", window)
            self._send("type", "--delay", "4", "--", keys)
            self._send("key", "ctrl+s")
            wait_for("the file to be saved", lambda: path.read_bytes() != before)
            wait_for("the file to be closed", lambda: self._has_quit(lock))
        return path

    def _has_quit(self, lock):
        self._send("key", "ctrl+q")
        return not lock.exists()

    @property
    def _environment(self):
        return os.environ | {
            "DISPLAY": self.display,
            "SAL_USE_VCLPLUGIN": "gen",
            "LC_ALL": "C.UTF-8",
        }

    def _send(self, *words):
        run = subprocess.run(
            [self.xdotool, *words],
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        return run.stdout
