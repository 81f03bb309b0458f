- id: detlint
  name: detlint
  description: Find the Python code whose output changes from run to run.
  entry: detlint check --hook
  language: python
  # detlint picks out the Python files and the settings itself, so that it agrees with a full run.
  types: [text]
  # One analysis serves all files; parallel batches would each repeat it.
  require_serial: true
