# Published as Alkane-Carbonyl, but its labels are fluoride AND carbonyl. The file's own label column is wrong.
_target_: idea_bench.data.smiles.PublicMolecules
name: alkane
download: logic7_smiles.csv
rule: ["[FX1]", "[CX3]=O"]
features: elements
explained_class: 1
split_seed: 0
