"""From a user’s file, or a generator, to a `Dataset`."""
