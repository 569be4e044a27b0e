"""`mcp`: the sessions, served to a coding assistant."""


def mcp_command() -> None:
    """Let a coding assistant read, compare and mark runs, over standard input and output."""
    from mobile_explorer_app._mcp.server import make_server

    make_server().run("stdio")
