package build

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

const evidenceName = "device-access.json"

// emitEvidence makes what the check has proved the output.
func (s *session) emitEvidence() error {
	if len(s.evidence) == 0 {
		s.diagnostics.Errorf(diag.MissingAccessPlan, source.Span{}, "there is no evidence to write, as this build selects no access plan").
			Helpf("declare `[access.NAME.grant.GRANT]` in the manifest, and give the target `access = \"NAME\"`")
		return errReported
	}
	s.Output = s.evidence
	return nil
}

func (r *Result) keepsEvidence() bool {
	return r.options.KeepIntermediates && r.options.Emit != Evidence && len(r.evidence) > 0
}
