"""The ways in which a run can fail. Each message is one line, meant for the user."""


class InputError(Exception):
    """A file or an argument cannot be used."""


class ExecutionError(Exception):
    """A model broke a rule of the NPU or of the runtime, or no kernel could run it."""


class FirmwareLimitError(Exception):
    """Arm's prebuilt firmware cannot run a model, through no fault of the model's file."""
