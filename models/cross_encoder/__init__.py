"""The paper's Full-Transformer: its input, its network, its runtimes and the queue in front of them."""
