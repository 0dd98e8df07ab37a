package cache

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/secc-lang/secc/internal/memo"
)

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestDamageIsAMiss(t *testing.T) {
	t.Run("compressed", func(t *testing.T) { damage(t, (*Store).Put) })
	t.Run("plain", func(t *testing.T) { damage(t, (*Store).PutPlain) })
}

func damage(t *testing.T, put func(*Store, memo.Key, []byte)) {
	store, key, value := Open(t.TempDir(), DefaultLimit), memo.Key{1}, noise(100, 1)
	put(store, key, value)
	put(store, memo.Key{2}, value)
	_, name := store.locate(key)
	_, otherName := store.locate(memo.Key{2})
	whole, _ := os.ReadFile(name)
	other, _ := os.ReadFile(otherName)
	damaged := [][]byte{other}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		damaged = append(damaged, whole[:i], flipped)
	}
	if !bytes.Equal(store.Get(key), value) {
		t.Fatal("an entry was not kept")
	}
	for _, content := range damaged {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			t.Fatal(err)
		}
		if got := store.Get(key); got != nil && !bytes.Equal(got, value) || got != nil && bytes.Equal(content, other) {
			t.Fatalf("%x was read as %x", content, got)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	const limit = 64 << 10
	folder := t.TempDir()
	store := Open(folder, limit)
	for i := range 250 {
		store.Put(memo.Key{byte(i)}, noise(1000, byte(i)))
	}
	size, err := Clear(folder)
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); err != nil || size < limit/2 || size > limit || len(left) > 0 {
		t.Errorf("the cache held %d bytes, and clearing it left %v: %v", size, left, err)
	}
}

func TestShelfKeepsWhatIsUsed(t *testing.T) {
	store, constant := Open(t.TempDir(), DefaultLimit), memo.Key{255}
	for build := range byte(60) {
		shelf := store.Load(memo.Key{})
		if found := shelf.Get(constant) != nil; found != (build > 0) || len(shelf.packs) > mostIdleBuilds+2 {
			t.Fatalf("build %d loads %d packs; the entry that all builds use is there: %v", build, len(shelf.packs), found)
		}
		for key, size := range map[memo.Key]int{constant: 10, {build}: 100} {
			value, data := memo.NewWriter(), noise(size, build)
			value.Bytes(&data)
			shelf.Put(key, value)
		}
		shelf.Save()
	}
}

func TestClearingRemovesTheCopiesAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	copies := CopiesIn(folder)
	path, err := copies.Write("portable/fmt/print.sec", []byte("module fmt\n"))
	if name, isCopy := copies.NameOf(path); err != nil || !isCopy || name != "portable/fmt/print.sec" {
		t.Fatalf("the copy %s has the name %q: %v", path, name, err)
	}
	notes := filepath.Join(filepath.Dir(path), "notes.sec")
	if err := os.WriteFile(notes, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	size, err := Clear(folder)
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); err != nil || size != 11 || !slices.Equal(left, []string{notes}) {
		t.Errorf("clearing freed %d bytes and left %v: %v", size, left, err)
	}
}
