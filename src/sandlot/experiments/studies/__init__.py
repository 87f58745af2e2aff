"""One module a paper: its protocol and its claims."""
