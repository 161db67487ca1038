"""Graphs, molecules, and the data sets made of them."""
