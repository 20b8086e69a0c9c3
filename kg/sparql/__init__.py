"""SPARQL written by users: guarded, run in a child process, and answered in the usual formats."""
