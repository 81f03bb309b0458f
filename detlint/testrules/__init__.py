"""The rules for test files, DET301 to DET304. docs/testing-rules.md says what each leaves alone."""
