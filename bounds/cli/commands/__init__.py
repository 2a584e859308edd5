"""One module a command. Each has a function of its own name, which `bounds.cli.app` finds."""
