package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

// choice is a flag that takes one of a few words, the first by default.
type choice struct {
	words []string

	index int
}

func (c *choice) String() string { return c.words[c.index] }

func (c *choice) Type() string { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	index := slices.Index(c.words, word)
	if index < 0 {
		return fmt.Errorf("the choices are %s", strings.Join(c.words, ", "))
	}
	c.index = index
	return nil
}

func (c *choice) addTo(command *cobra.Command, name, usage string) {
	command.Flags().Var(c, name, usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp))
}

// maxWorkers keeps a slip of the finger from allocating scratch space without end.
const maxWorkers = 1024

// compileFlags are the flags of every command that compiles.
type compileFlags struct {
	reporter
	options          build.Options
	noCache, release bool
	stopWatch        func() // of the memory
}

func (f *compileFlags) addTo(command *cobra.Command) {
	flags, request := command.Flags(), &f.options.Platform
	f.addLinkingTo(command)
	flags.StringVar(&request.Device, "device", "", "the `name` or the .toml file of the device to build firmware for")
	flags.StringVar(&request.TargetProfile, "target-profile", "", "the target profile's `name`: hosted, rtos, baremetal, or one of the project's")
	flags.StringArrayVar(&request.Settings, "set", nil, "a capability, limit or policy, as `KEY=VALUE`, such as capabilities.heap=true")
	flags.StringArrayVar(&request.Parameters, "param", nil, "the value of the parameter config.NAME, as `NAME=VALUE`")
	flags.StringSliceVar(&f.options.Filter.Variants, "variant", nil, "take only the manifest's variants of these `names`")
	flags.StringVar(&f.options.Filter.OS, "os", "", "take only the variants for the operating system of this `name`")
	flags.StringVar(&f.options.Filter.Arch, "arch", "", "take only the variants for the architecture of this `name`")
	flags.StringVar(&request.Backend, "backend", "", "the back end's `name`: native (default), c, pcode or jvm")
	flags.StringVar(&f.options.CC, "cc", "", "the C compiler `command` of the back end c (default: $CC, or else cc)")
	flags.StringVar(&request.Instrument, "instrument", "", "the `kind` of events that the program counts for secc profile: none (default), calls or heap")
	flags.StringVar(&request.Profile, "profile", "", "the build profile's `name`: debug (default), release, size, or one of the project's")
	flags.BoolVar(&f.release, "release", false, "the same as --profile release")
	flags.StringVar(&request.BackendOptimizations, "backend-optimizations", "",
		"all, none, or a `list` of register-allocation, instruction-scheduling and peephole")
	flags.BoolVar(&request.CompressDebug, "compress-debug", false, "compress the debug information of an executable with zstd")
	flags.StringVar(&request.SourceRoot, "source-root", "", "the `folder` in which debug information says that the sources are (default: none)")
	flags.StringVar(&request.TuneCPU, "tune-cpu", "", "the `name` of the CPU to tune for (default: --cpu)")
	flags.IntVarP(&f.options.Workers, "jobs", "j", 0, "the `number` of workers (default: one for each processor)")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither reuse results of earlier builds, nor keep any")
	command.PreRunE = func(*cobra.Command, []string) error { return f.settle(flags.Changed("jobs")) }
}

// addLinkingTo adds the flags that mean something to a link alone.
func (f *compileFlags) addLinkingTo(command *cobra.Command) {
	flags, request := command.Flags(), &f.options.Platform
	flags.StringVar(&request.Target, "target", "", "the `platform` or triple to build for: linux-amd64, linux-arm64, linux-arm32 or linux-riscv32 (default: this machine)")
	flags.StringVar(&request.CPU, "cpu", "", "the `name` of the CPU whose instructions may be used, or native (default: the baseline)")
	flags.StringVar(&request.Features, "features", "", "a `list` of changes to the CPU's features, such as +popcnt,-bmi2")
	flags.StringVar(&request.ABI, "abi", "", "the `name` of the C ABI (default: the widest that the features allow)")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "print the time of each stage, what the cache reused, and the names of diagnostics")
	f.addFormatTo(command)
}

// settle checks the flags against each other.
func (f *compileFlags) settle(hasJobs bool) error {
	if profile := &f.options.Platform.Profile; f.release {
		if *profile != "" && *profile != "release" {
			return fmt.Errorf("--release contradicts --profile %s", *profile)
		}
		*profile = "release"
	}
	if hasJobs && f.options.Workers < 1 {
		return errors.New("-j takes a number from 1 up")
	}
	f.options.Workers = min(f.options.Workers, maxWorkers)
	if !f.noCache {
		f.options.Cache = build.DefaultCache()
	}
	f.options.Verify = os.Getenv("SECC_VERIFY") == "1"
	f.stopWatch = watchMemory(f.reportExhaustion)
	return nil
}

// optionsFor returns the options for the first of paths, or for the current project or folder.
func (f *compileFlags) optionsFor(paths []string) build.Options {
	options := f.options
	options.Path = first(paths)
	return options
}

// expandGlobs expands the patterns that a shell has left alone.
func expandGlobs(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		if _, err := os.Lstat(pattern); err == nil || len(matches) == 0 {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func atMostOnePath(_ *cobra.Command, paths []string) error {
	if len(paths) > 1 {
		return errors.New("name one file, folder or target; to build several files together, name their folder")
	}
	return nil
}

// first returns "" if there are no words.
func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}
