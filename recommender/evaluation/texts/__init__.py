"""The EMBEDD-ER paper's evaluation: how well vectors tell subjects apart. See docs/embeddings.md."""
