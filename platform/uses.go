package platform

// Uses says which parts of the scheduler a program's source asks for. The run time leaves out the rest.
type Uses struct {
	Concurrency, Tasks, Threads bool
	PanicFunctions              bool // it may read the `Function` of a task's or a thread's panic
}

// Using returns the plan of a program that uses so much.
func (p *Plan) Using(uses Uses) *Plan {
	other := *p
	other.uses = uses
	return &other
}

// Uses returns what Using has set.
func (p *Plan) Uses() Uses { return p.uses }
