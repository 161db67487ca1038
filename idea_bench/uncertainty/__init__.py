"""EU-GNN's explanation uncertainty, around any explainer."""
