on run argv
	tell application id "com.apple.Terminal"
		repeat with aWindow in windows
			repeat with aTab in tabs of aWindow
				if tty of aTab is (item 1 of argv) then
					set selected of aTab to true
					set index of aWindow to 1
					activate
					return
				end if
			end repeat
		end repeat
	end tell
	error "no such tab"
end run
