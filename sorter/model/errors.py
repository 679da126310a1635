"""The model's one error. Apart, so that catching it does not load numpy."""


class ModelError(Exception):
    """Weights cannot be loaded or made. The message is a sentence for the user."""
