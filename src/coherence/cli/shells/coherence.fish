function __coherence_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l candidates (command coherence completion fish --line="$line" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path (commandline --current-token)
    end
end
complete --command coherence --no-files --arguments '(__coherence_complete)'
