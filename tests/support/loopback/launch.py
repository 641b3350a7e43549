"""`python -m tests.support.loopback.launch URL ARGUMENTS` runs `mien ARGUMENTS` against the loopback Discord there."""

import sys

from mien.cli import main
from tests.support.loopback.server import addresses

if __name__ == "__main__":
    for owner, name, value in addresses(sys.argv.pop(1)):
        setattr(owner, name, value)
    main()
