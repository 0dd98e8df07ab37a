package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFoldersThatAreSpeltAlmostAlike(t *testing.T) {
	const composed, decomposed = "Shop/caf\u00e9", "Shop/cafe\u0301"
	tree := Tree{Root: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(tree.Root, decomposed), 0o777); err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string]string{composed: "accents are encoded differently", "shop": "did you mean `Shop`?"} {
		if got := Correction(written, tree.Nearest(written)); !strings.Contains(got, want) {
			t.Errorf("for %q: %s", written, got)
		}
	}
}
