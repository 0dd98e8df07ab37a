package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// stream frames messages. It answers the malformed ones itself, because the connection would end at the first.
type stream struct {
	in    *bufio.Reader
	ended func() // is called at the end of the input, and returns when all has been answered

	writing sync.Mutex
	out     io.Writer
}

// WriteObject implements jsonrpc2.ObjectStream.
func (s *stream) WriteObject(message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(data), data)
	return err
}

// ReadObject implements jsonrpc2.ObjectStream.
func (s *stream) ReadObject(message any) error {
	for {
		data, err := s.readFrame()
		if err != nil {
			s.ended()
			return err
		}
		id, problem := validate(data)
		if problem == nil && json.Unmarshal(data, message) == nil {
			return nil
		}
		if problem != nil {
			_ = s.WriteObject(object{"jsonrpc": "2.0", "id": id, "error": problem}) // the input ends too if the client has gone
		}
	}
}

// Close implements jsonrpc2.ObjectStream. The streams belong to the caller.
func (s *stream) Close() error { return nil }

// readFrame returns no data for a header without a length. The length may follow the remains of such a message.
func (s *stream) readFrame() ([]byte, error) {
	const key = "content-length:"
	length, hasHeader := int64(0), false
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if line = strings.ToLower(strings.TrimSpace(line)); line == "" && hasHeader {
			break
		}
		if at := strings.LastIndex(line, key); at >= 0 {
			length, _ = strconv.ParseInt(strings.TrimSpace(line[at+len(key):]), 10, 64)
		}
		hasHeader = hasHeader || line != ""
	}
	const longest = 1 << 30
	if length < 0 || length > longest {
		return nil, nil
	}
	var data bytes.Buffer
	_, err := io.CopyN(&data, s.in, length)
	return data.Bytes(), err
}

// validate says what is wrong with a message that is neither a request nor a response, and gives its id if it has one.
func validate(data []byte) (json.RawMessage, *jsonrpc2.Error) {
	if !json.Valid(data) {
		return nil, refusal(jsonrpc2.CodeParseError, "the message is not JSON, or its `Content-Length` is missing or wrong")
	}
	var parts struct{ ID, Method, Result, Error json.RawMessage }
	if json.Unmarshal(data, &parts) != nil {
		return nil, refusal(jsonrpc2.CodeInvalidRequest, "a message is one JSON object")
	}
	var id jsonrpc2.ID
	isResponse := parts.Result != nil || parts.Error != nil
	switch {
	case parts.Method == nil && isResponse:
		return nil, nil
	case parts.ID != nil && string(parts.ID) != "null" && json.Unmarshal(parts.ID, &id) != nil:
		return nil, refusal(jsonrpc2.CodeInvalidRequest, "an id is a string, or a whole number from 0 up")
	case isResponse || !bytes.HasPrefix(parts.Method, []byte(`"`)):
		return parts.ID, refusal(jsonrpc2.CodeInvalidRequest, "a request has a `method`, which is a string, and no result")
	}
	return nil, nil
}

// The error codes that LSP adds to those of JSON-RPC.
const (
	codeNotInitialized = -32002
	codeCancelled      = -32800
	codeFailed         = -32803
)

func refusal(code int64, format string, args ...any) *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// lenient is a part of a message that clients fill in as they please. What does not fit stays zero.
type lenient[T any] struct{ value T }

// UnmarshalJSON implements json.Unmarshaler.
func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &l.value)
	return nil
}
