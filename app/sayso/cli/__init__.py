"""The `sayso` command. Each command imports only what it needs, so short ones start at once."""
