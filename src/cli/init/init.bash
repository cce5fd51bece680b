function __ray_wrap_init {
    local executable name own end aliases=
    printf -v executable %q EXECUTABLE
    # Or an alias in one of your functions would be expanded a second time.
    if shopt -q expand_aliases; then aliases=1 && shopt -u expand_aliases; fi
    for name in "$@"; do
        if ! declare -F "$name" >/dev/null; then
            eval "function $name {
                if [[ -x $executable ]]; then $executable -- $name \"\$@\"; else command -- $name \"\$@\"; fi
            }"
            continue
        fi
        # Your own function stays, with the wrapper where it calls the program.
        own=$(declare -f "$name")
        for end in ' ' ';' $'\n'; do
            while [[ $own == *"command $name$end"* ]]; do
                own=${own%%"command $name$end"*}"$executable -- $name$end"${own#*"command $name$end"}
            done
        done
        eval "$own"
    done
    if [[ $aliases ]]; then shopt -s expand_aliases; fi
    export RAY_WRAP_INIT=$*
}
__ray_wrap_init COMMANDS
unset -f __ray_wrap_init
