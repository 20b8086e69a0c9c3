"""The two pretrained networks, run straight from their checkpoints so that they can run in int8."""
