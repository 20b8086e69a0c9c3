"""Finding files, and deciding which photo each one is."""
