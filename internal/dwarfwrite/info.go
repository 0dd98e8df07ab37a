package dwarfwrite

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"

	"github.com/secc-lang/secc/internal/debuginfo"
)

// Constants of the DWARF 5 standard, chapter 7, that debug/dwarf does not export.
const (
	dwarfVersion = 5
	unitCompile  = 1
	// Of the languages that gdb knows, only for this one does it show variants, slices and counted strings.
	languageRust = 0x1C

	listEnd        = 0
	listOffsetPair = 4
	rangeBase      = 5
	locationBase   = 6
	rangeStartEnd  = 6

	opAddress       = 0x03
	opDereference   = 0x06
	opPlus          = 0x23
	opRegister      = 0x90
	opFrameOffset   = 0x91
	opPiece         = 0x93
	opFrameAddress  = 0x9C
	opImplicitValue = 0x9E

	attributeInlined  = 1
	discriminantRange = 1
)

// unitWriter writes the tree of entries, with the lists of ranges and of locations that it refers to.
type unitWriter struct {
	*builder
	entryWriter
	ranges, locations section
	expression        section

	typeNumbers    map[string]debuginfo.TypeNumber
	types, callees laterEntries
}

func (d *builder) unit(sections *[len(sectionNames)]section) {
	empty := section{machine: d.machine}
	u := unitWriter{
		builder: d, entryWriter: entryWriter{section: empty, codes: map[string]byte{}},
		ranges: empty, locations: empty, typeNumbers: make(map[string]debuginfo.TypeNumber, len(d.Types)),
	}
	for i := range d.Types {
		u.typeNumbers[d.Types[i].Key] = debuginfo.TypeNumber(i + 1)
	}
	delete(u.typeNumbers, "")
	length, rangesLength, locationsLength := u.beginLength(), u.ranges.beginLists(), u.locations.beginLists()
	u.bytes(dwarfVersion, 0, unitCompile, byte(d.machine.AddressBytes()))
	u.reference(d.firstSymbol+debugAbbreviations, 0)
	u.beginUnit()
	for i, e := range d.extents {
		u.function(&d.Functions[i], e)
	}
	for _, global := range d.Globals {
		u.global(global)
	}
	u.callees.writeAll(&u.entryWriter, func(callee int32) {
		u.begin(dwarf.TagSubprogram, false)
		u.name(d.Callees[callee])
		u.count(dwarf.AttrInline, attributeInlined)
	})
	u.types.writeAll(&u.entryWriter, func(number int32) { u.describeType(&d.Types[number-1]) })
	u.endChildren()
	u.endLength(length)
	u.ranges.endLength(rangesLength)
	if len(u.locations.relocations) > 0 {
		u.locations.endLength(locationsLength)
		sections[debugLocations] = u.locations
	}
	sections[debugAbbreviations].data, sections[debugInfo], sections[debugRanges] = append(u.abbreviations, 0), u.section, u.ranges
}

func (s *section) beginLists() int {
	length := s.beginLength()
	s.bytes(dwarfVersion, 0, byte(s.machine.AddressBytes()), 0)
	s.number(0, 4) // no table of offsets
	return length
}

func (u *unitWriter) beginUnit() {
	u.begin(dwarf.TagCompileUnit, true)
	u.attribute(dwarf.AttrProducer, formString).text(u.Producer)
	u.count(dwarf.AttrLanguage, languageRust)
	u.name(relativePath(u.Name))
	u.attribute(dwarf.AttrCompDir, formString).text(u.directory())
	u.attribute(dwarf.AttrLowpc, formAddress).number(0, u.ranges.machine.AddressBytes())
	u.attribute(dwarf.AttrStmtList, formSectionOffset).reference(u.firstSymbol+debugLines, 0)
	u.referToRanges()
	for _, e := range u.extents {
		u.ranges.bytes(rangeStartEnd)
		u.ranges.address(e)
		u.ranges.address(e.end())
	}
	u.ranges.bytes(listEnd)
}

func (d *Unit) directory() string { return cmp.Or(d.Directory, ".") }

func (u *unitWriter) referToRanges() {
	u.attribute(dwarf.AttrRanges, formSectionOffset).reference(u.firstSymbol+debugRanges, int64(len(u.ranges.data)))
}

func (u *unitWriter) function(function *Function, e extent) {
	scopes := function.Scopes
	u.begin(dwarf.TagSubprogram, len(scopes) > 0)
	u.name(function.Name)
	if e.external {
		u.attribute(dwarf.AttrExternal, formPresent)
	}
	u.source(dwarf.AttrDeclFile, dwarf.AttrDeclLine, function.File, function.Line)
	u.attribute(dwarf.AttrLowpc, formAddress).address(e)
	u.attribute(dwarf.AttrHighpc, formAddress).address(e.end())
	if len(scopes) == 0 {
		return
	}
	u.attribute(dwarf.AttrFrameBase, formExpression).bytes(1, opFrameAddress)
	for i := range scopes {
		scope, nextDepth := &scopes[i], int32(0)
		if i+1 < len(scopes) {
			nextDepth = scopes[i+1].Depth
		}
		hasChildren := i == 0 || nextDepth > scope.Depth || len(scope.Variables) > 0
		if i > 0 {
			u.beginScope(scope, e, hasChildren)
		}
		open := scope.Depth // the entries whose children have not ended
		if hasChildren {
			open++
		}
		for j := range scope.Variables {
			u.variable(&scope.Variables[j], e)
		}
		for ; open > nextDepth; open-- {
			u.endChildren()
		}
	}
}

func (u *unitWriter) beginScope(scope *debuginfo.Scope, e extent, hasChildren bool) {
	if scope.IsCall {
		u.begin(dwarf.TagInlinedSubroutine, hasChildren)
		u.callees.refer(&u.entryWriter, dwarf.AttrAbstractOrigin, scope.Callee)
		u.source(dwarf.AttrCallFile, dwarf.AttrCallLine, scope.File, scope.Line)
		u.count(dwarf.AttrCallColumn, int64(scope.Column))
	} else {
		u.begin(dwarf.TagLexDwarfBlock, hasChildren)
	}
	u.code(e, scope.Ranges)
}

// code says which parts of a function an entry covers.
func (u *unitWriter) code(e extent, parts []debuginfo.Range) {
	if len(parts) == 1 {
		e.start += uint64(parts[0].Start)
		u.attribute(dwarf.AttrLowpc, formAddress).address(e)
		u.attribute(dwarf.AttrHighpc, formData4).number(uint64(parts[0].End-parts[0].Start), 4)
		return
	}
	u.referToRanges()
	u.ranges.bytes(rangeBase)
	u.ranges.address(e)
	for _, part := range parts {
		u.ranges.offsetPair(part)
	}
	u.ranges.bytes(listEnd)
}

func (s *section) offsetPair(part debuginfo.Range) {
	s.bytes(listOffsetPair)
	s.unsigned(uint64(part.Start))
	s.unsigned(uint64(part.End))
}

func (u *unitWriter) variable(variable *debuginfo.Variable, e extent) {
	number := u.typeNumbers[variable.TypeKey]
	if number == 0 {
		return
	}
	if variable.IsParameter {
		u.begin(dwarf.TagFormalParameter, false)
	} else {
		u.begin(dwarf.TagVariable, false)
	}
	u.name(variable.Name)
	u.source(dwarf.AttrDeclFile, dwarf.AttrDeclLine, variable.File, variable.Line)
	u.typeOf(number)
	switch locations, size := variable.Locations, u.Types[number-1].Size; {
	case len(locations) == 0:
	case locations[0].Range == debuginfo.Range{}:
		u.locate(u.attribute(dwarf.AttrLocation, formExpression), locations[0].Pieces, size)
	default:
		u.attribute(dwarf.AttrLocation, formSectionOffset).reference(u.firstSymbol+debugLocations, int64(len(u.locations.data)))
		u.locations.bytes(locationBase)
		u.locations.address(e)
		for _, location := range locations {
			u.locations.offsetPair(location.Range)
			u.locate(&u.locations, location.Pieces, size)
		}
		u.locations.bytes(listEnd)
	}
}

// locate writes the expression for a variable of some size, after its length.
func (u *unitWriter) locate(to *section, pieces []debuginfo.Piece, size int64) {
	s, done := &u.expression, int64(0)
	s.data = s.data[:0]
	endPiece := func(end int64) {
		if end > done {
			s.bytes(opPiece)
			s.unsigned(uint64(end - done))
			done = end
		}
	}
	for _, piece := range pieces {
		if piece.Size == 0 || piece.Size == size && len(pieces) == 1 {
			s.place(piece)
			done = size
		} else if piece.Offset >= done && piece.Offset+piece.Size <= size {
			endPiece(piece.Offset)
			s.place(piece)
			endPiece(piece.Offset + piece.Size)
		}
	}
	endPiece(size)
	to.unsigned(uint64(len(s.data)))
	to.bytes(s.data...)
}

func (s *section) place(piece debuginfo.Piece) {
	switch piece.Place {
	case debuginfo.InRegister:
		s.bytes(opRegister)
		s.unsigned(uint64(piece.Value))
	case debuginfo.Constant:
		bytes := binary.LittleEndian.AppendUint64(nil, uint64(piece.Value))[:min(piece.Size, 8)]
		s.bytes(opImplicitValue, byte(len(bytes)))
		s.bytes(bytes...)
	case debuginfo.InFrame, debuginfo.BehindFrame:
		s.bytes(opFrameOffset)
		s.signed(piece.Value)
		if piece.Place == debuginfo.BehindFrame {
			s.bytes(opDereference, opPlus)
			s.unsigned(uint64(piece.Displacement))
		}
	}
}

func (u *unitWriter) global(global debuginfo.Global) {
	storage, isDefined := u.storage[global.Symbol]
	if !isDefined && global.Symbol != "" {
		return
	}
	u.begin(dwarf.TagVariable, false)
	u.name(global.Name)
	u.typeOf(global.Type)
	s := u.attribute(dwarf.AttrLocation, formExpression)
	s.bytes(byte(1+s.machine.AddressBytes()), opAddress)
	if isDefined {
		s.address(extent{section: storage})
	} else {
		s.number(global.Address, s.machine.AddressBytes())
	}
}
