package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/project"
)

func newImportCommand() *cobra.Command {
	var options project.ImportOptions
	var reporting reporter
	command := &cobra.Command{
		Use:   "import FILE.svd",
		Short: "Write a device file and register types from a vendor's CMSIS-SVD file",
		Long: "Write a device file and modules of register types from a vendor's CMSIS-SVD file, which may be gzipped.\n\n" +
			"An SVD file lacks the memories, and often the CPU: the flags give them. In a project the device\n" +
			"file goes in .sec/devices, and the modules in a folder named after the device.",
		Example: "  secc device import STM32F405.svd --flash 0x08000000:1M --ram 0x20000000:128K\n" +
			"  secc device import STM32F405.svd --like netduinoplus2",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) != 1 {
				return errors.New("name one SVD file to import")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, paths []string) error {
			options.File = paths[0]
			result := project.ImportDevice(options)
			if err := reporting.report(result.Diagnostics, os.Stderr, nil); err != nil {
				return err
			}
			return written(printImport(result))
		},
	}
	flags := command.Flags()
	flags.StringVarP(&options.Folder, "output", "o", "", "the `folder` to write in (default: the project's root, or the current folder)")
	flags.StringVar(&options.CPU, "cpu", "", "the `name` of the CPU (default: the file's)")
	flags.StringVar(&options.Flash, "flash", "", "the flash, as `BASE:SIZE` (default: none, so code goes in RAM)")
	flags.StringVar(&options.RAM, "ram", "", "the RAM, as `BASE:SIZE`")
	flags.StringVar(&options.Name, "name", "", "the device's `name` (default: the file's, in lower case)")
	flags.StringVar(&options.Like, "like", "", "a `device` whose CPU, memories, console, clock and emulator to take")
	flags.BoolVar(&options.Force, "force", false, "replace files that have been edited")
	reporting.addFormatTo(command)
	return command
}

func printImport(result *project.DeviceImport) error {
	var text strings.Builder
	fmt.Fprintf(&text, "imported %s (peripherals: %d, registers: %d, interrupts: %d)\n", result.Device, result.Peripherals, result.Registers, result.Interrupts)
	fmt.Fprintf(&text, "  device file  %s\n  modules      %s%c\n", result.DeviceFile, result.Folder, filepath.Separator)
	for _, name := range result.Kept {
		fmt.Fprintf(&text, "  kept your edits in %s\n", name)
	}
	device := result.DeviceFile
	if result.IsInProject {
		device = result.Device
	}
	command := "secc init"
	if result.Root != "." {
		command += " " + result.Root
	}
	fmt.Fprintf(&text, "\nnext:\n  build for it:    %s --device %s\n", command, device)
	if result.ExampleModule != "" {
		fmt.Fprintf(&text, "  use a register:  import %q, then %s.%s.Load()\n", result.ExampleModule, path.Base(result.ExampleModule), result.ExampleRegister)
	}
	if !result.HasConsole {
		fmt.Fprintln(&text, "  print or sleep:  fill in [console] or [clock] in the device file, as an SVD file has neither")
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
