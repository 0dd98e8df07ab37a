package ast

// IsReserved reports whether an identifier is one that nothing may be named, though it is no keyword.
func IsReserved(name string) bool {
	switch name {
	case "any", "bool", "byte", "char", "rune", "string", "void", "int", "int8", "int16", "int32", "int64", "int128",
		"int256", "uint", "uint8", "uint16", "uint32", "uint64", "uint128", "uint256", "float", "float32", "float64",
		"decimal", "decimal128", "date", "time", "datetime", "duration", "bit", "register", "list", "map", "vector",
		"matrix", "tensor", "tensor_view", "task", "thread", "process", "even", "odd", "finite", "unique", "notEmpty",
		"multipleOf", "minLen", "maxLen", "exactLen", "minByteLen", "maxByteLen", "exactByteLen", "regex":
		return true
	}
	return false
}

// IsMemberOfAll reports whether every type has a member of this name, so that no other member, nor a module, may.
func IsMemberOfAll(name string) bool { return name == "Ptr" || name == "SizeOf" }
