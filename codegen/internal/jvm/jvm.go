// Package jvm writes a program as a runnable jar.
package jvm

import (
	"archive/zip"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/secc-lang/secc/codegen/internal/jvm/classfile"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

var (
	//go:embed machine.jasm
	machineText string
	//go:embed host.jasm
	hostText string
)

// The classes that every jar has.
const (
	machineClass = "sec/Machine"
	hostClass    = "sec/Host"
	programClass = "sec/Program" // what the other two need of this program, and the fields for extra results
)

const (
	hostPrefix = "secc_host_"

	firstAddress  = 4096
	firstFunction = 1 << 40 // outside the memory
	largestData   = 1 << 30

	// classWeight is the expressions in a class, each of which can add about six constants.
	classWeight = 8000
	longestName = 200
)

// New returns the back end.
func New(*platform.Plan) *portable.Backend {
	rules := portable.LegalRules(ssa.I64, portable.Spelled(&spellings)...)
	rules.Native[ssa.OpMulHighS] = legalize.Types(ssa.I64)
	return &portable.Backend{
		Legal: rules, EvaluatesInOrder: true, Write: write,
		Supplies: func(symbol string) bool {
			name, isHosts := strings.CutPrefix(symbol, hostPrefix)
			return isHosts && strings.Contains(hostText, "\n.static "+name+"(")
		},
	}
}

type writer struct {
	*portable.Program
	classes   []*classfile.Class
	program   *classfile.Class
	homes     map[ssa.Symbol]*classfile.Class
	methods   map[ssa.Symbol]classfile.Member
	addresses map[ssa.Symbol]int64
	dataBytes int64

	taken       map[ssa.Symbol]bool // the functions whose address is
	dispatchers map[string]classfile.Member
	fields      map[string]bool
}

func write(p *portable.Program) ([]byte, error) {
	if _, _, isProgram := p.Entries(); !isProgram {
		return nil, fmt.Errorf("a jar needs the exported functions %s and %s", entrypoint.Start, entrypoint.Fault)
	}
	w := &writer{
		Program: p, homes: map[ssa.Symbol]*classfile.Class{}, methods: map[ssa.Symbol]classfile.Member{}, addresses: map[ssa.Symbol]int64{},
		taken: map[ssa.Symbol]bool{}, dispatchers: map[string]classfile.Member{}, fields: map[string]bool{},
	}
	w.program = w.newClass(programClass)
	w.placeFunctions()
	w.placeData()
	if w.dataBytes > largestData {
		return nil, &report.Refusal{Function: "main", Reason: "has more than 1 GiB of statics, which the back end `jvm` cannot hold"}
	}
	data := w.dataImage()
	for _, f := range p.Functions {
		if err := w.writeFunction(f); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(w.writeSupport(), w.writeEntries(), w.writeDispatchers()); err != nil {
		return nil, err
	}
	return w.jar(data)
}

func (w *writer) newClass(name string) *classfile.Class {
	w.classes = append(w.classes, classfile.NewClass(name))
	return w.classes[len(w.classes)-1]
}

// javaName replaces the characters that a method or a class may not have in its name.
func javaName(name string) string {
	runes := []rune(name)
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`.;[]/\<>:`, r) {
			return '_'
		}
		return r
	}, string(runes[:min(len(runes), longestName)]))
}

// placeFunctions gives each source file its classes, since a class can name only one.
func (w *writer) placeFunctions() {
	open, weights, names := map[string]*classfile.Class{}, map[*classfile.Class]int{}, map[classfile.Member]bool{}
	for _, f := range w.Functions {
		file, weight := report.FileName(w.Module, f.Source.Positions[f.Source.Pos].File), 0
		f.Walk(func(*portable.Expression) { weight++ })
		class := open[file]
		if class == nil || weights[class]+weight > classWeight {
			class = w.newClass(fmt.Sprintf("sec/%s$%d", javaName(strings.TrimSuffix(path.Base(file), path.Ext(file))), len(w.classes)))
			class.SourceFile, open[file] = file, class
		}
		method := classfile.Member{Class: class.Name, Name: javaName(w.Module.Symbols[f.Symbol].Name), Descriptor: descriptor(f.Signature)}
		for names[method] {
			method.Name += fmt.Sprint("$", f.Symbol)
		}
		w.homes[f.Symbol], w.methods[f.Symbol], names[method], weights[class] = class, method, true, weights[class]+weight
	}
}

// placeData puts what is all zeros last, where the jar need not hold it.
func (w *writer) placeData() {
	for _, wantsZeros := range []bool{false, true} {
		for _, symbol := range w.Data {
			if data := w.Module.Symbols[symbol].Data; (len(data.Bytes)+len(data.Addresses) == 0) == wantsZeros && w.dataBytes <= largestData {
				w.addresses[symbol] = mach.AlignUp(firstAddress+w.dataBytes, max(data.Alignment, 1))
				w.dataBytes = w.addresses[symbol] - firstAddress + max(data.Size, 1)
			}
		}
	}
	w.dataBytes = mach.AlignUp(w.dataBytes, firstAddress)
}

func (w *writer) address(symbol ssa.Symbol) int64 {
	if w.Module.Symbols[symbol].Kind == ssa.DataSymbol {
		return w.addresses[symbol]
	}
	w.taken[symbol] = true
	return firstFunction + int64(symbol)
}

func (w *writer) dataImage() (image []byte) {
	put := func(address int64, bytes []byte) {
		if at := int(address - firstAddress); len(bytes) > 0 {
			image = append(image, make([]byte, max(at+len(bytes)-len(image), 0))...)
			copy(image[at:], bytes)
		}
	}
	for _, symbol := range w.Data {
		data := w.Module.Symbols[symbol].Data
		put(w.addresses[symbol], data.Bytes)
		for _, held := range data.Addresses {
			put(w.addresses[symbol]+held.Offset, binary.LittleEndian.AppendUint64(nil, uint64(w.address(held.Symbol)+held.Addend)))
		}
	}
	return image
}

func (w *writer) jar(data []byte) ([]byte, error) {
	files := map[string][]byte{"META-INF/MANIFEST.MF": []byte("Manifest-Version: 1.0\r\nMain-Class: sec.Machine\r\n\r\n"), "sec/data": data}
	for _, class := range w.classes {
		var err error
		if files[class.Name+".class"], err = class.Bytes(); err != nil {
			return nil, &report.Refusal{Function: class.Name, Reason: "is " + err.Error()}
		}
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	compressor, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { compressor.Reset(to); return compressor, nil })
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 2, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = entry.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return jar.Bytes(), err
}
