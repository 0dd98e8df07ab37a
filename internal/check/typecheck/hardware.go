package typecheck

import (
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// hardwareState is what the checker knows of registers and of the hardware that the program binds.
type hardwareState struct {
	instanceOrigin *types.Origin // of HardwareInstance
	registers      map[*types.Type]*register
	twins          map[*funcDecl]*funcDecl // the hardware version of each member that has one
	obstacles      map[*funcDecl]*obstacle
	uses           []memberUse

	endpointTable
	accessState
}

func (c *Checker) prepareHardware() {
	h := &c.hardware
	h.registers, h.twins, h.obstacles = map[*types.Type]*register{}, map[*funcDecl]*funcDecl{}, map[*funcDecl]*obstacle{}
	h.setup, h.spans.Files = c.Plan.Hardware(), c.Files
	h.peripherals, h.ofRegisters, h.ofManifest = map[string][]*hardware.Register{}, map[*hardware.Register]*endpoint{}, map[string]*endpoint{}
	h.handles, h.predicateOf = map[*types.Type]*typed.Port{}, map[*typed.Static]*predicate{}
}

// markHardwareInstance runs once the core's declarations have been collected.
func (c *Checker) markHardwareInstance() {
	h := &c.hardware
	h.instanceOrigin = c.coreEntity("HardwareInstance").typeDecl.origin
	h.instanceOrigin.Define, h.instanceOrigin.Interior = c.defineInstance, true
}

// checkHardware checks the declarations that concern hardware. It comes before any body.
func (c *Checker) checkHardware() {
	c.checkEndpoints()
	c.checkBindings()
	c.checkPredicates()
}
