# Runs before each prompt and each command, and starts ray-wrap only if PATH or a definition has changed.
function __ray_wrap_refresh {
    # An alias in one of your functions must not be expanded a second time.
    emulate -L zsh -o no_aliases -o no_warn_create_global
    local name REPLY
    unset RAY_WRAP_AWAITS_PROMPT
    __ray_wrap_state
    [[ $REPLY != ${__ray_wrap_seen-} && -x EXECUTABLE ]] || return 0
    for name in AGENTS COMMANDS; do
        [[ ${functions[$name]-} != *'builtin autoload -X'* ]] || autoload +X $name 2>/dev/null || :
    done
    eval "$({
        (( ! $#aliases )) || printf 'alias\0%s\0%s\0' "${(@kv)aliases}"
        printf 'words\0\0%s\0' "${(k)functions} ${(k)builtins} $reswords"
        for name in AGENTS COMMANDS; do
            (( ! $+functions[$name] )) || printf 'function\0%s\0%s\0' $name "$functions[$name]"
        done
    } | EXECUTABLE init zsh --update 'AGENTS' COMMANDS)"
    __ray_wrap_state
    typeset -g +x __ray_wrap_seen=$REPLY
}

function __ray_wrap_state {
    local name
    REPLY="${PATH-} ${(kv)aliases}"
    for name in AGENTS COMMANDS; do REPLY+=" ${functions[$name]-}"; done
}

function __ray_wrap_again {
    __ray_wrap_refresh
    "$@"
}

() {
    emulate -L zsh
    typeset -g +x __ray_wrap_again=__ray_wrap_again __ray_wrap_seen=
    typeset -ga precmd_functions preexec_functions
    precmd_functions=(${precmd_functions:#__ray_wrap_refresh} __ray_wrap_refresh)
    preexec_functions=(${preexec_functions:#__ray_wrap_refresh} __ray_wrap_refresh)
}
__ray_wrap_refresh
export RAY_WRAP_AWAITS_PROMPT=1
