begin
    set -l executable (string escape -- EXECUTABLE)
    set -l names COMMANDS
    for name in $names
        if functions -q $name
            # Your own function or alias stays, with the wrapper where it calls the program.
            functions $name | string replace -ra "\bcommand $name(?=[\s;]|\$)" "__ray_wrap_here $name" |
                string replace -a __ray_wrap_here "$executable --" | source
        else
            echo "function $name
                if test -x $executable; $executable -- $name \$argv; else; env $name \$argv; end
            end" | source
        end
    end
    set -gx RAY_WRAP_INIT "$names"
end
