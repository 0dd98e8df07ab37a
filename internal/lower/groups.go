package lower

// The groups of indirect calls, from which the stack bound learns their targets. A call and the
// table entry that it loads must spell their group from the same type. Two types may share a
// spelling, which only makes the bound looser.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// callableKind spells what all the types that can hold one callable have in common.
func callableKind(t *types.Type) string {
	for t.Carrier().Signature == nil {
		t = t.Carrier().Element
	}
	signature := t.Carrier().Signature
	names := make([]string, len(signature.Parameters))
	for i, param := range signature.Parameters {
		names[i] = param.Type.Symbol()
	}
	return "fn(" + strings.Join(names, ", ") + ") " + signature.Result.Symbol()
}

// entryGroup returns the group of one entry in the tables or descriptors of a kind.
func entryGroup(kind string, index int) string { return kind + " #" + strconv.Itoa(index) }

const errorKind = "error"

func interfaceKind(t *types.Type) string { return "interface " + t.Symbol() }

// through narrows a call to one entry of the tables of a kind.
func through(signature ssa.Signature, kind string, index int) ssa.Signature {
	signature.Groups = []string{entryGroup(kind, index)}
	return signature
}

// setCode puts a function in a table of a kind.
func (u *unit) setCode(table *ssa.Data, kind string, index int, function entity) {
	u.setEntry(table, index, function)
	signature := &u.module.Symbols[u.symbol(function)].Signature
	if group := entryGroup(kind, index); !slices.Contains(signature.Groups, group) {
		signature.Groups = append(signature.Groups, group)
	}
}
