package build_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// factorialProgram is `main() { return factorial(n) }`, with a checked multiplication.
func factorialProgram(plan *platform.Plan, n int64) *ssa.Module {
	module := ssa.NewModule(plan.Machine().WordBytes)
	results := []ssa.Type{ssa.I32}
	factorial := module.Declare(ssa.Definition{Name: "factorial", Signature: ssa.Signature{Params: []ssa.Param{{Type: ssa.I32}}, Results: results}})
	main := module.Declare(ssa.Definition{Name: "main", Exported: true, Signature: ssa.Signature{Results: results}})

	b := ssa.NewBuilder(module, factorial)
	one, done, more := b.Int(ssa.I32, 1), b.NewBlock(), b.NewBlock()
	b.Branch(b.Binary(ssa.OpEq, b.Param(0), one), done, more)
	b.SetBlock(done)
	b.Return(one)
	b.SetBlock(more)
	rest := b.Call(factorial, b.Binary(ssa.OpSub, b.Param(0), one))[0]
	b.Return(b.Checked(ssa.OpMulCheckedS, b.Param(0), rest, 1))
	b.Finish()

	b = ssa.NewBuilder(module, main)
	b.Return(b.Call(factorial, b.Int(ssa.I32, n))...)
	b.Finish()
	return module
}

// This makes an executable without any Sec, and runs it.
func ExampleCompileModule() {
	request := platform.Request{Profile: "release"}
	plan, err := platform.Resolve(request)
	if err != nil {
		log.Fatal(err)
	}
	result, err := build.CompileModule(factorialProgram(plan, 5), build.Options{Platform: request})
	if err != nil {
		log.Fatal(err)
	}
	// result.Output is the ELF file, which result.Save would keep.
	command, remove := result.Command(context.Background())
	if command == nil {
		log.Fatal(result.Diagnostics.WriteText(os.Stderr, build.Style{}))
	}
	defer remove()
	fmt.Println(command.Run())
	// Output: exit status 120
}
