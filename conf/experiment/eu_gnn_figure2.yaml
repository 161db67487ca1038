title: AUROC in finding wrong predictions
protocol: ${shared.detectors}
datasets: ${shared.three}
methods: [GCN, Bayesian GCN, BGNN-AE, GDC, EU-GNN]
extra: explainer=gradcam uncertainty=full dataset.explained_class=predicted
probe: roc_curves
seeds: 5
measures:
  - [entropy, wrong_prediction_entropy]
  - [node_variance, wrong_prediction_node_variance]
  - [node_aleatoric, wrong_prediction_node_aleatoric]
  - [node_epistemic, wrong_prediction_node_epistemic]
  - [variance, wrong_prediction_variance]
  - [entropy_and_variance, wrong_prediction_entropy_and_variance]
table: {blocks: [dataset], columns: [metric]}
figure:
  _target_: idea_bench.reporting.figures.sweeps.roc_curves
  curves:
    EU-GNN, total: [EU-GNN, node_variance]
    EU-GNN, aleatoric: [EU-GNN, node_aleatoric]
    EU-GNN, epistemic: [EU-GNN, node_epistemic]
    Bayesian GCN: [Bayesian GCN, node_variance]
    BGNN-AE: [BGNN-AE, node_variance]
    GDC: [GDC, node_variance]
    "Baseline: EU-GNN's entropy": [EU-GNN, entropy]
