package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
)

const (
	readable   fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// A format is a kind of archive. It records no owner, and the same time for every member.
type format struct {
	extension string
	write     func(to io.Writer, members []file) error
}

var (
	tarball = format{".tar.gz", writeTarball}
	zipFile = format{".zip", writeZip}

	// memberTime is within what a zip file can hold in every time zone.
	memberTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// pack makes an archive that unpacks into one folder of its own name.
func (f format) pack(name string, members []file) (file, error) {
	members = slices.SortedFunc(slices.Values(members), func(a, b file) int { return strings.Compare(a.name, b.name) })
	for i := range members {
		members[i].name = name + "/" + members[i].name
	}
	var archive bytes.Buffer
	err := f.write(&archive, members)
	return file{name + f.extension, readable, archive.Bytes()}, err
}

func writeTarball(to io.Writer, members []file) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	for _, member := range members {
		header := tar.Header{Name: member.name, Mode: int64(member.mode), Size: int64(len(member.data)), ModTime: memberTime}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(member.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(to io.Writer, members []file) error {
	archive := zip.NewWriter(to)
	for _, member := range members {
		header := zip.FileHeader{Name: member.name, Method: zip.Deflate, Modified: memberTime}
		header.SetMode(member.mode)
		content, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := content.Write(member.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
