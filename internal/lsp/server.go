// Package lsp is the language server.
//
// One goroutine reads messages into a queue, and another answers them in order, so that each
// answer is about the text that the client had when it asked. Diagnostics are worked out whenever
// the queue is empty, and a check is abandoned as soon as an edit arrives.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/internal/inspect"
)

// Options describe a server.
type Options struct {
	Workspace inspect.Workspace
	Variant   string // until the client chooses another
	Version   string
	Cache     string // the folder below which the library's files are shown; empty for a temporary one
}

// ErrNoShutdown says that the client has left without the request `shutdown`.
var ErrNoShutdown = errors.New("the client left without a shutdown")

type server struct {
	Options
	conn     *jsonrpc2.Conn
	handlers map[string]handler

	queue     chan *jsonrpc2.Request // nil ends it
	edits     atomic.Int64           // how many of those in the queue outdate a check
	cancelled sync.Map               // whether each request in the queue has been, by id

	isInitialized, isShutDown bool
	countsBytes               bool // positions are in UTF-8, not UTF-16
	refreshesTokens           bool
	roots                     []string

	documents map[string]*document // the open ones, by path
	programs  map[string]*inspect.Program
	latest    *inspect.Program // also answers for the library's files
	library   library

	isStale   bool                 // the diagnostics are
	findings  map[string][]finding // by path
	published map[string]publication
	inputs    map[string]stamp
	faults    map[string]bool // those that have been shown
}

type handler func(json.RawMessage) (any, error)

// Serve speaks the protocol until the client says `exit`, or the input ends.
func Serve(in io.Reader, out io.Writer, options Options) error {
	s := &server{
		Options: options, queue: make(chan *jsonrpc2.Request, 1024), library: library{cache: options.Cache},
		documents: map[string]*document{}, programs: map[string]*inspect.Program{}, published: map[string]publication{}, faults: map[string]bool{},
	}
	s.handlers = s.methods()
	defer s.library.close()
	done := make(chan struct{})
	defer close(done)
	enqueue := func(request *jsonrpc2.Request) {
		select {
		case s.queue <- request:
		case <-done:
		}
	}
	messages := &stream{in: bufio.NewReader(in), out: out, ended: func() { enqueue(nil); <-done }}
	s.conn = jsonrpc2.NewConn(context.Background(), messages, receiver{s, enqueue}, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	if s.run(); !s.isShutDown {
		return ErrNoShutdown
	}
	return nil
}

// receiver runs in the goroutine that reads.
type receiver struct {
	*server
	enqueue func(*jsonrpc2.Request)
}

// Handle implements jsonrpc2.Handler.
func (r receiver) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var target struct{ ID jsonrpc2.ID }
	switch {
	case !request.Notif:
		r.cancelled.Store(request.ID, false)
	case request.Method == "$/cancelRequest" && request.Params != nil && json.Unmarshal(*request.Params, &target) == nil:
		r.cancelled.CompareAndSwap(target.ID, false, true)
	}
	if request.Method == didChange {
		r.edits.Add(1)
	}
	r.enqueue(request)
}

const didChange = "textDocument/didChange"

func (s *server) run() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		if len(s.queue) == 0 && s.edits.Load() == 0 {
			s.diagnose(func() bool { return s.edits.Load() > 0 })
		}
		select {
		case request := <-s.queue:
			if request == nil || request.Method == "exit" {
				return
			}
			s.answer(request)
		case <-ticker.C:
			s.watch()
		}
	}
}

func (s *server) answer(request *jsonrpc2.Request) {
	if request.Method == didChange {
		s.edits.Add(-1)
	}
	result, err := s.dispatch(request)
	problem, isRefusal := errors.AsType[*jsonrpc2.Error](err)
	if err != nil && !isRefusal {
		problem = refusal(jsonrpc2.CodeInternalError, "%v", err)
		s.reportFault(err)
	}
	// If writing fails the client has gone, and the input ends too.
	switch {
	case !request.Notif && problem != nil:
		_ = s.conn.ReplyWithError(context.Background(), request.ID, problem)
	case !request.Notif:
		_ = s.conn.Reply(context.Background(), request.ID, result)
	case problem != nil && problem.Code == jsonrpc2.CodeInvalidParams:
		s.notify("window/logMessage", message{severityError, request.Method + ": " + problem.Message})
	}
}

func (s *server) dispatch(request *jsonrpc2.Request) (result any, err error) {
	isCancelled := false
	if !request.Notif {
		state, _ := s.cancelled.LoadAndDelete(request.ID)
		isCancelled = state == true
	}
	handle, params := s.handlers[request.Method], json.RawMessage("null")
	switch {
	case !s.isInitialized && request.Method != "initialize":
		return nil, refusal(codeNotInitialized, "the first request is `initialize`")
	case s.isShutDown:
		return nil, refusal(jsonrpc2.CodeInvalidRequest, "the server has been shut down")
	case handle == nil:
		return nil, refusal(jsonrpc2.CodeMethodNotFound, "there is no method `%s`", request.Method)
	case isCancelled:
		return nil, refusal(codeCancelled, "the request has been cancelled")
	case request.Params != nil:
		params = *request.Params
	}
	if fault := s.guard(func() { result, err = handle(params) }); fault != nil {
		return nil, fmt.Errorf("in %s: %w", request.Method, fault)
	}
	return result, err
}

// guard turns a panic into an error, and drops the programs that it may have left half checked.
func (s *server) guard(work func()) (fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault, s.latest = fmt.Errorf("%v", cause), nil
			clear(s.programs)
		}
	}()
	work()
	return nil
}

// reportFault shows each bug once.
func (s *server) reportFault(fault error) {
	if summary, _, _ := strings.Cut(fault.Error(), "\n"); !s.faults[summary] {
		s.faults[summary] = true
		s.notify("window/showMessage", message{severityError, "secc: internal compiler error " + summary + ". This is a bug in secc, not in your program."})
	}
}

func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params) // if the client has gone, the input ends too
}

func method[P, R any](handle func(P) (R, error)) handler {
	return func(data json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(data, &params); err != nil {
			return nil, refusal(jsonrpc2.CodeInvalidParams, "%v", err)
		}
		return handle(params)
	}
}

func notification[P any](handle func(P) error) handler {
	return method(func(params P) (*struct{}, error) { return nil, handle(params) })
}

func (s *server) methods() map[string]handler {
	changedOnDisk := func(json.RawMessage) (any, error) { s.outdate(); return nil, nil }
	return map[string]handler{
		"initialize":                       method(s.initialize),
		"shutdown":                         s.shutdown,
		"textDocument/didOpen":             notification(s.open),
		didChange:                          notification(s.change),
		"textDocument/didClose":            notification(s.close),
		"textDocument/didSave":             changedOnDisk,
		"workspace/didChangeWatchedFiles":  changedOnDisk,
		"workspace/didChangeConfiguration": notification(s.configure),
		"workspace/executeCommand":         method(s.execute),
		"workspace/symbol":                 method(s.workspaceSymbols),
		"textDocument/documentSymbol":      method(s.documentSymbols),
		"textDocument/hover":               method(s.hover),
		"textDocument/definition":          method(s.definition),
		"textDocument/references":          method(s.references),
		"textDocument/documentHighlight":   method(s.highlights),
		"textDocument/prepareRename":       method(s.prepareRename),
		"textDocument/rename":              method(s.rename),
		"textDocument/completion":          method(s.complete),
		"textDocument/signatureHelp":       method(s.signatureHelp),
		"textDocument/codeAction":          method(s.codeActions),
		"textDocument/semanticTokens/full": method(s.tokens),

		"textDocument/semanticTokens/range": method(s.tokens),
	}
}

func (s *server) initialize(params initializeParams) (object, error) {
	if s.isInitialized {
		return nil, refusal(jsonrpc2.CodeInvalidRequest, "the server has been initialized already")
	}
	s.isInitialized, s.refreshesTokens = true, params.Capabilities.Workspace.value.SemanticTokens.RefreshSupport
	encoding := "utf-16"
	if s.countsBytes = slices.Contains(params.Capabilities.General.value.PositionEncodings, "utf-8"); s.countsBytes {
		encoding = "utf-8"
	}
	if variant := params.InitializationOptions.value.Variant; variant != nil {
		s.Variant = *variant
	}
	uris := []string{params.RootURI}
	for _, folder := range params.WorkspaceFolders {
		uris = append(uris, folder.URI)
	}
	for _, uri := range uris {
		if root, err := pathOf(uri); err == nil {
			s.roots = append(s.roots, root)
		}
	}
	const incremental = 2
	return object{
		"serverInfo": object{"name": "secc", "version": s.Version},
		"capabilities": object{
			"positionEncoding": encoding,
			"textDocumentSync": object{"openClose": true, "change": incremental, "save": object{"includeText": false}},
			"hoverProvider":    true, "definitionProvider": true, "referencesProvider": true, "documentHighlightProvider": true,
			"documentSymbolProvider": true, "workspaceSymbolProvider": true,
			"renameProvider":         object{"prepareProvider": true},
			"completionProvider":     object{"triggerCharacters": []string{".", `"`, "/"}},
			"signatureHelpProvider":  object{"triggerCharacters": []string{"(", ","}},
			"codeActionProvider":     object{"codeActionKinds": []string{quickFix, sourceAction}},
			"executeCommandProvider": object{"commands": []string{selectVariant}},
			"semanticTokensProvider": object{"legend": legend(), "full": true, "range": true},
		},
	}, nil
}

// shutdown still gives a script, which sends all its messages at once, the diagnostics that it is owed.
func (s *server) shutdown(json.RawMessage) (any, error) {
	s.diagnose(nil)
	s.isShutDown, s.inputs = true, nil
	return nil, nil
}

// outdate says that a text or the configuration has changed.
func (s *server) outdate() {
	s.isStale = true
	clear(s.programs)
}

func (s *server) state() inspect.State {
	state := inspect.State{Unsaved: map[string]string{}, Variant: s.Variant}
	for path, open := range s.documents {
		if !inspect.InLibrary(path) {
			state.Unsaved[path] = open.text
		}
	}
	return state
}

// program returns the one that holds a file, or nil.
func (s *server) program(path string) *inspect.Program {
	if inspect.InLibrary(path) {
		if s.latest == nil || s.latest.File(path) == nil {
			return nil
		}
		return s.latest
	}
	program, known := s.programs[path]
	if !known && isSource(path) {
		program = s.Workspace.Program(s.state(), path)
		s.programs[path] = program
	}
	if program != nil {
		s.latest = program
	}
	return program
}
