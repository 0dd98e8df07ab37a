package lsp

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
)

// subject is the name under the cursor.
type subject struct {
	inspect.Reference
	program *inspect.Program
	view    view
}

// subjectAt returns nil if there is no name, or none that the checker knows.
func (s *server) subjectAt(params positionParams) (*subject, error) {
	at, err := s.cursorAt(params)
	if err != nil {
		return nil, err
	}
	program := s.program(at.path)
	if program == nil {
		return nil, nil
	}
	file := program.File(at.path)
	pos := file.Pos(min(at.offset, len(file.Text)))
	references := program.Within(source.Span{Start: pos, End: pos})
	if len(references) == 0 || file.Text != at.text {
		return nil, nil
	}
	inside := max(0, slices.IndexFunc(references, func(r inspect.Reference) bool { return pos < r.End }))
	return &subject{references[inside], program, view{at.document, file}}, nil
}

func (s *server) hover(params positionParams) (*hover, error) {
	on, err := s.subjectAt(params)
	if on == nil {
		return nil, err
	}
	description := on.Describe()
	parts := []string{"```sec\n" + description.Declaration + "\n```"}
	if comment := documentation(on.program, on.Symbol); comment != nil {
		parts = append(parts, comment.Value)
	}
	return &hover{markup{"markdown", strings.Join(append(parts, description.Facts...), "\n\n")}, on.view.spanRange(on.Span)}, nil
}

func (s *server) definition(params positionParams) ([]location, error) {
	on, err := s.subjectAt(params)
	if on == nil || !on.Symbol.At.IsValid() {
		return nil, err
	}
	v, isShown := s.viewOf(on.program, on.program.Files.File(on.Symbol.At.Start))
	if !isShown {
		return nil, nil
	}
	return []location{{v.uri, v.spanRange(on.Symbol.At)}}, nil
}
