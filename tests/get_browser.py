"""Makes sure that the tests have a Chromium: the system's, Debian's, or Playwright's own."""

import os
import shutil
import subprocess
import sys

from tests.support import chromium

if not chromium() and shutil.which("apt-get") and os.geteuid() == 0:
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(
        ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium"], check=False
    )
if not chromium():
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
