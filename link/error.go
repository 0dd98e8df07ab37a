package link

import (
	"fmt"
	"strings"
)

// Reference is a place that uses a symbol.
type Reference struct {
	Name string // of the function or variable, or else of the section
	File string
}

func (r Reference) String() string { return fmt.Sprintf("`%s` in %s", r.Name, r.File) }

// UndefinedError reports a symbol that the program reaches and nothing defines.
type UndefinedError struct {
	Symbol   string
	WantedBy []Reference // the first few; none if it is the entry point
}

func (e *UndefinedError) Error() string {
	if len(e.WantedBy) == 0 {
		return fmt.Sprintf("undefined symbol `%s`, wanted as the entry point", e.Symbol)
	}
	places := make([]string, len(e.WantedBy))
	for i, reference := range e.WantedBy {
		places[i] = reference.String()
	}
	return fmt.Sprintf("undefined symbol `%s`, wanted by %s", e.Symbol, strings.Join(places, ", "))
}

// DuplicateError reports a symbol that two objects define.
type DuplicateError struct {
	Symbol        string
	First, Second string // the objects
	Reason        string // why the second was linked, if it is a member of an archive
}

func (e *DuplicateError) Error() string {
	message := fmt.Sprintf("duplicate symbol `%s`, defined in both %s and %s", e.Symbol, e.First, e.Second)
	if e.Reason != "" {
		message += ", which was linked " + e.Reason
	}
	return message
}
