"""Speeds, measured side by side in one run. `python -m benchmarks` runs them all; docs/speed.md has the figures."""
