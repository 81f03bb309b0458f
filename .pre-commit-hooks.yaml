- id: detlint
  name: detlint
  description: Find the Python code whose output changes from run to run.
  entry: detlint check --hook
  language: python
  # detlint picks out the code, templates and settings itself, so that it agrees with a full run.
  types: [text]
  # One analysis serves all files; parallel batches would each repeat it.
  require_serial: true
- id: detlint-new
  name: detlint (new findings)
  description: Find the Python code that this commit makes change from run to run.
  entry: detlint check --hook --since HEAD
  language: python
  # A commit can add a finding to a file that it does not touch, even by deleting another.
  pass_filenames: false
  always_run: true
