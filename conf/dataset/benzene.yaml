# ZINC molecules (Sanchez-Lengeling et al., 2020). The rule gives the labels and the truth.
_target_: idea_bench.data.smiles.PublicMolecules
name: benzene
download: benzene_smiles.csv
rule: [c1ccccc1]
features: elements
explained_class: 1
split_seed: 0
