package svd

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// element is an item, such as a register, or a property of one, such as its size.
type element struct {
	tag, text   string
	derivedFrom string
	start, end  int // of its opening tag
	parent      *element
	properties  []*element // the first of each tag
	members     []*element // the items in it, without the lists around them

	resolution resolution
	base       *element
	byName     map[string]*element
}

// own returns a property that is written in the element itself, or nil.
func (e *element) own(tag string) *element {
	for _, property := range e.properties {
		if property.tag == tag {
			return property
		}
	}
	return nil
}

// get returns a property, which may come from what the element is derived from, or nil.
func (e *element) get(tag string) *element {
	for ; e != nil; e = e.base {
		if property := e.own(tag); property != nil && (property.text != "" || property.properties != nil) {
			return property
		}
	}
	return nil
}

// value returns the text of a property, or "".
func (e *element) value(tag string) string {
	if property := e.get(tag); property != nil {
		return property.text
	}
	return ""
}

// name returns the element's own name.
func (e *element) name() string {
	if property := e.own("name"); property != nil {
		return property.text
	}
	return ""
}

// String names an item in a message.
func (e *element) String() string {
	kind := e.tag
	switch kind {
	case "enumeratedValue":
		kind = "value"
	case "enumeratedValues":
		kind = "list of values"
	}
	if e.name() == "" {
		return "this " + kind
	}
	return "the " + kind + " " + quoted(e.name())
}

// role is what an element is to the one around it.
type role uint8

const (
	ignored role = iota
	property
	member
	list // its members count as its parent's
)

func roleOf(parent, tag string) role {
	switch parent + "/" + tag {
	case "device/peripherals", "peripheral/registers", "register/fields":
		return list
	case "device/peripheral", "peripheral/register", "peripheral/cluster", "peripheral/interrupt", "cluster/register",
		"cluster/cluster", "register/field", "field/enumeratedValues", "enumeratedValues/enumeratedValue":
		return member
	}
	switch tag {
	case "name", "description", "version", "vendor", "licenseText", "addressUnitBits", "width",
		"cpu", "endian", "mpuPresent", "fpuPresent", "fpuDP", "nvicPrioBits",
		"groupName", "baseAddress", "addressOffset", "alternateGroup", "dim", "dimIncrement", "dimIndex",
		"size", "access", "resetValue", "modifiedWriteValues", "readAction",
		"bitOffset", "bitWidth", "lsb", "msb", "bitRange", "value", "isDefault":
		return property
	}
	return ignored
}

// readText returns the content of a file as UTF-8.
func (r *reader) readText(name string, input io.Reader) (string, bool) {
	buffered := bufio.NewReader(input)
	var err error
	var data []byte
	input = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the next read
		input, err = gzip.NewReader(buffered)
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(input, maxBytes+1))
	}
	if len(data) > maxBytes {
		r.exceed(nil, "`%s` holds more than %d MiB", name, maxBytes>>20)
		return "", false
	}
	if err == nil {
		// Whatever they declare, vendors' files that are not Unicode come from Windows.
		fallback := encoding.Nop
		if !utf8.Valid(data) {
			fallback = charmap.Windows1252
		}
		data, _, err = transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), data)
	}
	if err != nil {
		r.errorf(diag.InvalidSVD, nil, "cannot read `%s`: %v", name, err)
	}
	return string(data), err == nil
}

// openElement is an element whose end is still to come.
type openElement struct {
	*element // nil if it is ignored; for a list, the item around it
	role     role
	content  []byte
}

// parse returns the `device` element, or nil.
func (r *reader) parse(name string, input io.Reader) *element {
	text, ok := r.readText(name, input)
	if !ok {
		return nil
	}
	r.file = new(source.FileSet).Add(name, text)
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var stack []openElement
	for count := 0; !r.failed; {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		end := int(decoder.InputOffset())
		switch token := token.(type) {
		case nil:
			r.rejectXML(err, end)
		case xml.StartElement:
			e := &element{tag: token.Name.Local, start: start, end: end}
			if at := slices.IndexFunc(token.Attr, func(a xml.Attr) bool { return a.Name.Local == "derivedFrom" }); at >= 0 {
				e.derivedFrom = strings.TrimSpace(token.Attr[at].Value)
			}
			if count++; count > maxElements {
				r.exceed(e, "the file has more than %d elements", maxElements)
			}
			stack = append(stack, r.open(e, stack))
		case xml.CharData:
			if top := len(stack) - 1; top >= 0 && stack[top].role == property {
				stack[top].content = append(stack[top].content, token...)
			}
		case xml.Comment:
			if len(stack) == 0 && r.notice == "" {
				r.notice = string(token)
			}
		case xml.EndElement:
			closed := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; len(stack) == 0 {
				return closed.element
			}
			if closed.role == property {
				r.setText(closed.element, bytes.TrimSpace(closed.content))
			}
		}
	}
	return nil
}

func (r *reader) open(e *element, stack []openElement) openElement {
	switch {
	case len(stack) == 0:
		if e.derivedFrom = ""; e.tag != "device" {
			r.errorf(diag.InvalidSVD, e, "this is no SVD file: it starts with %s, and not with `<device>`", quoted("<"+e.tag+">"))
		}
		return openElement{element: e, role: member}
	case len(stack) >= maxNesting:
		r.exceed(e, "elements nest more than %d deep", maxNesting)
	}
	if e.parent = stack[len(stack)-1].element; e.parent == nil {
		return openElement{}
	}
	switch role := roleOf(e.parent.tag, e.tag); {
	case role == list:
		return openElement{element: e.parent, role: list}
	case role == member:
		e.parent.members = append(e.parent.members, e)
		return openElement{element: e, role: member}
	case role == property && e.parent.own(e.tag) == nil:
		e.parent.properties = append(e.parent.properties, e)
		return openElement{element: e, role: property}
	}
	return openElement{}
}

// setText bounds the text of a property, since arrays repeat it.
func (r *reader) setText(e *element, content []byte) {
	switch {
	case e.tag == "description":
		e.text = plainText(string(content))
	case e.tag == "licenseText" || e.tag == "dimIndex" || len(content) <= maxNameBytes:
		e.text = string(content)
	case e.tag == "vendor" || e.tag == "version":
	default:
		r.exceed(e, "`<%s>` holds more than %d bytes", e.tag, maxNameBytes)
	}
}

func (r *reader) rejectXML(err error, offset int) {
	at := &element{start: max(offset-1, 0), end: offset}
	if errors.Is(err, io.EOF) {
		r.errorf(diag.InvalidSVD, &element{}, "this is no SVD file: it has no `<device>` element")
	} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		r.errorf(diag.InvalidSVD, at, "the XML is malformed: %.200s", syntax.Msg)
	} else {
		r.errorf(diag.InvalidSVD, at, "the XML is malformed: %.200s", strings.TrimPrefix(err.Error(), "xml: "))
	}
}
