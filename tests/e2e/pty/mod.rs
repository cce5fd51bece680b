//! The program and the shell cannot tell that the wrapper is there, whatever goes wrong.
