package ssa

import (
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/debuginfo"
)

// This file prints and parses types, globals and the records of variables.

func (p *printer) option(keyword string, value int64) {
	if value != 0 {
		p.printf(" %s %d", keyword, value)
	}
}

func (p *printer) textOption(keyword, value string) {
	if value != "" {
		p.printf(" %s %+q", keyword, value)
	}
}

func (s *scanner) textOption(keyword string) string {
	if s.accept(keyword) {
		return s.quoted()
	}
	return ""
}

func (p *printer) typeOption(number DebugTypeNumber) {
	if number != 0 {
		p.printf(" of t%d", number)
	}
}

func (s *scanner) typeOption() DebugTypeNumber {
	if s.accept("of") {
		return s.typeNumber()
	}
	return 0
}

func (s *scanner) typeNumber() DebugTypeNumber {
	name := s.name()
	digits, isType := strings.CutPrefix(name.text, "t")
	number, err := strconv.ParseInt(digits, 10, 32)
	if !isType || err != nil {
		s.fail(name, "expected a type such as `t1`, found %s", name)
	}
	return DebugTypeNumber(number)
}

func (p *printer) debugTables() {
	for i, t := range p.m.Types {
		p.printf("type t%d %s %+q", i+1, t.Kind, t.Name)
		p.textOption("key", t.Key)
		p.option("size", t.Size)
		p.option("count", t.Count)
		p.typeOption(t.Of)
		p.members(t.Members)
		p.printf("\n")
	}
	for _, global := range p.m.Globals {
		p.printf("global %+q", global.Name)
		p.typeOption(global.Type)
		p.textOption("symbol", global.Symbol)
		p.option("address", int64(global.Address))
		p.printf("\n")
	}
}

func (p *parser) debugType() {
	if at := p.token; int(p.typeNumber()) != len(p.m.Types)+1 {
		p.fail(at, "the next type is `t%d`", len(p.m.Types)+1)
	}
	p.m.Types = append(p.m.Types, DebugType{
		Kind: debuginfo.Kind(p.name().text), Name: p.quoted(), Key: p.textOption("key"),
		Size: p.option("size", 0), Count: p.option("count", 0), Of: p.typeOption(), Members: p.members(true),
	})
}

func (p *parser) global() {
	p.m.Globals = append(p.m.Globals, DebugGlobal{
		Name: p.quoted(), Type: p.typeOption(), Symbol: p.textOption("symbol"), Address: uint64(p.option("address", 0)),
	})
}

func (p *printer) members(members []DebugMember) {
	p.printIf(len(members) > 0, " (")
	for i, member := range members {
		p.printIf(i > 0, ", ")
		p.printf("%+q", member.Name)
		p.typeOption(member.Type)
		p.option("offset", member.Offset)
		p.option("bit", member.BitOffset)
		p.option("bits", member.Bits)
		p.option("value", member.Value)
		p.members(member.Fields)
	}
	p.printIf(len(members) > 0, ")")
}

func (p *parser) members(mayHaveFields bool) (members []DebugMember) {
	if p.token.text != "(" {
		return nil
	}
	p.list("(", ")", func() {
		member := DebugMember{
			Name: p.quoted(), Type: p.typeOption(), Offset: p.option("offset", 0),
			BitOffset: p.option("bit", 0), Bits: p.option("bits", 0), Value: p.option("value", 0),
		}
		if mayHaveFields {
			member.Fields = p.members(false)
		}
		members = append(members, member)
	})
	return members
}

func (p *printer) variable(index int, record *Variable) {
	p.printf("\tvariable d%d %+q %+q offset %d", index, record.Name, record.TypeName, record.Offset)
	p.printIf(record.Parameter, " parameter")
	if record.Slot != 0 {
		p.printf(" slot s%d", record.Slot-1)
	}
	p.printIf(record.Indirect, " indirect")
	p.textOption("constant", record.Constant)
	if scope := record.Scope; scope != (Extent{}) {
		p.printf(" scope %d:%d %d:%d", scope.Line, scope.Column, scope.EndLine, scope.EndColumn)
	}
	p.printf("%s\n", p.at(record.Pos))
}

func (b *bodyParser) variable() Variable {
	record := Variable{Name: b.quoted(), TypeName: b.quoted(), Offset: b.option("offset", 0), Parameter: b.accept("parameter")}
	if b.accept("slot") {
		record.Slot = b.find(b.slots, b.name()) + 1
	}
	record.Indirect, record.Constant = b.accept("indirect"), b.textOption("constant")
	lineAndColumn := func() (line, column int32) {
		line = int32(b.integer(32))
		b.expect(":")
		return line, int32(b.integer(32))
	}
	if scope := &record.Scope; b.accept("scope") {
		scope.Line, scope.Column = lineAndColumn()
		scope.EndLine, scope.EndColumn = lineAndColumn()
	}
	record.Pos = b.position()
	return record
}
