on run argv
	tell application id "com.googlecode.iterm2"
		repeat with aWindow in (get windows)
			repeat with aTab in (get tabs of aWindow)
				repeat with aSession in (get sessions of aTab)
					if tty of aSession is (item 1 of argv) then
						tell aSession to write text (item 2 of argv)
						return
					end if
				end repeat
			end repeat
		end repeat
	end tell
	error "no such tab"
end run
