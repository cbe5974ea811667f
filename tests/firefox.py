"""An ordinary Firefox, driven by its own Marionette protocol. Playwright needs a patched one."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

_PATIENCE = 120


class Firefox:
    def __init__(self, stream, folder):
        self._stream, self._folder = stream, folder
        self._receive()
        self.send("NewSession")
        self.send("SetTimeouts", script=_PATIENCE * 1000, implicit=10_000)

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def open(self, path, view=""):
        """Open the page in a new tab, and return the tab's handle."""
        handle = self.send("NewWindow", type="tab")["handle"]
        self.send("SwitchToWindow", handle=handle)
        self.send("Navigate", url=f"{path.as_uri()}#{view}" if view else path.as_uri())
        return handle

    def open_narrow(self, path, width):
        """A window cannot be as narrow as a phone, so the page goes in a frame."""
        frame = self._folder / "frame.html"
        frame.write_text(f'<iframe src="{path.as_uri()}" width={width} height=700></iframe>')
        self.open(frame)
        self.send("SwitchToFrame", id=0)

    def evaluate(self, function, *args):
        return self.send("ExecuteScript", script=f"return ({function})(...arguments)", args=args)

    def on(self, selector, command, **parameters):
        """Send a command to the first such element of the view and the variant on show."""
        shown = f"{selector}:not([hidden], [hidden] *)"
        (element,) = self.send("FindElement", using="css selector", value=shown).values()
        return self.send(command, id=element, **parameters)


@contextmanager
def running(program, folder):
    (folder / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process:
        try:
            port, deadline = folder / "MarionetteActivePort", time.monotonic() + _PATIENCE
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "no Firefox started"
                time.sleep(0.2)
            address = ("127.0.0.1", int(port.read_text()))
            with (
                socket.create_connection(address, _PATIENCE) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream, folder)
        finally:
            process.terminate()
