package platform

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyHostDiscoveryLooksAtTheHost(t *testing.T) {
	const systems = `linux|darwin|windows|unix|freebsd|netbsd|openbsd|amd64|arm64|arm|386|riscv64`
	looks := regexp.MustCompile(`runtime\.GO(OS|ARCH)|x/sys/cpu|/proc/cpuinfo|Uname\(|os\.Hostname|Getenv\("GO(OS|ARCH)"|//go:build .*\b(` + systems + `)\b`)
	perHost := regexp.MustCompile(`_(` + systems + `)\.go$`)
	// Locks and signals differ between hosts, but decide nothing about a target.
	usesTheSystem := regexp.MustCompile(`syscall\.|x/sys/(unix|windows)|os/signal`)
	files := 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || path == filepath.Join("..", "platform", "host.go") {
			return err
		}
		text, err := os.ReadFile(path)
		for _, found := range append(looks.FindAllString(string(text), -1), perHost.FindAllString(path, -1)...) {
			if isVariant := strings.HasSuffix(found, ".go") || strings.HasPrefix(found, "//go:build"); !isVariant || !usesTheSystem.Match(text) && !strings.Contains(found, "!") {
				t.Errorf("%s looks at the host: %s", path, found)
			}
		}
		files++
		return err
	})
	if err != nil || files < 100 {
		t.Errorf("%d files were read: %v", files, err)
	}
}
