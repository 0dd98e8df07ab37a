package ssa

// Parse reads the text form, which docs/ir.md describes. name is the file's, for messages. The
// error is a *SyntaxError. Parse does not verify the module.
func Parse(name, text string) (m *Module, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			syntaxError, known := fault.(*SyntaxError)
			if !known {
				panic(fault)
			}
			m, err = nil, syntaxError
		}
	}()
	p := parser{scanner: scanner{file: name, text: text}, m: NewModule(8), files: map[string]int32{}, ops: map[string]Op{}}
	for op := OpInvalid + 1; op < opCount; op++ {
		p.ops[op.String()] = op
	}
	p.take()
	p.module()
	return p.m, nil
}

type parser struct {
	scanner
	m     *Module
	files map[string]int32
	ops   map[string]Op
	later []func() // reads what may name symbols that are declared further down
}

func (p *parser) module() {
	p.header()
	for p.token.kind != tokenEnd {
		switch {
		case p.accept("file"):
			p.fileNamed(p.quoted())
		case p.accept("data"):
			p.data()
		case p.accept("func"):
			p.function()
		case p.accept("type"):
			p.debugType()
		case p.accept("global"):
			p.global()
		default:
			p.fail(p.token, "expected `func`, `data`, `file`, `type` or `global`, found %s", p.token)
		}
		p.endLine()
	}
	for _, read := range p.later {
		read()
	}
}

func (p *parser) header() {
	p.skipBlankLines()
	if p.accept("ssa") {
		if at := p.token; p.integer(64) != textVersion {
			p.fail(at, "this is version %s of the text form; only version %d can be read", at.text, textVersion)
		}
		p.endLine()
	}
	if p.accept("word") {
		at := p.token
		p.m.WordBytes = int(p.integer(32))
		if p.m.WordBytes != 4 && p.m.WordBytes != 8 {
			p.fail(at, "a word has 4 or 8 bytes")
		}
		p.endLine()
	}
}

func (p *parser) fileNamed(name string) int32 {
	index, known := p.files[name]
	if !known {
		index = int32(len(p.m.Files))
		p.files[name], p.m.Files = index, append(p.m.Files, name)
	}
	return index
}

func (p *parser) symbolName() string {
	p.accept("@")
	if p.token.kind == tokenString {
		return p.quoted()
	}
	return p.name().text
}

func (p *parser) symbol() Symbol {
	at, name := p.token, p.symbolName()
	symbol, known := p.m.Lookup(name)
	if !known {
		p.fail(at, "unknown symbol %s", quoteName(name))
	}
	return symbol
}

func (p *parser) declare(kind SymbolKind) Symbol {
	at, name := p.token, p.symbolName()
	if _, known := p.m.Lookup(name); known {
		p.fail(at, "symbol %s is declared twice", quoteName(name))
	}
	return p.m.Declare(Definition{Name: name, Kind: kind})
}

// postpone skips tokens until done, and reads them once every symbol is declared.
func (p *parser) postpone(done func() bool, read func()) {
	start := p.token
	for !done() && p.token.kind != tokenEnd {
		p.take()
	}
	p.later = append(p.later, func() {
		p.token = start
		read()
	})
}

func (p *parser) data() {
	symbol := p.declare(DataSymbol)
	p.m.Symbols[symbol].Exported = p.accept("exported")
	if p.atLineEnd() {
		return
	}
	data := &Data{Writable: p.accept("writable")}
	p.m.Symbols[symbol].Data = data
	sized := p.token.text == "size"
	data.Size, data.Alignment = p.option("size", 0), p.option("align", 1)
	if p.accept("bytes") {
		data.Bytes = []byte(p.quoted())
	}
	if !sized {
		data.Size = int64(len(data.Bytes))
	}
	p.postpone(p.atLineEnd, func() {
		for p.accept("address") {
			data.Addresses = append(data.Addresses, Address{Offset: p.integer(64), Symbol: p.symbol(), Addend: p.offset()})
		}
		p.endLine()
	})
}

func (p *parser) function() {
	symbol := p.declare(FunctionSymbol)
	definition := &p.m.Symbols[symbol]
	var names []token
	definition.Signature, names = p.signature()
	inlining := InlineIfProfitable
	for more := true; more; {
		switch {
		case p.signatureOption(&definition.Signature):
		case p.accept("exported"):
			definition.Exported = true
		case p.accept("named"):
			definition.SourceName = p.quoted()
		case p.accept("noinline"):
			inlining = InlineNever
		case p.accept("transparent"):
			inlining = InlineTransparent
		default:
			more = false
		}
	}
	if !p.accept("{") {
		return
	}
	f := NewFunc(symbol)
	definition.Func, f.Inlining = f, inlining
	p.postpone(func() bool { return p.token.text == "}" }, func() { p.body(f, names) })
	p.expect("}")
}

// signature reads a function's type, and the name of each parameter: the zero token if it has none.
func (p *parser) signature() (signature Signature, names []token) {
	p.list("(", ")", func() {
		var name token
		if next := p.after(p.token); p.token.kind == tokenWord && typeNamed(next.text) != Void {
			name = p.name()
		}
		names = append(names, name)
		signature.Params = append(signature.Params, Param{Type: p.valueType(), Access: p.access(), Extra: p.accept("extra")})
	})
	if p.token.text == "(" {
		p.list("(", ")", func() { signature.Results = append(signature.Results, p.valueType()) })
	} else if t := p.optionalType(); t != Void {
		signature.Results = []Type{t}
	}
	for more := true; more; {
		more = p.signatureOption(&signature)
	}
	return signature, names
}

func (p *parser) signatureOption(signature *Signature) bool {
	switch {
	case p.accept("c"):
		signature.Convention = C
	case p.accept("noreturn"):
		signature.NoReturn = true
	case p.accept("stack_align"):
		signature.StackAlignment = p.integer(64)
	case p.accept("group"):
		signature.Groups = append(signature.Groups, p.quoted())
	default:
		return false
	}
	return true
}

func (p *parser) access() Access {
	switch {
	case p.accept("exclusive"):
		return Exclusive
	case p.accept("frozen"):
		return Frozen
	}
	return AnyAccess
}
