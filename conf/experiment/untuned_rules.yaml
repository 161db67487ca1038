title: ROC-AUC of the default settings on other rules
protocol: >-
  Test part, on the NCI molecules and on Benzene's (zinc), with the features that a user's file gets. The validation
  parts of the tasks marked seen were in view when the defaults were chosen. The others were fixed before any run.
datasets:
  [nci nitro, nci nitrile, nci acid, nci ketone, zinc trifluoromethyl, zinc urea, zinc nitrile, zinc thiophene,
   nci amide (seen), nci ester (seen), nci pyridine (seen), zinc sulfonamide (seen), zinc Cl and O (seen)]
names:
  nci nitro: dataset=nci dataset.rule=['[NX3+](=O)[O-]']
  nci nitrile: dataset=nci dataset.rule=['C#N']
  nci acid: dataset=nci dataset.rule=['[CX3](=O)[OX2H1]']
  nci ketone: dataset=nci dataset.rule=['[#6][CX3](=O)[#6]']
  zinc trifluoromethyl: dataset=benzene dataset.rule=['C(F)(F)F']
  zinc urea: dataset=benzene dataset.rule=['[NX3][CX3](=O)[NX3]']
  zinc nitrile: dataset=benzene dataset.rule=['C#N']
  zinc thiophene: dataset=benzene dataset.rule=['c1ccsc1']
  nci amide (seen): dataset=nci
  nci ester (seen): dataset=nci dataset.rule=['[CX3](=O)[OX2][#6]']
  nci pyridine (seen): dataset=nci dataset.rule=['n1ccccc1']
  zinc sulfonamide (seen): dataset=benzene dataset.rule=['S(=O)(=O)N']
  zinc Cl and O (seen): dataset=benzene dataset.rule=['[Cl]','[OX2]']
methods: [IDEA, label_matched, degree]
extra: ~tuned dataset.features=atoms
seeds: 1
table: {mean: true}
