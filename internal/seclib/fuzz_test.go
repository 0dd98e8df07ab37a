package seclib

import "testing"

// FuzzRead reads its input as a file, and as the content of one, which the checksum would otherwise hide.
func FuzzRead(f *testing.F) {
	const content = `{"name":"a","tag":{"platform":"p"},"parameters":[{"name":"n","kind":"integer","text":"3"}],` +
		`"modules":[{"path":"a","files":[{"name":"a.sec","text":"module a"}]}]}`
	file, err := pack([]byte(content))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file)
	f.Add([]byte(content))
	f.Fuzz(func(t *testing.T, data []byte) {
		if !Is(data) {
			data = append(file[:headerSize:headerSize], storedFrame(data)...)
		}
		library, err := read(data, 1<<20)
		if (library == nil) == (err == nil) {
			t.Fatalf("the library is %v, and the error %v", library, err)
		}
		if err == nil {
			if _, err := Write(library); err != nil {
				t.Error(err)
			}
		}
	})
}

// storedFrame returns a zstd frame of one uncompressed block, which costs far less than an encoder.
func storedFrame(content []byte) []byte {
	content = content[:min(len(content), 1<<16)]
	const window128K, lastRawBlock = 7 << 3, 1
	block := len(content)<<3 | lastRawBlock
	return append([]byte{0x28, 0xB5, 0x2F, 0xFD, 0, window128K, byte(block), byte(block >> 8), byte(block >> 16)}, content...)
}
