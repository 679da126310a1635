"""Puts files in their place without ever losing one, and remembers how to put them back."""
