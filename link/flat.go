package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
)

// erased is what flash holds where nothing has been programmed.
const erased = 0xFF

// Flat is the contents of code memory.
type Flat struct {
	Address, Entry uint64
	Bytes          []byte
}

// Flatten returns what firmware that Link has made puts into its code memory.
func Flatten(image []byte) (Flat, error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return Flat{}, err
	}
	flat := Flat{Entry: file.Entry}
	for i, segment := range file.Progs {
		if i == 0 {
			flat.Address = segment.Paddr
		}
		gap := segment.Paddr - flat.Address - uint64(len(flat.Bytes))
		if segment.Type != elf.PT_LOAD || gap >= stackAlignment || segment.Off+segment.Filesz > uint64(len(image)) {
			return Flat{}, errors.New("the segments of the image do not follow each other")
		}
		flat.Bytes = append(append(flat.Bytes, bytes.Repeat([]byte{erased}, int(gap))...), image[segment.Off:][:segment.Filesz]...)
	}
	return flat, nil
}

// The kinds of record in Intel HEX.
const (
	dataRecord  = 0
	endRecord   = 1
	upperRecord = 4 // the high half of the addresses that follow
	entryRecord = 5
)

// IntelHex returns the contents in the Intel HEX format, with 32-bit addresses.
func (f Flat) IntelHex() []byte {
	const recordBytes = 16
	var text []byte
	record := func(kind byte, offset uint16, data []byte) {
		fields := append([]byte{byte(len(data)), byte(offset >> 8), byte(offset), kind}, data...)
		var sum byte
		for _, field := range fields {
			sum += field
		}
		text = fmt.Appendf(text, ":%X%02X\r\n", fields, -sum)
	}
	for done := 0; done < len(f.Bytes); {
		address := uint32(f.Address) + uint32(done)
		if done == 0 || uint16(address) == 0 {
			record(upperRecord, 0, binary.BigEndian.AppendUint16(nil, uint16(address>>16)))
		}
		// Records end at multiples of their size, so none crosses into the next 64 KiB.
		size := min(recordBytes-int(address%recordBytes), len(f.Bytes)-done)
		record(dataRecord, uint16(address), f.Bytes[done:done+size])
		done += size
	}
	record(entryRecord, 0, binary.BigEndian.AppendUint32(nil, uint32(f.Entry)))
	record(endRecord, 0, nil)
	return text
}
