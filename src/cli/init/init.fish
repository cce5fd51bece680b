# Starts ray-wrap only if PATH or a definition has changed.
function __ray_wrap_refresh
    test "$__ray_wrap_seen" != "$PATH "(__ray_wrap_state); and test -x EXECUTABLE; or return 0
    begin
        printf 'words\0\0%s\0' (string join ' ' -- (functions -an) (builtin -n))
        for name in AGENTS COMMANDS
            functions -q $name; and printf 'function\0%s\0%s\0' $name (functions --no-details $name | string collect)
        end
    end | EXECUTABLE init fish --update 'AGENTS' COMMANDS | source
    set -g __ray_wrap_seen "$PATH "(__ray_wrap_state)
end

function __ray_wrap_state
    set -l lines (functions --no-details AGENTS COMMANDS)
    echo "$lines"
end

function __ray_wrap_again
    __ray_wrap_refresh
    $argv
end

# fish cannot run a function in the background. So where a line, or a function that it calls, has
# an agent before `&`, that agent's function is removed until the next line.
function __ray_wrap_before_line --on-event fish_preexec
    __ray_wrap_refresh
    set -l lines (string split \n -- $argv)
    set -l read
    for depth in 1 2 3
        for name in (string replace -ra '(?:^|[;|&]|\b(?:and|or|if|not) )\s*([\w.+-]+)|.' '$1 ' -- $lines | string split -n ' ')
            contains -- $name $read; and continue
            set -a read $name
            functions -q -- $name; and set -a lines (functions --no-details -- $name)
        end
    end
    set lines (string replace -ra '"(\\\\.|[^"\\\\])*"|\'(\\\\.|[^\'\\\\])*\'' '' -- $lines)
    for job in (string match -ra '(?:[^;&]|(?<=>)&|&(?=[>|]))+&(?=[\s;]|$)' -- $lines)
        for name in (string match -ra '[\w.+-]+' -- $job)
            contains -- $name AGENTS COMMANDS; or continue
            functions -- $name | string match -q '*: made by ray-wrap init*'; and functions -e $name
        end
    end
end

# fish reads its start-up file for scripts too.
if status is-interactive
    set -g __ray_wrap_seen
    __ray_wrap_refresh
    set -l own_call OWN_CALL
    string match -q '*&*' -- $own_call; and __ray_wrap_before_line $own_call
end
true
