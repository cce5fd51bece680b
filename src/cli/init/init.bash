# Prints the aliases, the functions of the wanted names, and all that is not a file.
function __ray_wrap_definitions {
    local name
    printf 'aliases\0\0' && builtin alias -p
    printf '\0words\0\0' && { compgen -b -k -A function || :; }
    for name in AGENTS COMMANDS; do
        printf '\0function\0%s\0' "$name"
        declare -f "$name" || :
    done 2>/dev/null
    printf '\0'
}

# Runs before each prompt, and starts ray-wrap only if PATH or a definition has changed.
function __ray_wrap_refresh {
    local status=$? aliases=
    unset -v RAY_WRAP_AWAITS_PROMPT
    if [[ -z ${__ray_wrap_seen-} || $__ray_wrap_seen != "$(__ray_wrap_state)" ]] && [[ -x EXECUTABLE ]]; then
        # An alias in one of your functions must not be expanded a second time.
        if shopt -q expand_aliases; then aliases=1 && shopt -u expand_aliases; fi
        eval "$(__ray_wrap_definitions | EXECUTABLE init bash --update 'AGENTS' COMMANDS)"
        if [[ $aliases ]]; then shopt -s expand_aliases; fi
        __ray_wrap_seen=$(__ray_wrap_state)
        export -n __ray_wrap_seen
    fi
    return "$status"
}

function __ray_wrap_state {
    printf %s "${PATH-}" && builtin alias -p
    # In POSIX mode, bash complains of a name with a hyphen.
    declare -f AGENTS COMMANDS 2>/dev/null || :
}

function __ray_wrap_again {
    __ray_wrap_refresh || :
    "$@"
}

# A shell that inherits PROMPT_COMMAND lacks these variables, and so runs nothing.
# shellcheck disable=SC2034
__ray_wrap_again=__ray_wrap_again __ray_wrap_hook=__ray_wrap_refresh __ray_wrap_seen=
export -n __ray_wrap_again __ray_wrap_hook
# shellcheck disable=SC2016
if [[ ${PROMPT_COMMAND[*]-} != *__ray_wrap_hook* ]]; then
    if [[ ${PROMPT_COMMAND[1]+is_a_list} ]]; then
        PROMPT_COMMAND+=('${__ray_wrap_hook-} && :')
    else
        # Unlike an assignment, `printf` does not end the script if the variable is read-only.
        printf -v PROMPT_COMMAND '%s${__ray_wrap_hook-} && :' "${PROMPT_COMMAND[0]:+${PROMPT_COMMAND[0]}$'\n'}" 2>/dev/null || :
    fi
fi
__ray_wrap_refresh || :
export RAY_WRAP_AWAITS_PROMPT=1
