on run argv
	tell application id "com.mitchellh.ghostty"
		set found to first terminal whose id is (item 1 of argv)
		-- The text is pasted, so only a key sends it.
		input text (item 2 of argv) to found
		send key "enter" to found
	end tell
end run
