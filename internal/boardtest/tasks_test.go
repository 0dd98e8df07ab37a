package boardtest

import (
	"os"
	"strings"
	"testing"
)

func withTasks(firmware Firmware, name string, settings ...string) Firmware {
	firmware.Path, firmware.TargetProfile, firmware.Settings = "testdata/tasks/"+name+".sec", "rtos", settings
	return firmware
}

func TestTwoTasksTakeLessThanSixKilobytes(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		if got := flashOf(t, withTasks(firmware, "pair"), "1\n2\n3\n"); got >= 6000 {
			t.Errorf("the firmware takes %d bytes", got)
		}
	})
}

func TestTasksCanBeEnabledOnBareMetal(t *testing.T) {
	each(t, Boards(), func(t *testing.T, firmware Firmware) {
		firmware = withTasks(firmware, "pair", "capabilities.tasks=true", "limits.max_tasks=2")
		firmware.TargetProfile = ""
		want(t, Run(t, firmware.Build(t), ""), "1\n2\n3\n", 0)
	})
}

func TestSlotsAndThePoolRunOut(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		want(t, Run(t, withTasks(firmware, "exhaustion", "limits.max_tasks=2").Build(t), ""), "ResourceLimit\nOutOfMemory\n", 0)
	})
}

func TestATaskOverflowsItsStack(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		want(t, Run(t, withTasks(firmware, "overflow").Build(t), ""), "2\npanic: stack overflow\n", 101)
	})
}

func TestAHandlerFeedsATask(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		want(t, Run(t, withTasks(firmware, "feed").Build(t), ""), "1\n2\n3\n", 0)
	})
}

func TestAHandlerNeedsAChannelThatAllowsIt(t *testing.T) {
	text, err := os.ReadFile("testdata/tasks/feed.sec")
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]string{"mps2-an385": "TIMER0", "qemu-virt-riscv32": "MachineSoftware"}
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		firmware.TargetProfile, firmware.Source = "rtos", strings.Replace(string(text), "ISRSafeSend", "Statistics", 1)
		want(t, Run(t, firmware.Build(t), ""), "panic: unhandled interrupt "+lines[firmware.Device]+"\n", 101)
	})
}
