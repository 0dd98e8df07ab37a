package obj

import (
	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/internal/reloc"
)

// armFloatABI returns the bit of e_flags that Arm build attributes imply, or 0 if the code suits
// both conventions. gcc leaves that bit out of objects.
func armFloatABI(attributes []byte) (flag uint32, ok bool) {
	c := cursor{data: attributes}
	if c.uint8() != 'A' {
		return 0, false
	}
	for len(c.data) > 0 {
		vendor := cursor{data: c.take(uint64(c.uint32()) - 4)}
		if vendor.text() != "aeabi" {
			continue
		}
		for len(vendor.data) > 0 {
			scope := vendor.uint8()
			tags := vendor.take(uint64(vendor.uint32()) - 5)
			if scope == elfwrite.TagFile && !vendor.short {
				return floatABIOfTags(cursor{data: tags})
			}
		}
		c.short = c.short || vendor.short
	}
	return 0, !c.short
}

func floatABIOfTags(c cursor) (flag uint32, ok bool) {
	const (
		rawName, name, compatibility = 4, 5, 32
		inIntegerRegisters           = 0
		inFloatRegisters             = 1
	)
	var usesFloats bool
	var arguments uint64
	for len(c.data) > 0 {
		switch tag := c.uleb(); {
		case tag == elfwrite.TagNumberModel:
			usesFloats = c.uleb() != 0
		case tag == elfwrite.TagFloatArguments:
			arguments = c.uleb()
		case tag == compatibility:
			c.uleb()
			c.text()
		case tag == rawName || tag == name || tag > compatibility && tag%2 == 1:
			c.text()
		default:
			c.uleb()
		}
	}
	if usesFloats && arguments == inIntegerRegisters {
		flag = reloc.ARMSoftFloat
	} else if usesFloats && arguments == inFloatRegisters {
		flag = reloc.ARMHardFloat
	}
	return flag, !c.short
}
