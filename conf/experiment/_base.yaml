# Every experiment is laid over this file. idea_bench/experiments/plan.py says what the keys mean.
datasets: [mutagenicity, benzene, alkane, fluoride, ba2motifs]
methods: [IDEA]
seeds: 3
vary: {}
measures: [[roc_auc, roc_auc]]
protocol: ${shared.tuned}
overrides: evaluation.sizes=[] evaluation.robust_samples=0 # no table reads these

names:
  mutagenicity: dataset=mutagenicity
  benzene: dataset=benzene
  alkane: dataset=alkane
  fluoride: dataset=fluoride
  ba2motifs: dataset=ba2motifs
  bbbp: dataset=bbbp
  bace: dataset=bace
  tox21: dataset=tox21

  GNNExplainer: explainer=gnnexplainer
  PGExplainer: explainer=pgexplainer objective=label
  GraphMask: explainer=graphmask
  ReFine: explainer=refine objective=label
  V-InFoR: explainer=vinfor objective=label
  D4Explainer: explainer=d4explainer
  MixupExplainer: explainer=mixupexplainer
  ProxyExplainer: explainer=proxyexplainer objective=label
  Direct-Align: explainer=pgexplainer objective=direct
  IDEA: explainer=pgexplainer objective=idea
  idea_paper: explainer=pgexplainer objective=idea_paper
  label_matched: explainer=pgexplainer objective=label_matched
  PGExplainer+IDEA: explainer=pgexplainer objective=idea
  ReFine+IDEA: explainer=refine objective=idea
  V-InFoR+IDEA: explainer=vinfor objective=idea
  ProxyExplainer+IDEA: explainer=proxyexplainer objective=idea
  IDEA-KL: objective=idea_kl
  ID-MSE: objective=id_mse
  ID-InfoNCE: objective=id_infonce
  EA: objective=ea
  IDEA-Joint: objective=joint
  Mix: objective=mix
  gradcam: explainer=gradcam
  cam: explainer=cam
  saliency: explainer=saliency
  integrated_gradients: explainer=integrated_gradients
  occlusion: explainer=occlusion
  degree: explainer=degree
  random: explainer=random

  GCN: target=gcn
  GAT: target=gat
  GIN: target=gin
  Bayesian GCN: target=bayesian_gcn
  BGNN-AE: target=bgnn_ae
  GDC: target=gdc
  EU-GNN: target=eu_gnn
  EU-GNN-NT: target=eu_gnn_nt
  EU-GNN-NV: target=eu_gnn_nv

shared:
  four: [mutagenicity, benzene, alkane, fluoride]
  three: [bbbp, bace, tox21]
  explainers:
    [GNNExplainer, PGExplainer, GraphMask, ReFine, V-InFoR, D4Explainer, MixupExplainer, ProxyExplainer,
     Direct-Align, IDEA, idea_paper, label_matched,
     gradcam, cam, saliency, integrated_gradients, occlusion, degree, random]
  backbones:
    [PGExplainer, PGExplainer+IDEA, ReFine, ReFine+IDEA, V-InFoR, V-InFoR+IDEA, ProxyExplainer, ProxyExplainer+IDEA]
  each_backbone:
    [[PGExplainer+IDEA, PGExplainer], [ReFine+IDEA, ReFine], [V-InFoR+IDEA, V-InFoR],
     [ProxyExplainer+IDEA, ProxyExplainer]]
  comparison: {mean: true, compare: [[IDEA, the best other], [IDEA, label_matched], [IDEA, PGExplainer]]}
  shown: [IDEA, GNNExplainer, PGExplainer, V-InFoR, ProxyExplainer]

  tuned: Test part, one GCN target a seed, settings chosen in 8 validation trials.
  untuned: Test part, one GCN target a seed, default settings for every variant.
  rows: >-
    IDEA is our objective=idea on PGExplainer, and idea_paper is the method as printed. label_matched is the label
    objective with IDEA's masking and budget. degree and random are controls.
  fidelity: The top 30% of edges are the explanation, edges are deleted, and only the scored graphs count.

  uncertain: explainer=gradcam uncertainty=full evaluation.noisy_nodes=[0.05,0.1] # Tables 1 to 3 share runs
  noisy: >-
    Test part. A column gives the share of test atoms with Gaussian noise of standard deviation 1, over three draws.
    EU-GNN-NV is the trivial baseline, a GCN trained with noise.
  under_noise:
    - [accuracy, target_accuracy, feature_noise=0.00]
    - [f1, target_f1, feature_noise=0.00]
    - [auc, target_auc, feature_noise=0.00]
    - [accuracy, target_accuracy@0.05, feature_noise=0.05]
    - [f1, target_f1@0.05, feature_noise=0.05]
    - [auc, target_auc@0.05, feature_noise=0.05]
    - [accuracy, target_accuracy@0.1, feature_noise=0.10]
    - [f1, target_f1@0.1, feature_noise=0.10]
    - [auc, target_auc@0.1, feature_noise=0.10]
  detectors: >-
    Each model is scored on its own errors. entropy is the trivial baseline. variance is Grad-CAM's for the predicted
    class, averaged over a molecule's bonds, or over its atoms for node. A deterministic model has no epistemic part.
  bonds: >-
    IDEA on the GCN, with uncertainty=measurement. A bond is wrong if the top k and the truth disagree on it. doubt is
    a score's closeness to the cut-off in standard deviations; the baselines measure it in score or in places.
