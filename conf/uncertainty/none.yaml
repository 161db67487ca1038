# A single explanation.
name: none
