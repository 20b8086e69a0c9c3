"""Comparing pictures: whether one is an edit of another, and how it was turned and cropped."""
