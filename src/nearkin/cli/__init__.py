"""The `nearkin` command."""
