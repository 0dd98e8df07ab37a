package build

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// outline is all that the module graph needs to know of a file that the plan selects.
type outline struct {
	file     *source.File
	name     word   // of its module
	imports  []word // the paths of those that are active
	mentions mentions
}

// word is a name or a path, and where it is written.
type word struct {
	text string
	at   source.Span
}

// outline parses the declarations of modules, and gives each its selected files and their outlines.
func (l *loader) outline(modules []*module) error {
	type job struct {
		owner    *module
		source   *source.File
		tree     *ast.File
		mentions mentions
	}
	var jobs []job
	for _, m := range modules {
		for _, file := range m.sources {
			jobs = append(jobs, job{owner: m, source: file})
		}
	}
	err := l.inParallel(len(jobs), func(index int) {
		job := &jobs[index]
		if e := l.options.editing; e != nil {
			job.tree, job.mentions = e.parse(job.source, job.owner.Library, &l.diagnostics)
		} else if job.tree = parse.File(job.source, &l.diagnostics); !job.owner.Library {
			job.mentions = findMentions(job.source.Text)
		}
	})
	for _, job := range jobs {
		m, tree := job.owner, job.tree
		switch {
		case tree == nil:
			l.unsound = true
			continue
		case tree.Incomplete && l.options.editing != nil:
			l.options.editing.noteDropped(tree)
		case tree.Incomplete:
			l.unsound = true
		}
		if !m.Library {
			check.Excluded(tree, l.planOf(m), &l.diagnostics)
		}
		if m.trees = append(m.trees, tree); tree.Target == nil || l.selected(m, []ast.Attribute{*tree.Target}) {
			m.Files, m.outlines = append(m.Files, tree), append(m.outlines, l.outlineOf(m, tree, job.mentions))
		}
	}
	return err
}

func (l *loader) outlineOf(m *module, tree *ast.File, mentions mentions) outline {
	result := outline{file: tree.Source, name: word{tree.Module.Text, tree.Module.Span}, mentions: mentions}
	for _, spec := range tree.Imports {
		if l.selected(m, spec.Attributes) {
			result.imports = append(result.imports, word{spec.Path.Value, spec.Path.Span})
		}
	}
	return result
}

func (l *loader) selected(m *module, attributes []ast.Attribute) bool {
	return len(attributes) == 0 || check.Selected(attributes, l.planOf(m), &l.diagnostics)
}

// parseBodies parses every body outside the standard library, because a syntax error counts even
// in source that is excluded or never reached.
func (s *session) parseBodies(modules []*module) error {
	var trees []*ast.File
	for _, m := range modules {
		if !m.Library && s.options.editing == nil { // for an editor, that is done file by file
			trees = append(trees, m.trees...)
		}
	}
	return s.inParallel(len(trees), func(index int) { parse.Bodies(trees[index], &s.diagnostics) })
}
