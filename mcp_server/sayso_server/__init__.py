"""What a program touches: the guard, the operations, MCP and REST."""
