# Published as Fluoride-Carbonyl, but its labels are alkane AND carbonyl. The file's own label column is wrong.
_target_: idea_bench.data.smiles.PublicMolecules
name: fluoride
download: logic8_smiles.csv
rule: ["[R0;D2,D1][R0;D2][R0;D2,D1]", "[CX3]=O"]
features: elements
explained_class: 1
split_seed: 0
