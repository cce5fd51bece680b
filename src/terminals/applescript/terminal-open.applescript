on run argv
	tell application id "com.apple.Terminal"
		-- Terminal's dictionary can open a window, but no tab.
		set aTab to (do script)
		return tty of aTab
	end tell
end run
