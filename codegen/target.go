package codegen

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/amd64"
	"github.com/secc-lang/secc/codegen/internal/arm64"
	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/riscv"
	"github.com/secc-lang/secc/codegen/internal/thumb"
	"github.com/secc-lang/secc/platform"
)

// backends is the one place that knows architectures by name.
var backends = map[platform.Architecture]func(*platform.Plan) *backend.Backend{
	platform.AMD64:   amd64.New,
	platform.ARM64:   arm64.New,
	platform.RISCV32: riscv.New,
	platform.ARM32:   thumb.New,
}

func backendFor(plan *platform.Plan) (*backend.Backend, error) {
	architecture := plan.Machine().Architecture
	if create, known := backends[architecture]; known {
		created := create(plan)
		created.Target.Tuning = plan.Tuning()
		return created, nil
	}
	return nil, fmt.Errorf("there is no back end for %s", architecture)
}
