package platform

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// host is the machine that secc runs on. Nothing outside this file looks at it.
type host struct {
	target
	cpuInfo func() string // read only for `--cpu native`
}

func discoverHost() host {
	own, ok := parseTarget(runtime.GOOS + "-" + runtime.GOARCH)
	if !ok {
		own = target{os: runtime.GOOS, architecture: Architecture(runtime.GOARCH)}
	}
	return host{own, func() string {
		text, _ := os.ReadFile("/proc/cpuinfo") // without it, the host has the baseline's features
		return string(text)
	}}
}

// features returns those of a table that the host's processor has.
func (h host) features(table featureTable) (found []Feature) {
	for line := range strings.Lines(h.cpuInfo()) {
		key, value, _ := strings.Cut(line, ":")
		if key = strings.TrimSpace(key); key != "flags" && key != "Features" {
			continue
		}
		words := strings.Fields(value)
		for feature, entry := range table {
			if slices.Contains(words, entry.host) {
				found = append(found, feature)
			}
		}
		break
	}
	return found
}
