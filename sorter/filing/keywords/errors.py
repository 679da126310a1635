"""The one error of this package."""


class SidecarError(Exception):
    """A sidecar cannot be parsed, or is unsafe to rewrite. The message is a clause for the user."""
