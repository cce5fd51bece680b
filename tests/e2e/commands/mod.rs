//! Titles, states and the commands around them.

mod title;
