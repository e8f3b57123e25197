"""Runs the command-line tool that the package holds."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "whittle")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the tool would inherit.
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
