"""Runs a command on a terminal of COLUMNS by LINES, and copies what appears there to stdout."""

import os
import pty
import sys

os.environ["TERM"] = "xterm"
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))
