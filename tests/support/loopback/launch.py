"""`python -m tests.support.loopback.launch URL ARGUMENTS` runs `mien ARGUMENTS` against the loopback Discord there."""

import sys
from functools import partialmethod

import discord

from mien.cli import main
from tests.support.loopback.server import addresses

if __name__ == "__main__":
    for owner, name, value in addresses(sys.argv.pop(1)):
        setattr(owner, name, value)
    discord.Client.__init__ = partialmethod(discord.Client.__init__, guild_ready_timeout=0.05)
    main()
