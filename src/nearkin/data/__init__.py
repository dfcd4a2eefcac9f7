"""From a user's file or frame to the rows of a study."""
