"""The functions behind the commands, apart so that each imports only what it runs."""
