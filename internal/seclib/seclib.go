// Package seclib reads and writes `.seclib` files: the checked sources of a library, as selected
// for one plan.
//
// A file is the eight bytes of the magic, the format's version as a little-endian uint32, and one
// zstd frame with a checksum. The frame holds a Library as JSON.
package seclib

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/secc-lang/secc/platform"
)

// Extension ends the name of a library's file.
const Extension = ".seclib"

const (
	magic      = "\x89SECLIB\n"
	version    = 1
	headerSize = len(magic) + 4

	// maxContentBytes and windowBytes bound what a file can make its reader allocate.
	maxContentBytes = 256 << 20
	windowBytes     = 8 << 20
)

// Tag says which plans may use a library.
type Tag struct {
	Platform string `json:"platform"`
	Layout   string `json:"layout"` // fingerprints
	ABI      string `json:"abi"`
}

func (t Tag) String() string {
	return fmt.Sprintf("%s (layout %.12s, abi %.12s)", t.Platform, t.Layout, t.ABI)
}

// Library is the content of a file.
type Library struct {
	Name       string               `json:"name"`
	Project    string               `json:"project"` // its UUID; empty without a manifest
	Version    string               `json:"version"`
	Tag        Tag                  `json:"tag"`
	ABI        string               `json:"abi"`        // the name of what the tag hashes, for messages
	Parameters []platform.Parameter `json:"parameters"` // those that it was checked with
	Modules    []Module             `json:"modules"`
}

// Module is the selected files of one module.
type Module struct {
	Path  string `json:"path"`
	Files []File `json:"files"`
}

// File is one source file, named without its folder.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Is reports whether data starts as a library does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// ErrTooLarge refuses a library that could not be read back.
var ErrTooLarge = errors.New("a library's source is limited to 256 MiB")

// Write returns the file of a library. Equal libraries give equal bytes.
func Write(library *Library) ([]byte, error) {
	var content bytes.Buffer
	text := json.NewEncoder(&content)
	text.SetEscapeHTML(false)
	if err := text.Encode(library); err != nil {
		return nil, err
	}
	if content.Len() > maxContentBytes {
		return nil, ErrTooLarge
	}
	return pack(content.Bytes())
}

func pack(content []byte) ([]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(true), zstd.WithWindowSize(windowBytes))
	if err != nil {
		return nil, err
	}
	file := encoder.EncodeAll(content, binary.LittleEndian.AppendUint32([]byte(magic), version))
	return file, encoder.Close()
}

// Read returns the library in a file. Its errors complete the sentence "cannot use the file: ...".
func Read(data []byte) (*Library, error) { return read(data, maxContentBytes) }

func read(data []byte, limit int) (*Library, error) {
	if !Is(data) {
		return nil, errors.New("it is not a Sec library")
	}
	if len(data) <= headerSize {
		return nil, errors.New("it is cut short")
	}
	if written := binary.LittleEndian.Uint32(data[len(magic):]); written != version {
		return nil, fmt.Errorf("it has format version %d, and this secc reads version %d", written, version)
	}
	decoder, err := zstd.NewReader(bytes.NewReader(data[headerSize:]), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	content, err := io.ReadAll(io.LimitReader(decoder, int64(limit)+1))
	if len(content) > limit {
		return nil, ErrTooLarge
	}
	library := &Library{}
	if err == nil {
		err = json.Unmarshal(content, library)
	}
	if err == nil {
		err = library.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%v)", err)
	}
	return library, nil
}

func (l *Library) validate() error {
	if l.Name == "" || l.Tag.Platform == "" {
		return errors.New("it has no name or no tag")
	}
	for _, parameter := range l.Parameters {
		if !isWellFormed(parameter) {
			return fmt.Errorf("the parameter %q has no valid value", parameter.Name)
		}
	}
	seen := map[string]bool{}
	for _, module := range l.Modules {
		if module.Path == "" || seen[module.Path] || len(module.Files) == 0 {
			return fmt.Errorf("the module %q is nameless, repeated or empty", module.Path)
		}
		seen[module.Path] = true
		for _, file := range module.Files {
			if file.Name == "" || strings.Contains(file.Name, "/") {
				return fmt.Errorf("%q is not the name of a file", file.Name)
			}
		}
	}
	return nil
}

func isWellFormed(parameter platform.Parameter) bool {
	switch text := parameter.Text; parameter.Kind {
	case platform.BoolParameter:
		return text == "true" || text == "false"
	case platform.IntegerParameter:
		digits := strings.TrimPrefix(text, "-")
		return digits != "" && strings.Trim(digits, "0123456789") == ""
	case platform.FloatParameter:
		_, err := strconv.ParseFloat(text, 64)
		return err == nil
	}
	return parameter.Kind == platform.StringParameter
}
