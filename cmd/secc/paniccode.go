package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/secc-lang/secc/internal/paniccode"
)

// explainPanic prints what a code that firmware has printed stands for.
func explainPanic(arguments []string, file string, asJSON bool) error {
	if len(arguments) == 0 || asJSON {
		return errors.New("--elf decodes one panic code into text, as in `secc diagnostics 0x00010705 --elf blink.elf`")
	}
	code, ok := paniccode.Parse(arguments[0])
	if !ok {
		return fmt.Errorf("`%s` is not a panic code, which is a hexadecimal number such as 0x00010705", arguments[0])
	}
	image, err := os.ReadFile(file)
	if err != nil {
		return written(err)
	}
	text, err := paniccode.Explain(image, code)
	if err != nil {
		return written(fmt.Errorf("cannot decode with `%s`: %w", file, err))
	}
	_, err = os.Stdout.WriteString(text)
	return written(err)
}
