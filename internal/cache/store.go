// Package cache keeps results of builds on disk.
//
// Any file may be missing, cut short or replaced at any moment, by another build or a crash. So a
// file appears by renaming, and is used only if it holds its own key and its checksum is right.
// Nothing here can fail: what cannot be read is a miss, and what cannot be written is not kept.
package cache

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/secc-lang/secc/internal/memo"
)

const (
	// DefaultLimit is the size of a cache for which none is given.
	DefaultLimit = 1 << 30

	// layout is the folder of this format. Another release may put its own beside it.
	layout = "v1"
	// Files are spread over folders that are trimmed separately, so that no build lists them all.
	shards        = 16
	filesPerShard = 256
	// abandonedAfter is when an unfinished file can no longer belong to a running build.
	abandonedAfter = time.Hour
	largestValue   = 1<<31 - 1
)

// Store is a cache folder, as one build of secc sees it.
type Store struct {
	folder   string
	limit    int64
	compiler memo.Key
	encoder  func() (*zstd.Encoder, error)
	decoder  func() (*zstd.Decoder, error)
}

// Open returns the cache in a folder, which is made when it is first written. The result is nil
// if the running compiler cannot be identified.
func Open(folder string, limit int64) *Store {
	compiler, err := identifyCompiler()
	if err != nil {
		return nil
	}
	return &Store{
		folder: filepath.Join(folder, layout), limit: limit, compiler: compiler,
		encoder: sync.OnceValues(func() (*zstd.Encoder, error) {
			return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18), zstd.WithEncoderCRC(true))
		}),
		decoder: sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(largestValue)) }),
	}
}

// identifyCompiler tells this executable from every other without reading all of it. Go puts
// a hash of the whole near the start, and the size and time guard against tools that do not.
func identifyCompiler() (memo.Key, error) {
	name, err := os.Executable()
	if err != nil {
		return memo.Key{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return memo.Key{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return memo.Key{}, err
	}
	start, err := io.ReadAll(io.LimitReader(file, 32<<10))
	key, numbers := memo.NewKey("compiler"), []int64{info.Size(), info.ModTime().UnixNano()}
	key.Bytes(&start)
	memo.Numbers(key, &numbers)
	return key.Sum(), err
}

func (s *Store) locate(key memo.Key) (stored memo.Key, name string) {
	stored = memo.NewKey("file", s.compiler, key).Sum()
	digits := hex.EncodeToString(stored[:])
	return stored, filepath.Join(s.folder, digits[:1], digits)
}

// Get returns the value of a key, or nil.
func (s *Store) Get(key memo.Key) []byte {
	stored, name := s.locate(key)
	content, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	value, isOwn := bytes.CutPrefix(s.unpack(content, stored), stored[:])
	if !isOwn {
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(name, now, now)
	return value
}

// unpack returns nil for a damaged file. A plain one starts with its key, and ends with a checksum.
func (s *Store) unpack(content []byte, key memo.Key) []byte {
	if end := len(content) - crc32.Size; end >= len(key) && bytes.HasPrefix(content, key[:]) {
		if crc32.ChecksumIEEE(content[:end]) != binary.LittleEndian.Uint32(content[end:]) {
			return nil
		}
		return content[:end]
	}
	decoder, err := s.decoder()
	if err != nil {
		return nil
	}
	if content, err = decoder.DecodeAll(content, nil); err != nil {
		return nil
	}
	return content
}

// Put gives a key a value.
func (s *Store) Put(key memo.Key, value []byte) {
	if encoder, err := s.encoder(); err == nil {
		s.write(key, value, func(content []byte) []byte { return encoder.EncodeAll(content, nil) })
	}
}

// PutPlain is Put for machine code, which shrinks too little to be worth the time of expanding it.
func (s *Store) PutPlain(key memo.Key, value []byte) {
	s.write(key, value, func(content []byte) []byte {
		return binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
	})
}

func (s *Store) write(key memo.Key, value []byte, pack func(content []byte) []byte) {
	stored, name := s.locate(key)
	if len(value) > largestValue-len(stored) || os.MkdirAll(filepath.Dir(name), 0o777) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".")
	if err != nil {
		return
	}
	_, err = file.Write(pack(slices.Concat(stored[:], value)))
	if closeErr := file.Close(); err != nil || closeErr != nil || os.Rename(file.Name(), name) != nil {
		_ = os.Remove(file.Name())
	}
	s.trim(filepath.Dir(name))
}

func (s *Store) remove(key memo.Key) {
	_, name := s.locate(key)
	_ = os.Remove(name)
}

// trim removes from a shard the files that were used longest ago, until it is within its limits.
func (s *Store) trim(shard string) {
	files := ownFiles(shard)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, file := range files {
		size += file.Size()
		isUnfinished := strings.Contains(file.Name(), ".")
		if size > s.limit/shards || i >= filesPerShard || isUnfinished && time.Since(file.ModTime()) > abandonedAfter {
			size -= file.Size()
			_ = os.Remove(filepath.Join(shard, file.Name()))
		}
	}
}

// ownFiles lists the files of a shard that the cache has made. It never touches others.
func ownFiles(shard string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(shard)
	for _, entry := range entries {
		digits, _, _ := strings.Cut(entry.Name(), ".")
		if key, err := hex.DecodeString(digits); err != nil || len(key) != len(memo.Key{}) || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	return files
}

// Clear removes all that secc has put in a cache folder, and returns its size.
func Clear(folder string) (size int64, err error) {
	for _, digit := range "0123456789abcdef" {
		shard := filepath.Join(folder, layout, string(digit))
		for _, file := range ownFiles(shard) {
			if err := os.Remove(filepath.Join(shard, file.Name())); err != nil && !os.IsNotExist(err) {
				return size, err
			}
			size += file.Size()
		}
		_ = os.Remove(shard) // unless it holds something else
	}
	_ = os.Remove(filepath.Join(folder, layout))
	copied, err := CopiesIn(folder).clear()
	return size + copied, err
}
