# Your own file: CSV, TSV, .smi, SDF or xlsx. Give path, and either label or rule.
_target_: idea_bench.data.smiles.MoleculeFile
name: smiles
path: null
label: null # a column, in any letter case
rule: null # SMARTS that must all match
smiles_column: null
id_column: null
sheet: null
features: atoms # or elements
explained_class: null # the larger of two numbers; with more classes, each molecule's predicted one
split: random # or scaffold
shares: [0.7, 0.1, 0.2]
split_seed: 0
