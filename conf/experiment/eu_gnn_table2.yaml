title: Finding the atoms and bonds on which Grad-CAM differs from people's masks
protocol: >-
  BBBP's test part, with the masks of Gao et al., 2021. The variance is the detector. Its trivial baselines are the
  best constant guess (majority) and the saliency value itself.
paper_table: 2
datasets: [bbbp]
methods: [Bayesian GCN, BGNN-AE, GDC, EU-GNN]
extra: ${shared.uncertain}
seeds: 5
measures:
  - [node_accuracy, mask_atom_accuracy]
  - [node_accuracy, mask_atom_majority, baseline=majority]
  - [node_auc, mask_atom_variance]
  - [node_auc, mask_atom_saliency, baseline=saliency]
  - [edge_accuracy, mask_bond_accuracy]
  - [edge_accuracy, mask_bond_majority, baseline=majority]
  - [edge_auc, mask_bond_variance]
  - [edge_auc, mask_bond_saliency, baseline=saliency]
table: {columns: [metric, setting], compare: [[EU-GNN, the best other]]}
