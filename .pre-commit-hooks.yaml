- id: detlint
  name: detlint
  description: Find the Python code whose output changes from run to run.
  entry: detlint check
  language: python
  types: [python]
  # One analysis serves all files; parallel batches would each repeat it.
  require_serial: true
