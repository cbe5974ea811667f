"""The outside programs that tests check the product against."""

import os
import shutil

import pytest

from tests.firefox import running
from tests.keyboard import Keyboard, screen
from tests.office import Office


def installed(title, *commands):
    """A program's path. Without it a test is skipped, except in CI, where that would hide it."""
    if found := next(filter(None, map(shutil.which, commands)), None):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{title} is not installed: none of {', '.join(commands)} is on PATH")


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    program = installed("LibreOffice", "soffice", "libreoffice")
    return Office(program, tmp_path_factory.mktemp("office-profile"))


@pytest.fixture(scope="module")
def keyboard(office, tmp_path_factory):
    xvfb, xdotool = installed("Xvfb", "Xvfb"), installed("xdotool", "xdotool")
    with screen(xvfb) as display:
        yield Keyboard(Office(office.program, tmp_path_factory.mktemp("typist")), xdotool, display)


@pytest.fixture(scope="session")
def chromium():
    return installed("Chromium", "chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = installed("Firefox", "firefox-esr", "firefox")
    with running(program, tmp_path_factory.mktemp("firefox")) as browser:
        yield browser
