# After `--`, complete the wrapped command.
_ray-wrap() {
    local at=${words[(i)--]}
    if (( at < CURRENT )); then
        shift $at words
        (( CURRENT -= at ))
        _normal
    else
        _ray-wrap_own "$@"
    fi
}
