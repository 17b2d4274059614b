- id: coherence-diff
  name: coherence diff
  description: Refuses a commit that adds a bypass, or weakens a rule without approval.
  entry: coherence diff --no-server
  language: python
  pass_filenames: false
  always_run: true # Deleting a spec passes no file.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
