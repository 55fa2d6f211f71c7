"""Which pretrained models may be loaded."""
