
# After `--`, complete the wrapped command.
function __ray_wrap_wrapped
    set -l words (commandline -opc)
    set -l at (contains -i -- -- $words)
    set -e words[1..$at]
    complete -C (string join ' ' -- (string escape -- $words) (commandline -ct))
end
complete -c ray-wrap -n 'contains -- -- (commandline -opc)' -xa '(__ray_wrap_wrapped)'
