"""From a config to each job's settings file. Runs before any job, so it imports little."""
