"""The papers' figures. Each function takes an experiment's long table of runs, and returns a matplotlib figure."""
