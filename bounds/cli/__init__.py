"""The command line. With `bounds.display`, it is the only code that prints."""
