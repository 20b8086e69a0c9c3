"""The JSON API, which the pages use too. docs/api.md describes it."""
