package cheader

import (
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func TestFunctionTypeThatMentionsItself(t *testing.T) {
	u := types.NewUniverse(8)
	state := u.Synthetic(types.Named, "State", types.Shape{})
	state.Shape().Base = u.CFunction(u.Function(types.Signature{Parameters: []types.Param{{Type: state}}, Result: state}), false)
	text := string(Generate("machine", "linux-amd64", []*typed.Func{{Export: "start", Result: state}}))
	for _, want := range []string{"typedef void * (*State)(void *);", "State start(void);"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
