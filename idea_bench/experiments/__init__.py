"""`idea-bench tables`: the papers' experiments, their records, and the runs that are missing."""
