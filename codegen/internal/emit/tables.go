package emit

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
)

// Jump tables: of addresses apart from the code, or of distances within it.

// TableLabels returns the destinations of the jump table Func.Tables[table], which the instruction
// being encoded uses.
func (e *Emitter) TableLabels(table int64) []asm.Label {
	labels := make([]asm.Label, len(e.Func.Tables[table]))
	for i, successor := range e.Func.Tables[table] {
		labels[i] = e.labels[e.Func.Blocks[e.block].Succs[successor].To]
	}
	return labels
}

// AddressTable returns a read-only symbol that holds the address of each of the TableLabels as a word.
func (e *Emitter) AddressTable(table int64) mach.Ref {
	if e.tableRefs[table].Kind() == mach.RefNone {
		e.tableRefs[table] = mach.NewRef(mach.RefTable, int32(len(e.tables)))
		e.tables = append(e.tables, e.TableLabels(table))
	}
	return e.tableRefs[table]
}

var entryFormats = [...]string{asm.EntryInt32: ".long %s - %s", asm.EntryHalvedUint16: ".short (%s - %s) / 2"}

// DistanceTable binds start, and emits the distance from it to each label.
func (e *Emitter) DistanceTable(entry asm.Entry, start asm.Label, labels []asm.Label) {
	e.Bind(start)
	e.Buffer.BeginData()
	for _, label := range labels {
		e.Buffer.Difference(entry, label, start)
		if e.Listing {
			e.Listf(entryFormats[entry], e.LabelName(label), e.LabelName(start))
		}
	}
	e.Buffer.EndData()
}

// resolveTables returns the offsets in each AddressTable, once the code is laid out.
func (e *Emitter) resolveTables() (tables [][]int) {
	for index, labels := range e.tables {
		if e.Listing {
			e.text = fmt.Appendf(e.text, "%s:\n", e.RefName(mach.NewRef(mach.RefTable, int32(index))))
		}
		offsets := make([]int, len(labels))
		for i, label := range labels {
			offsets[i] = e.Buffer.Offset(label)
			if e.Listing {
				e.List(".address " + e.LabelName(label))
			}
		}
		tables = append(tables, offsets)
	}
	return tables
}
