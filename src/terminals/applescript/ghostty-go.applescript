on run argv
	set wanted to do shell script "printenv RAY_WRAP_TITLE"
	tell application id "com.mitchellh.ghostty"
		try
			set found to every terminal whose tty is (item 1 of argv)
		on error
			set found to {}
		end try
		-- Version 1.3 tells no tty.
		if found is {} then set found to every terminal whose name is wanted
		if (count of found) is not 1 then error "no such tab"
		focus (item 1 of found)
		activate
	end tell
end run
