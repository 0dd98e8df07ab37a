package build

import (
	"errors"
	"strings"
	"testing"

	"github.com/secc-lang/secc/platform"
)

func TestPanicsBecomeInternalErrors(t *testing.T) {
	var empty []int
	result, err := run(Options{Platform: platform.Request{Target: "linux-amd64"}}, func(s *session) error {
		s.Output = []byte("half")
		return s.stage("broken", func() error {
			return s.inParallel(3, func(index int) { empty[index]++ })
		})
	})
	bug, ok := errors.AsType[*InternalError](err)
	if !ok || bug.Stage != "broken" || len(bug.Stack) == 0 || result.Output != nil {
		t.Fatalf("got %v and %q", err, result.Output)
	}
	if text := bug.Error(); !strings.Contains(text, "index out of range") || !strings.Contains(text, "TestPanicsBecomeInternalErrors") {
		t.Errorf("the error does not say what and where: %s", text)
	}
}
