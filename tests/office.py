"""LibreOffice as a second opinion: it recalculates, re-saves and prints workbooks."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

# By default LibreOffice trusts the results stored in a file. Mode 0 is "always recalculate".
RECALCULATE = [("Office.Calc/Formula/Load", f"{kind}RecalcMode", 0) for kind in ("OOXML", "ODF")]


@dataclass(frozen=True)
class Office:
    program: str
    profile: Path

    def set_up(self, settings=()):
        """Start the profile's settings afresh. Each is a path, a name and a value."""
        items = "".join(
            f'<item oor:path="/org.openoffice.{path}">'
            f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
            for path, name, value in [*RECALCULATE, *settings]
        )
        path = self.profile / "user" / "registrymodifications.xcu"
        path.parent.mkdir(parents=True, exist_ok=True)
        root = '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        path.write_text(f'<?xml version="1.0"?>{root}{items}</oor:items>', encoding="utf-8")

    def command(self, *arguments):
        profile = f"-env:UserInstallation={self.profile.resolve().as_uri()}"
        return [self.program, profile, "--norestore", *arguments]

    def convert(self, paths, to, out):
        """Save each file as `to` (xlsx, ods, xls or pdf) in the folder `out`, in one run."""
        paths, out = [Path(path) for path in paths], Path(out)
        converted = [out / f"{path.stem}.{to}" for path in paths]
        assert len(set(converted)) == len(paths), "two of the files have the same stem"
        assert not any(path.exists() for path in converted), f"{out} already has these files"
        if not (self.profile / "user").exists():
            self.set_up()
        command = self.command("--headless", "--convert-to", to, "--outdir", out, *paths)
        run = subprocess.run(command, capture_output=True, timeout=600, check=False)
        # LibreOffice exits with 0 even when it could not open a file.
        missing = [path.name for path in converted if not path.exists()]
        assert not missing, f"LibreOffice did not write {missing}: {run.stdout} {run.stderr}"
        return converted
