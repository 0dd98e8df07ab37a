package testrun

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
)

// A frame is frameStart, a kind, a decimal number and fields of text, with fieldStart before each
// field and frameEnd after the last. UTF-8 text holds none of these bytes.
const (
	frameStart = "\xFC\xFDtest1"
	fieldStart = 0xFE
	frameEnd   = 0xFF
)

type frameKind byte

// The kinds, in the order of the library's `_Frame`. Unless it says otherwise, the number is a site.
const (
	testFrame    frameKind = 'A' + iota // the index of the test that starts
	subtestFrame                        // the name
	endFrame                            // the outcome
	faultFrame                          // a piece of the report of a panic
	logFrame
	skipFrame
	failureFrame
	expectationFrame
	requirementFrame
	unequalFrame // the message, then the two values
	errorFrame
	absenceFrame
	invalidSubtestFrame
)

type frame struct {
	kind   frameKind
	number int32
	fields [3]string
}

// decoder takes a program's output apart, however that is cut into pieces.
type decoder struct {
	onOutput func([]byte)
	onFrame  func(frame)

	matched int    // how much of frameStart has been seen
	body    []byte // of the frame so far
}

// Write implements io.Writer.
func (d *decoder) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		switch next := rest[0]; {
		case next == frameStart[0]:
			// A frame that is still open was cut short by a fault.
			d.flush()
			d.matched, rest = 1, rest[1:]
		case d.matched == len(frameStart):
			if rest = rest[1:]; next == frameEnd {
				d.finishFrame()
			} else {
				d.body = append(d.body, next)
			}
		case d.matched > 0 && next == frameStart[d.matched]:
			d.matched, rest = d.matched+1, rest[1:]
		default:
			d.flush()
			size := bytes.IndexByte(rest, frameStart[0])
			if size < 0 {
				size = len(rest)
			}
			d.onOutput(rest[:size])
			rest = rest[size:]
		}
	}
	return len(data), nil
}

// flush passes on what only looked like the start of a frame, and drops an unfinished one.
func (d *decoder) flush() {
	if d.matched > 0 && d.matched < len(frameStart) {
		d.onOutput([]byte(frameStart[:d.matched]))
	}
	d.matched, d.body = 0, d.body[:0]
}

func (d *decoder) finishFrame() {
	defer d.flush()
	parts := bytes.SplitN(d.body, []byte{fieldStart}, len(frame{}.fields)+1)
	if len(parts[0]) == 0 {
		return
	}
	number, err := strconv.ParseUint(string(parts[0][1:]), 10, 31)
	if err != nil {
		return
	}
	decoded := frame{kind: frameKind(parts[0][0]), number: int32(number)}
	for i, part := range parts[1:] {
		decoded.fields[i] = string(part)
	}
	d.onFrame(decoded)
}

// settingsMark is the first words of the library's `_settings`, in the byte order of every target.
const settingsMark = "\xF9\x5E\x1F\x8C\x42\xFB\xA7\xD3\xE5\x90\xFA\x6B\x7D\x27\xC4\xF8\x00\x00\x00\x00\x00\x00\x00\x00"

// Members of the library's `_Mode`.
const (
	framed uint32 = 1 + iota
	framedUntilFailure
)

// configure returns a copy of the suite's image that starts at the test with that index, or else a variable that says so.
func (s *Suite) configure(first int, failFast bool) (image []byte, variables []string, err error) {
	mode := framed
	if failFast {
		mode = framedUntilFailure
	}
	if image = s.Image; s.IsVirtual {
		return image, []string{fmt.Sprintf("SECC_TEST_SETTINGS=%09d%09d", first, mode)}, nil
	}
	at := bytes.Index(image, []byte(settingsMark))
	if at < 0 || at != bytes.LastIndex(image, []byte(settingsMark)) {
		return nil, nil, errors.New("the program does not hold the harness's settings exactly once")
	}
	image = bytes.Clone(image)
	settings := image[at+len(settingsMark)-8:]
	binary.LittleEndian.PutUint32(settings, uint32(first))
	binary.LittleEndian.PutUint32(settings[4:], mode)
	return image, nil, nil
}
