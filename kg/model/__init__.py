"""The plain data types: a photo's record, corrections and the finished graph."""
