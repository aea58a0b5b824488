"""`demn experiments`."""


def experiments() -> None:
    """Run the paper's experiments."""
