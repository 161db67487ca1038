# BACE-1 inhibitors (Subramanian et al., 2016).
_target_: idea_bench.data.smiles.PublicMolecules
name: bace
download: bace.csv
label: Class
features: atoms
explained_class: 1
split: scaffold
shares: [0.8, 0.1, 0.1]
split_seed: 0
