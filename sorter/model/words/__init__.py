"""Categories that are named in words or shown by examples, and the space that `find` searches."""
