"""The commands that change an issued exam."""

import click

COMMANDS: list[click.Command] = []
