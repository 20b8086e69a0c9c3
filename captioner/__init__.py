"""The TP_sgtR captioner: scene graph triplets bound as tensor products, two decoders, and grounded beam search."""
