"""The user's rules, ontology files, places and settings, as read from the library's folder."""
