"""Runs `mobile-explorer` in this process, and holds it to its manners."""

import json

import pytest

from mobile_explorer_app import main


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def text(self, *arguments):
        status, printed = self._run(arguments)
        assert (status, printed.err) == (0, "")
        return printed.out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def refusal(self, *arguments):
        """Unusable input gives one line, on standard error, and exit status 2."""
        status, printed = self._run(arguments)
        assert (status, printed.out) == (2, "")
        (line,) = printed.err.splitlines()
        return line

    def _run(self, arguments):
        return main([str(argument) for argument in arguments]), self._capsys.readouterr()


@pytest.fixture
def command(capsys):
    return CommandLine(capsys)
