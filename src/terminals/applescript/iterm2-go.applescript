on run argv
	tell application id "com.googlecode.iterm2"
		-- `get`, or each window would be looked up anew by its place, which changes when one is selected.
		repeat with aWindow in (get windows)
			repeat with aTab in (get tabs of aWindow)
				repeat with aSession in (get sessions of aTab)
					if tty of aSession is (item 1 of argv) then
						select aSession
						select aTab
						select aWindow
						activate
						return
					end if
				end repeat
			end repeat
		end repeat
	end tell
	error "no such tab"
end run
