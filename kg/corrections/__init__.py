"""Corrections: a class for each action, which reads its request, is stored, and changes a photo's scene."""
