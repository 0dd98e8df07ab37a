package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/project"
)

func newDeviceCommand() *cobra.Command {
	device := &cobra.Command{
		Use:   "device",
		Short: "Work with device files",
		Args:  rejectUnknownCommand,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("`secc device` needs a command: check or import")
		},
	}
	var flags reporter
	check := &cobra.Command{
		Use:   "check FILE.toml...",
		Short: "Validate device files",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name the device file to check")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, paths []string) error {
			var all build.Diagnostics
			for _, path := range paths {
				device, diagnostics := project.CheckDevice(path)
				if all = all.Merge(diagnostics); device == nil {
					continue
				}
				if _, err := fmt.Printf("%s: device %s (%s) is valid\n", path, device.Name, device.CPU); err != nil {
					return written(err)
				}
			}
			return flags.report(all, os.Stderr, nil)
		},
	}
	flags.addFormatTo(check)
	device.AddCommand(check, newImportCommand())
	return device
}
