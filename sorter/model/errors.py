"""The model's errors. Apart, so that catching them does not load numpy."""


class ModelError(Exception):
    """Weights cannot be loaded or made. The message is a sentence for the user."""


class NewerFormatError(ModelError):
    """A later release wrote the file, so it must not be taken for damaged and replaced."""
