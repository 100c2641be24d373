"""The networks, as docs/training.md specifies them for the engine."""
