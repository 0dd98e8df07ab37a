package check

// A limiter gives up a check, from however deep in it, once the program exceeds a limit. That has been reported.
type limiter struct{ isGuarding, isExceeded bool }

// exceed returns if no check is under way, as when lowering asks for a body.
func (l *limiter) exceed() {
	l.isExceeded = true
	if l.isGuarding {
		panic("the program exceeds a limit")
	}
}

// guard runs a check, and reports whether it has come to its end.
func (l *limiter) guard(check func()) (isWhole bool) {
	if l.isExceeded {
		return false
	}
	l.isGuarding = true
	defer func() {
		l.isGuarding = false
		if l.isExceeded {
			_ = recover() // any other panic is a bug, and keeps its stack
		}
	}()
	check()
	return true
}
