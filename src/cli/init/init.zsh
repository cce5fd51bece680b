() {
    # With aliases on, one in your own function would be expanded a second time.
    emulate -L zsh -o no_aliases -o extended_glob
    local executable=EXECUTABLE name
    executable=${(q)executable}
    for name in "$@"; do
        if (( $+functions[$name] )); then
            # Your own function stays, with the wrapper where it calls the program.
            [[ $functions[$name] != *'builtin autoload -X'* ]] || autoload +X $name 2>/dev/null || continue
            functions[$name]=${functions[$name]//(#b)command $name([[:space:];]|(#e))/$executable -- $name$match[1]}
        else
            functions[$name]="if [[ -x $executable ]]; then $executable -- $name \"\$@\"; else command -- $name \"\$@\"; fi"
        fi
    done
    export RAY_WRAP_INIT="$*"
} COMMANDS
