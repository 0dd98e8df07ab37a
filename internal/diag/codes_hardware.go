package diag

// The ids of registers, endpoints and bindings.
const (
	InvalidRegister     ID = "S5410"
	FieldPermission     ID = "S5411"
	FieldValueRange     ID = "S5412"
	RegisterConversion  ID = "S5413"
	InvalidEndpoint     ID = "S5414"
	InvalidBinding      ID = "S5415"
	SharedEndpoint      ID = "S5416"
	InstanceMisuse      ID = "S5417"
	WrongReceiver       ID = "S5418"
	RejectedTransaction ID = "S5419"
	UnknownShadow       ID = "S5420"
	InvalidVolatile     ID = "S5421"
)

// The ids of access plans.
const (
	InvalidPredicate    ID = "S5500"
	AccessContainment   ID = "S5501"
	AccessAlignment     ID = "S5502"
	AccessWidth         ID = "S5503"
	AccessPermission    ID = "S5504"
	AccessValueRange    ID = "S5505"
	AccessByteOrder     ID = "S5506"
	AccessMapping       ID = "S5507"
	AccessPredicate     ID = "S5508"
	OutsideAccessPlan   ID = "S5509"
	MissingAccessPlan   ID = "S5510"
	InvalidAccessHandle ID = "S5511"
)

func hardwareDefinitions() []Definition {
	return []Definition{
		{InvalidRegister, "hardware.invalid-register", Error, "A register type breaks a rule of its layout, its modifiers or its members."},
		{FieldPermission, "hardware.field-permission", Error, "A field's access modifier or its width does not allow the operation."},
		{FieldValueRange, "hardware.field-value-range", Error, "A value is not proven to fit the field that it is assigned to."},
		{RegisterConversion, "hardware.register-conversion", Error, "An integer may not fit the register, or the register does not fit the integer."},
		{InvalidEndpoint, "hardware.invalid-endpoint", Error, "A region, a resource or an endpoint is described wrongly."},
		{InvalidBinding, "hardware.invalid-binding", Error, "A binding does not suit its endpoint, its type or the other bindings."},
		{SharedEndpoint, "hardware.shared-endpoint", Warning, "Two bindings reach the same hardware state."},
		{InstanceMisuse, "hardware.instance-misuse", Error, "A hardware instance is used other than through its members or a reference."},
		{WrongReceiver, "hardware.wrong-receiver", Error, "A member that needs hardware is used on a detached value, or the reverse."},
		{RejectedTransaction, "hardware.rejected-transaction", Error, "No bus transaction does this without disturbing other fields, or the endpoint forbids it."},
		{UnknownShadow, "hardware.unknown-shadow", Error, "A shadow field is read where it is not proven to have a value."},
		{InvalidVolatile, "hardware.invalid-volatile", Error, "The type cannot be moved by one volatile access."},
		{InvalidPredicate, "access.invalid-predicate", Error, "A predicate is declared wrongly, or used as a value."},
		{AccessContainment, "access.containment", Error, "The register lies outside its region, its mapping or the target's addresses."},
		{AccessAlignment, "access.alignment", Error, "The address does not suit the width or the region's granularity."},
		{AccessWidth, "access.width", Error, "The accessor is not as wide as the register."},
		{AccessPermission, "access.permission", Error, "The register or the grant does not permit the operation."},
		{AccessValueRange, "access.value-range", Error, "The written value is not proven to fit the register."},
		{AccessByteOrder, "access.byte-order", Error, "The target does not support the region's byte order or ordering."},
		{AccessMapping, "access.mapping", Error, "The mapping is not known to hold for the whole life of the image."},
		{AccessPredicate, "access.predicate", Error, "A predicate that the grant requires is refuted or pending."},
		{OutsideAccessPlan, "access.outside-plan", Error, "Under an access plan, hardware is reached only through grants."},
		{MissingAccessPlan, "access.missing-plan", Error, "Grants exist only when the target selects an access plan."},
		{InvalidAccessHandle, "access.invalid-handle", Error, "A handle is made from constants, and is only the receiver of `Read` and `Write`."},
	}
}
