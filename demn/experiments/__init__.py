"""The paper's experiments: what it claims, our runs, and which claims those bear out."""
