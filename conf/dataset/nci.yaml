# Ships with RDKit, so it needs no download. The default rule is an amide.
_target_: idea_bench.data.smiles.NCI
name: nci
rule: ["[CX3](=O)[NX3]"]
features: atoms
explained_class: 1
split: random
split_seed: 0
