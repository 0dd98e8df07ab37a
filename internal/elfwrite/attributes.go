package elfwrite

import (
	"debug/elf"

	"github.com/secc-lang/secc/internal/reloc"
)

// AttributesType is the type of the section of build attributes, on both Arm and RISC-V.
const AttributesType = elf.SHT_LOPROC + 3

// Tags of Arm build attributes, from "Addenda to, and Errata in, the ABI for the Arm Architecture".
const (
	TagFile           = 1
	tagArchitecture   = 6
	tagThumb          = 9
	tagFPU            = 10
	TagNumberModel    = 23
	tagAlignNeeded    = 24
	tagAlignPreserved = 25
	TagFloatArguments = 28
)

// AddAttributes appends the build attributes that the machine's tools expect, if any. They claim
// only what all our code for it has in common, so other linkers accept it for every profile.
func (f *File) AddAttributes() {
	if f.Machine != elf.EM_ARM {
		return
	}
	const v7, thumb2, vfp3D16, ieee754 = 10, 2, 4, 3
	hard := f.Flags&reloc.ARMHardFloat != 0
	tags := []byte{tagArchitecture, v7, tagThumb, thumb2}
	if hard {
		tags = append(tags, tagFPU, vfp3D16)
	}
	tags = append(tags, TagNumberModel, ieee754, tagAlignNeeded, 1, tagAlignPreserved, 1)
	if hard {
		tags = append(tags, TagFloatArguments, 1)
	}
	const vendor = "aeabi\x00"
	fileLength := uint32(1 + 4 + len(tags))
	e := Encoder{Data: []byte{'A'}}
	e.Uint32(4 + uint32(len(vendor)) + fileLength)
	e.Data = append(append(e.Data, vendor...), TagFile)
	e.Uint32(fileLength)
	f.Add(Section{Name: ".ARM.attributes", Type: AttributesType, Alignment: 1, Data: append(e.Data, tags...)})
}
