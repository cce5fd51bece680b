
# After `--`, complete the wrapped command. Its arguments need the bash-completion package.
_ray_wrap_or_wrapped() {
    local at
    for ((at = 1; at < COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((at + 1))
        elif ((COMP_CWORD == at + 1)); then
            # shellcheck disable=SC2207 # macOS's bash has no mapfile.
            COMPREPLY=($(compgen -c -- "${COMP_WORDS[COMP_CWORD]}"))
        fi
        return 0
    done
    _ray__wrap "$@"
}
complete -F _ray_wrap_or_wrapped -o bashdefault -o default ray-wrap
