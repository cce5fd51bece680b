on run argv
	tell application id "com.googlecode.iterm2"
		tell current window to set aTab to (create tab with default profile)
		return tty of current session of aTab
	end tell
end run
