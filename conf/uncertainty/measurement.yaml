# Noise on node features, and a permutation of the nodes.
name: measurement
