"""What words mean: the OWL file, the built-in rules, closure and the contradiction check."""
