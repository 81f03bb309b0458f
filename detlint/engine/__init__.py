"""Evaluates one function in one context: statements, expressions, calls and the summary."""
