package lsp

import (
	"net/url"
	"path/filepath"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
)

const byteOrderMark = "\uFEFF"

// document is a text, which turns offsets into the client's positions and back.
type document struct {
	path, uri   string
	text        string
	version     *int // nil unless it is open
	countsBytes bool
	lineStarts  []int // nil until they are needed
}

func isSource(path string) bool { return filepath.Ext(path) == ".sec" }

// pathOf gives a buffer that is no file a path in a folder that does not exist.
func pathOf(uri string) (string, error) {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil || parsed.Scheme == "":
		return "", refusal(jsonrpc2.CodeInvalidParams, "%q is not the URI of a document", uri)
	case parsed.Scheme != "file":
		return filepath.Abs(filepath.Join(string(filepath.Separator), "<unsaved>", strings.TrimSuffix(url.QueryEscape(uri), ".sec")+".sec"))
	}
	path := filepath.FromSlash(parsed.Path)
	if len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	} else if host := filepath.FromSlash("//" + parsed.Host); parsed.Host != "" && filepath.VolumeName(host+path) != "" {
		path = host + path
	}
	return filepath.Abs(path)
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (s *server) pathOf(params documentParams) (string, error) {
	path, err := pathOf(params.TextDocument.URI)
	return s.library.nameOf(path), err
}

// documentAt returns an open document, or else what is on disk, or else an empty one.
func (s *server) documentAt(path string) *document {
	if open := s.documents[path]; open != nil {
		return open
	}
	data, _ := disk.Read(path, disk.MaxTextBytes)
	return &document{path: path, uri: uriOf(path), text: string(data), countsBytes: s.countsBytes}
}

// view is a file of a program, as the client knows it.
type view struct {
	*document
	file *source.File
}

// viewOf writes a file of the library to disk. It reports false if the client cannot open the file.
func (s *server) viewOf(program *inspect.Program, file *source.File) (view, bool) {
	path := program.Paths[file]
	if open := s.documents[path]; open != nil && open.text == file.Text {
		return view{open, file}, true
	}
	shown := path
	if inspect.InLibrary(path) {
		shown = s.library.show(path, file.Text)
	}
	if shown == "" {
		return view{}, false
	}
	return view{&document{path: path, uri: uriOf(shown), text: file.Text, countsBytes: s.countsBytes}, file}, true
}

func (v view) spanRange(span source.Span) textRange {
	return v.rangeOf(v.file.Offset(span.Start), v.file.Offset(span.End))
}

func (s *server) open(params documentParams) error {
	path, err := s.pathOf(params)
	if err == nil {
		given := params.TextDocument
		s.documents[path] = &document{path: path, uri: given.URI, text: given.Text, version: &given.Version, countsBytes: s.countsBytes}
		s.outdate()
	}
	return err
}

func (s *server) change(params changeParams) error {
	path, err := s.pathOf(params.documentParams)
	open := s.documents[path]
	if err != nil || open == nil {
		return refusal(jsonrpc2.CodeInvalidParams, "%q is not open", params.TextDocument.URI)
	}
	for _, change := range params.ContentChanges {
		text := change.Text
		if change.Range != nil {
			start := open.offsetOf(change.Range.Start)
			text = open.text[:start] + text + open.text[max(start, open.offsetOf(change.Range.End)):]
		}
		open.text, open.lineStarts = text, nil
	}
	open.version = &params.TextDocument.Version
	s.outdate()
	return nil
}

func (s *server) close(params documentParams) error {
	path, err := s.pathOf(params)
	delete(s.documents, path)
	s.outdate()
	return err
}

// lines leaves out the byte-order mark of a file on disk, as editors do.
func (d *document) lines() []int {
	if d.lineStarts != nil {
		return d.lineStarts
	}
	if d.lineStarts = []int{0}; d.version == nil && strings.HasPrefix(d.text, byteOrderMark) {
		d.lineStarts[0] = len(byteOrderMark)
	}
	for i := range len(d.text) {
		if b := d.text[i]; b == '\n' || b == '\r' && !strings.HasPrefix(d.text[i+1:], "\n") {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	return d.lineStarts
}

// lineEnd returns the offset of the first line break from an offset on.
func lineEnd(text string, offset int) int {
	if at := strings.IndexAny(text[offset:], "\r\n"); at >= 0 {
		return offset + at
	}
	return len(text)
}

func lineStart(text string, offset int) int { return strings.LastIndexAny(text[:offset], "\r\n") + 1 }

// width measures text in the client's units.
func (d *document) width(text string) (units int) {
	if d.countsBytes {
		return len(text)
	}
	for _, scalar := range text {
		units += utf16.RuneLen(scalar)
	}
	return units
}

// advance goes along a line, counted from 0, while units are left. It stops at the end of the line or of the text.
func (d *document) advance(line, units int64, width func(string) int) int {
	if line >= int64(len(d.lines())) {
		return len(d.text)
	}
	offset := d.lines()[line]
	for end := lineEnd(d.text, offset); offset < end; {
		_, size := utf8.DecodeRuneInString(d.text[offset:])
		if units -= int64(width(d.text[offset : offset+size])); units < 0 {
			break
		}
		offset += size
	}
	return offset
}

func (d *document) offsetOf(at position) int {
	return d.advance(int64(at.Line), int64(at.Character), d.width)
}

func (d *document) offsetOfPoint(at diag.Point) int {
	if at.Line <= 1 && d.lines()[0] == 0 && strings.HasPrefix(d.text, byteOrderMark) {
		at.Column++
	}
	return d.advance(int64(max(at.Line-1, 0)), int64(at.Column-1), utf8.RuneCountInString)
}

func (d *document) positionOf(offset int) position {
	starts := d.lines()
	offset = max(starts[0], min(offset, len(d.text)))
	line := sort.SearchInts(starts, offset+1) - 1
	return position{uint32(line), uint32(d.width(d.text[starts[line]:offset]))}
}

func (d *document) rangeOf(start, end int) textRange {
	return textRange{d.positionOf(start), d.positionOf(end)}
}

// cursor is a place in a document.
type cursor struct {
	*document
	offset int
}

func (s *server) cursorAt(params positionParams) (cursor, error) {
	path, err := s.pathOf(params.documentParams)
	if err != nil {
		return cursor{}, err
	}
	if params.Position == nil {
		return cursor{}, refusal(jsonrpc2.CodeInvalidParams, "the request has no `position`")
	}
	at := s.documentAt(path)
	return cursor{at, at.offsetOf(*params.Position)}, nil
}
