"""The typed model of a config file, and the messages for mistakes in one."""
