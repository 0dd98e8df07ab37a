package diag

// The rules of tests.
const (
	InvalidTest      ID = "S5300"
	MisplacedTesting ID = "S5301"
	TestOnlyName     ID = "S5302"
	NeedlessWildcard ID = "S5303"
)

func testingDefinitions() []Definition {
	return []Definition{
		{InvalidTest, "testing.invalid-test", Error, "A test or subtest needs a name of its own that is not empty, and a body that takes and returns nothing."},
		{MisplacedTesting, "testing.misplaced-call", Error, "`testing` exists only in test files, and the calls that end a test stand directly in its body."},
		{TestOnlyName, "testing.test-only-name", Error, "Production code is resolved as if no test file existed."},
		{NeedlessWildcard, "control-flow.needless-wildcard", Warning, "The arms before a final `_` already cover every state."},
	}
}
