# Your own PyG model. docs/own-model.md has an example.
_target_: idea_bench.targets.custom.Custom
name: custom
model: null # file.py:Class, or module.Class
arguments: {} # for its constructor, as +target.arguments.hidden=64
weights: null # safetensors, or a state dict
featuriser: null # file.py:function, from a SMILES to a PyG Data
nodes: null # the module whose output is the node representations; by default the last message-passing layer
head: null # the module that maps a graph's representation to logits
output: logits # or log_probabilities, or probabilities
