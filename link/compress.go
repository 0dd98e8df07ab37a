package link

import (
	"debug/elf"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/secc-lang/secc/internal/elfwrite"
)

// compressDebug compresses the debug sections that this makes smaller.
func compressDebug(file *elfwrite.File) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	for i := range file.Sections {
		section := &file.Sections[i]
		if section.Flags&elf.SHF_ALLOC != 0 || !strings.HasPrefix(section.Name, ".debug_") {
			continue
		}
		header := elfwrite.Encoder{Class: file.Class}
		header.Address(uint64(elf.COMPRESS_ZSTD)) // with the padding after it, in a file of 64 bits
		header.Address(uint64(len(section.Data)))
		header.Address(section.Alignment)
		if data := encoder.EncodeAll(section.Data, header.Data); len(data) < len(section.Data) {
			section.Data, section.Flags, section.Alignment = data, section.Flags|elf.SHF_COMPRESSED, elfwrite.SizesOf(file.Class).Address
		}
	}
	// What is not loaded follows all that is, and closes up.
	for i := range file.Sections {
		if file.Sections[i].Flags&elf.SHF_ALLOC == 0 {
			file.Sections[i].Offset = 0
		}
	}
	return encoder.Close()
}
