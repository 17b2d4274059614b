# Runs the installed Coherence as a user-level hook, which gives way to a project's own.

# `coherence hooks install --user` does the same, so only one of the two may run.
settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json
[ -r "$settings" ] && while read -r line || [ "$line" ]; do
  case $line in *"# coherence-kit --user"*) exit 0 ;; esac
done <"$settings"

# A relative path would lead into the repository, which may be a stranger's.
unset PYTHONPATH
set -f
IFS=:
for folder in $PATH; do
  case $folder in /*) [ -x "$folder/coherence-hook" ] && exec "$folder/coherence-hook" claude --user ;; esac
done

command -p grep -q 'hook_event_name": *"SessionStart' &&
  echo '{"systemMessage":"Coherence is not on PATH, so edits go unchecked. Install coherence-kit."}'
exit 0
