on run argv
	tell application id "com.mitchellh.ghostty"
		set wanted to new surface configuration
		set initial working directory of wanted to (item 1 of argv)
		set aTab to new tab in front window with configuration wanted
		return id of focused terminal of aTab
	end tell
end run
