package diag

// The ids of units and time values.
const (
	InvalidDuration   ID = "S1153"
	InvalidUnit       ID = "S5200"
	IncompatibleUnits ID = "S5201"
	RetiredUnit       ID = "S5202"
	DerivedCurrency   ID = "S5203"
)

func numberDefinitions() []Definition {
	return []Definition{
		{InvalidDuration, "temporal.invalid-duration-conversion", Error, "Only a quantity of time that is a whole number of nanoseconds converts to a duration."},
		{InvalidUnit, "units.invalid", Error, "A unit, its metadata or a unit expression breaks a rule of its form."},
		{IncompatibleUnits, "units.incompatible", Error, "The units of these quantities do not allow the operation or conversion."},
		{RetiredUnit, "units.retired", Warning, "The unit's Status is Deprecated or Obsolete."},
		{DerivedCurrency, "units.derived-currency", Warning, "A product or quotient has a compound unit with a currency in it."},
	}
}
