"""The commands that mark an exam."""

import click

COMMANDS: list[click.Command] = []
