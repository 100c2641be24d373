"""Trains, evaluates and exports the networks. docs/training.md is the manual."""
