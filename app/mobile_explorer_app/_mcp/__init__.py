"""The MCP server, which reads sessions and keeps an assistant's marks in them."""
