"""Run by training/check."""
