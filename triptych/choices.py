"""The values that options take, apart from the code that acts on them so that --help is quick."""

DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "fp32")
SORTS = ("relevance", "newest", "oldest")
RESULT_FORMATS = ("json", "xml", "csv", "tsv", "spreadsheet", "turtle", "ntriples", "n3", "rdfxml", "jsonld")
