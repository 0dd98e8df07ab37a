package typecheck

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// Register describes a register that inline assembly can name.
type Register struct {
	Bits     int // 0 for a float register that takes either float type
	Float    bool
	Physical int // equal for the names of one register
}

// Assembler validates inline assembly for the target.
type Assembler interface {
	Register(name string) (Register, bool)
	Check(*typed.Assembly) error
}

func (b *body) asm(statement *ast.Asm) typed.Node {
	errors := b.report.ErrorCount()
	b.requireUnsafe(keywordOf(statement.Span, "asm"), "`asm`")
	if b.Plan.Lacks(platform.InlineAssembly) && !b.inLibrary() {
		b.report.Platformf(diag.MissingBackendSupport, keywordOf(statement.Span, "asm"), "`asm` needs the native back end, but this build uses `%s`", b.Plan.Profile().Backend)
	}
	assembly := &typed.Assembly{Template: statement.Template.Value}
	result := &typed.Asm{Base: b.void(statement.Span), Assembly: assembly}
	b.asmInputs(statement, result)
	b.asmOutputs(statement, result)
	for _, clobber := range statement.Clobbers {
		switch clobber.Text {
		case "memory":
			assembly.Memory = true
		case "flags", "cc":
		default:
			if _, ok := b.register(clobber, nil); ok {
				assembly.Clobbers = append(assembly.Clobbers, strings.ToLower(clobber.Text))
			}
		}
	}
	for _, option := range statement.Options {
		b.asmOption(option, result)
	}
	if b.report.ErrorCount() == errors && !b.sawInvalid {
		if err := b.Assembler.Check(assembly); err != nil {
			b.errorf(diag.InvalidAssembly, statement.Template.Span, "%v", err)
		}
	}
	if assembly.NoReturn {
		result.Type = b.Types.Never
		b.setExit(result, leaves)
	}
	return result
}

// register looks a register up, and rejects one that is in the set already.
func (b *body) register(name ast.Name, used map[Register]bool) (Register, bool) {
	register, ok := b.Assembler.Register(strings.ToLower(name.Text))
	physical := Register{Float: register.Float, Physical: register.Physical}
	switch {
	case !ok:
		b.errorf(diag.InvalidAssembly, name.Span, "`%s` is not a register that `asm` can use on %s", name.Text, b.Plan.Name()).
			Note("an operand names one register; classes of registers, immediates, memory and symbols are not implemented yet")
	case used[physical]:
		b.errorf(diag.InvalidAssembly, name.Span, "the register `%s` is named twice", name.Text)
	case used != nil:
		used[physical] = true
	}
	return register, ok
}

func (b *body) suitsRegister(t *types.Type, register Register) bool {
	switch t.Kind {
	case types.Integer:
		return !register.Float && t.Bits == register.Bits
	case types.RawPointer:
		return !register.Float && register.Bits == 8*b.Types.WordBytes
	case types.Float:
		return register.Float && (register.Bits == 0 || t.Bits == register.Bits)
	default:
		return t.Kind == types.Invalid
	}
}

// naturalType is the type of a register's value where nothing else gives one.
func (b *body) naturalType(register Register) *types.Type {
	switch {
	case !register.Float:
		return b.Types.Integer(register.Bits, true)
	case register.Bits == 32:
		return b.Types.Float32
	}
	return b.Types.Float64
}

func (b *body) asmInputs(statement *ast.Asm, result *typed.Asm) {
	used := map[Register]bool{}
	for _, input := range statement.Inputs {
		register, ok := b.register(input.Name, used)
		want := b.Types.Invalid
		if ok {
			want = b.naturalType(register)
		}
		if info := b.literalOf(input.Value); ok && !register.Float && info.pure {
			if value := b.silent().exactInteger(input.Value, want); value == nil || !fold.Fits(value, want) {
				want = b.Types.Integer(register.Bits, false)
			}
		}
		value := b.value(b.expr(input.Value, want))
		if ok && !b.suitsRegister(typeOf(value), register) {
			b.errorf(diag.InvalidAssembly, input.Name.To(input.Value.Extent()), "`%s` does not go in `%s`", typeOf(value), input.Name.Text).
				Note("an operand is a plain integer, float or `RawPtr` of exactly the register's width; those of 128 bits are not implemented yet")
		}
		result.Inputs = append(result.Inputs, value)
		result.Assembly.Inputs = append(result.Assembly.Inputs, typed.AsmOperand{Register: strings.ToLower(input.Name.Text), Type: typeOf(value)})
	}
}

func (b *body) asmOutputs(statement *ast.Asm, result *typed.Asm) {
	used, assembly := map[Register]bool{}, result.Assembly
	for _, output := range statement.Outputs {
		register, ok := b.register(output.Register, used)
		name := strings.ToLower(output.Register.Text)
		if output.Name.Text == "" {
			assembly.Clobbers = append(assembly.Clobbers, name)
			continue
		}
		t := b.fn.Result
		switch {
		case !ok:
			t = b.Types.Invalid
		case output.Type != nil:
			t = b.valueType(output.Type)
			if !b.suitsRegister(t, register) {
				b.errorf(diag.InvalidAssembly, output.Register.To(output.Type.Extent()), "`%s` does not go in `%s`", t, output.Register.Text)
			}
		case !b.suitsRegister(t, register):
			t = b.naturalType(register)
		}
		result.Outputs = append(result.Outputs, b.declareImmutable(output.Name, t))
		assembly.Outputs = append(assembly.Outputs, typed.AsmOperand{Register: name, Type: t})
	}
}

func (b *body) asmOption(option ast.Item, result *typed.Asm) {
	switch word := option.Name.Text; {
	case word == "noBlock" && option.Value == nil:
		result.Assembly.NoBlock = true
	case word == "noReturn" && option.Value == nil:
		result.Assembly.NoReturn = true
		if len(result.Outputs) > 0 {
			b.errorf(diag.InvalidAssembly, option.Name.Span, "an `asm` that does not return has no outputs")
		}
	case word == "stack" && option.Value != nil:
		result.Assembly.StackBytes, _ = b.layoutNumber(option)
	default:
		b.errorf(diag.InvalidAssembly, option.Name.Span, "the options are `noBlock`, `noReturn` and `stack(N)`")
	}
}
