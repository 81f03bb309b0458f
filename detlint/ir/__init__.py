"""The intermediate representation: plain data between the parser and the analysis."""
