# Graphs resampled by random walks.
name: structure
