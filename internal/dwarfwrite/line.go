package dwarfwrite

// The line-number program of DWARF 5, §6.2.
const (
	lineExtended       = 0
	lineAdvanceAddress = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	linePrologueEnd    = 10
	lineEndSequence    = 1 // extended
	lineSetAddress     = 2 // extended

	// A special opcode advances the address, and the line by lineBase to lineBase+lineRange-1.
	firstSpecialOpcode = 13
	lineBase           = -5
	lineRange          = 14
)

func (d *builder) lines() section {
	const contentPath, contentDirectory = 1, 2
	s := section{machine: d.machine}
	length := s.beginLength()
	s.bytes(dwarfVersion, 0, byte(d.machine.AddressBytes()), 0)
	header := s.beginLength()
	s.bytes(1, 1, 1) // addresses count bytes, an instruction is one operation, rows are statements
	s.bytes(lineBase&0xFF, lineRange, firstSpecialOpcode)
	s.bytes(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // the number of operands of each standard opcode
	s.bytes(1, contentPath, formString, 1)
	s.text(d.directory())
	s.bytes(2, contentPath, formString, contentDirectory, formData1)
	// File 0 is the unit itself, so Files start at 1.
	s.unsigned(uint64(len(d.Files)) + 1)
	for _, name := range append([]string{d.Name}, d.Files...) {
		if name == "" {
			name = "unnamed" // some readers take an empty name for the end of the table
		}
		s.text(relativePath(name))
		s.bytes(0)
	}
	s.endLength(header)
	for i, e := range d.extents {
		s.lineSequence(d.Functions[i].Lines, e)
	}
	s.endLength(length)
	return s
}

func (s *section) lineSequence(rows []LineRow, e extent) {
	state, started, prologueEnd := LineRow{Line: 1}, false, false
	for i, row := range rows {
		prologueEnd = prologueEnd || row.PrologueEnd
		if row.Line == 0 {
			row.File, row.Column = state.File, 0
		}
		covered := i+1 < len(rows) && rows[i+1].Offset == row.Offset || uint64(row.Offset) == e.size
		repeated := started && !prologueEnd && row.File == state.File && row.Line == state.Line && row.Column == state.Column
		if covered || repeated {
			continue
		}
		if !started {
			s.bytes(lineExtended, byte(1+s.machine.AddressBytes()), lineSetAddress)
			s.address(e)
		}
		if prologueEnd {
			s.bytes(linePrologueEnd)
		}
		s.lineRow(state, row)
		state, started, prologueEnd = row, true, false
	}
	if started {
		s.bytes(lineAdvanceAddress)
		s.unsigned(e.size - uint64(state.Offset))
		s.bytes(lineExtended, 1, lineEndSequence)
	}
}

func (s *section) lineRow(state, row LineRow) {
	if row.File != state.File {
		s.bytes(lineSetFile)
		s.unsigned(uint64(row.File) + 1)
	}
	if row.Column != state.Column {
		s.bytes(lineSetColumn)
		s.unsigned(uint64(row.Column))
	}
	lines, bytes := int64(row.Line-state.Line), int64(row.Offset-state.Offset)
	if lines < lineBase || lines >= lineBase+lineRange {
		s.bytes(lineAdvanceLine)
		s.signed(lines)
		lines = 0
	}
	opcode := firstSpecialOpcode + lines - lineBase
	if opcode+bytes*lineRange > 0xFF {
		s.bytes(lineAdvanceAddress)
		s.unsigned(uint64(bytes))
		bytes = 0
	}
	s.bytes(byte(opcode + bytes*lineRange))
}
