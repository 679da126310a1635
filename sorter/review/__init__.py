"""A local page to check and correct filed photos."""
