"""IDEA's tokenizer, prototype assignment and Wasserstein distance."""
