package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	for _, file := range outputs() {
		text, err := os.ReadFile(filepath.Join("..", "..", file.path))
		if err != nil {
			t.Fatal(err)
		}
		if string(text) != file.text {
			t.Errorf("%s is out of date: run `go generate ./runtime`", file.path)
		}
	}
}
