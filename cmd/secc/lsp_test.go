package main

import (
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
)

func TestNeovim(t *testing.T) {
	testtool.Need(t, "nvim")
	runScripts(t, "testdata/neovim")
}
