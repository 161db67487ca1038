# Tox21 (Mayr et al., 2016). A blank label is missing, and its row is left out.
_target_: idea_bench.data.smiles.PublicMolecules
name: tox21
download: tox21.csv
label: NR-ER
features: atoms
explained_class: 1
split: random
shares: [0.8, 0.1, 0.1]
split_seed: 0
