"""From causes to findings: exceptions, wording, ids and output formats."""
