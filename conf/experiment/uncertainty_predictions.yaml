title: AUROC in finding EU-GNN's wrong predictions, on the validation part
protocol: ${shared.detectors}
datasets: ${shared.three}
methods: [EU-GNN]
extra: explainer=gradcam uncertainty=full dataset.explained_class=predicted evaluation.part=validation
seeds: 5
measures:
  - [entropy, wrong_prediction_entropy]
  - [prediction_variance, wrong_prediction_prediction_variance]
  - [node_variance, wrong_prediction_node_variance]
  - [variance, wrong_prediction_variance]
  - [entropy_and_variance, wrong_prediction_entropy_and_variance]
table: {rows: metric, mean: true, compare: [[entropy_and_variance, entropy]]}
