"""The neural networks: backbones, scene graph generation, captions and the text encoder."""
