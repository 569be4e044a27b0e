"""Words in any language: folding, labelled examples, and meaning by embeddings."""
