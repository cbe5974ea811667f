"""LibreOffice as a second opinion: it recalculates, re-saves and prints workbooks."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

# By default LibreOffice trusts the results stored in a file. Mode 0 is "always recalculate".
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="ODFRecalcMode" oor:op="fuse"><value>0</value></prop></item>
</oor:items>
"""


@dataclass(frozen=True)
class Office:
    program: str
    profile: Path

    def convert(self, paths, to, out):
        """Save each file as `to` (xlsx, ods, xls or pdf) in the folder `out`, in one run."""
        paths, out = [Path(path) for path in paths], Path(out)
        converted = [out / f"{path.stem}.{to}" for path in paths]
        assert len(set(converted)) == len(paths), "two of the files have the same stem"
        assert not any(path.exists() for path in converted), f"{out} already has these files"
        settings = self.profile / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True, exist_ok=True)
        if not settings.exists():
            settings.write_text(SETTINGS, encoding="utf-8")
        command = [self.program, f"-env:UserInstallation={self.profile.resolve().as_uri()}"]
        command += ["--headless", "--norestore", "--convert-to", to, "--outdir", out, *paths]
        run = subprocess.run(command, capture_output=True, timeout=600, check=False)
        # LibreOffice exits with 0 even when it could not open a file.
        missing = [path.name for path in converted if not path.exists()]
        assert not missing, f"LibreOffice did not write {missing}: {run.stdout} {run.stderr}"
        return converted
