#compdef coherence
_coherence() {
    local -a candidates
    local line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    candidates=(${(f)"$(command coherence completion zsh --line="$line" 2>/dev/null)"})
    _describe coherence candidates || _files
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _coherence
else
    compdef _coherence coherence
fi
