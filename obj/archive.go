package obj

// Archives are in the format of System V and GNU ar: members with text headers, of which `/` is an
// index of symbols and `//` holds the names that are too long for a header.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/elfwrite"
)

const (
	archiveMagic      = "!<arch>\n"
	thinArchiveMagic  = "!<thin>\n"
	memberHeaderBytes = 60
	memberNameBytes   = 16
	memberSizeOffset  = 48
	memberHeaderEnd   = "`\n"
)

// IsArchive reports whether data starts as an archive does.
func IsArchive(data []byte) bool {
	return bytes.HasPrefix(data, []byte(archiveMagic)) || bytes.HasPrefix(data, []byte(thinArchiveMagic))
}

// ReadArchive parses the objects of an archive, and names each `name(member)`. It takes their
// symbols from the objects themselves, so an archive needs no index. They share memory with data.
func ReadArchive(name string, data []byte) ([]*File, error) {
	rest, ok := bytes.CutPrefix(data, []byte(archiveMagic))
	if !ok && IsArchive(data) {
		return nil, fmt.Errorf("%s: thin archives are not supported", name)
	} else if !ok {
		return nil, fmt.Errorf("%s: not an archive", name)
	}
	var files []*File
	var longNames string
	for len(rest) > 0 {
		member, contents, err := readMember(&rest, longNames)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: damaged archive: %w", name, err)
		case member == "//":
			longNames = string(contents)
		case member != "/" && member != "/SYM64/" && !strings.HasPrefix(member, "__.SYMDEF"):
			f, err := Read(name+"("+member+")", contents)
			if err != nil {
				return nil, err
			}
			files = append(files, f)
		}
	}
	return files, nil
}

func readMember(rest *[]byte, longNames string) (name string, contents []byte, err error) {
	if len(*rest) < memberHeaderBytes {
		return "", nil, errors.New("a header is cut short")
	}
	header, body := string((*rest)[:memberHeaderBytes]), (*rest)[memberHeaderBytes:]
	sizeText, ended := strings.CutSuffix(header[memberSizeOffset:], memberHeaderEnd)
	size, err := strconv.ParseUint(strings.TrimRight(sizeText, " "), 10, 64)
	if err != nil || !ended {
		return "", nil, errors.New("invalid header")
	} else if size > uint64(len(body)) {
		return "", nil, errors.New("a member is cut short")
	}
	contents, *rest = body[:size], body[min(size+size%2, uint64(len(body))):]
	name = strings.TrimRight(header[:memberNameBytes], " ")
	if digits, ok := strings.CutPrefix(name, "#1/"); ok { // BSD ar puts a long name before the contents
		length, err := strconv.ParseUint(digits, 10, 64)
		if err != nil || length > size {
			return "", nil, errors.New("invalid long name")
		}
		return strings.TrimRight(string(contents[:length]), "\x00"), contents[length:], nil
	}
	digits, special := strings.CutPrefix(name, "/")
	if offset, err := strconv.ParseUint(digits, 10, 64); special && err == nil {
		if offset >= uint64(len(longNames)) {
			return "", nil, errors.New("invalid long name")
		}
		name, _, _ = strings.Cut(longNames[offset:], "\n")
	} else if special {
		return name, contents, nil
	}
	return strings.TrimSuffix(name, "/"), contents, nil
}

// WriteArchive returns an archive of objects, with an index of their symbols. Each member is named
// by the last element of its file's name. Times, owners and modes are fixed.
func WriteArchive(files []*File) ([]byte, error) {
	var members, longNames, symbolNames []byte
	var symbolOffsets []int // within members
	for _, f := range files {
		contents, err := Write(f)
		if err != nil {
			return nil, err
		}
		name := path.Base(strings.ReplaceAll(f.Name, `\`, "/")) + "/"
		if f.Name == "" || name == "//" || strings.Contains(name, "\n") {
			return nil, fmt.Errorf("%q cannot name a member of an archive", f.Name)
		}
		if len(name) > memberNameBytes || strings.HasPrefix(name, "#1/") {
			name, longNames = "/"+strconv.Itoa(len(longNames)), append(append(longNames, name...), '\n')
		}
		for _, s := range f.Symbols {
			if s.Binding != elf.STB_LOCAL && s.Section != Undefined {
				symbolOffsets, symbolNames = append(symbolOffsets, len(members)), append(append(symbolNames, s.Name...), 0)
			}
		}
		members = appendMember(members, name, contents)
	}
	var names []byte
	if len(longNames) > 0 {
		names = appendMember(nil, "//", longNames)
	}
	symbolNames = append(symbolNames, make([]byte, len(symbolNames)%2)...)
	start := len(archiveMagic) + memberHeaderBytes + 4*(1+len(symbolOffsets)) + len(symbolNames) + len(names)
	if uint64(start)+uint64(len(members)) > elfwrite.MaxFileBytes {
		return nil, elfwrite.ErrTooLarge
	}
	index := binary.BigEndian.AppendUint32(nil, uint32(len(symbolOffsets)))
	for _, offset := range symbolOffsets {
		index = binary.BigEndian.AppendUint32(index, uint32(start+offset))
	}
	archive := appendMember([]byte(archiveMagic), "/", append(index, symbolNames...))
	return append(append(archive, names...), members...), nil
}

func appendMember(archive []byte, name string, contents []byte) []byte {
	const time, owner, group, mode = 0, 0, 0, 0o644
	// The name is padded by bytes, not by characters as fmt would.
	archive = append(append(archive, name...), strings.Repeat(" ", memberNameBytes-len(name))...)
	archive = fmt.Appendf(archive, "%-12d%-6d%-6d%-8o%-10d%s", time, owner, group, mode, len(contents), memberHeaderEnd)
	return append(append(archive, contents...), "\n"[:len(contents)%2]...)
}
