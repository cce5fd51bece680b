on run argv
	tell application id "com.apple.Terminal"
		repeat with aWindow in (get windows)
			-- Asking a window that has no tabs for them is an error.
			try
				set allTabs to tabs of aWindow
			on error
				set allTabs to {}
			end try
			repeat with aTab in allTabs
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
